"""A module for each command. Those that need ``headrace.tools`` import it only when they run."""
