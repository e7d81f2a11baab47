"""The commands for ``headrace.tools``, which each imports only when it runs."""
