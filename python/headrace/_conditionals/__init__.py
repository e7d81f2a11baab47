"""Lets ``if``, ``and``, ``or`` and ``not`` decide for each sample.

``conversion`` recompiles a function from its source, after ``rewrite`` has replaced those forms by
calls of ``runtime``. Where a condition is a DataNode, that runs both sides, and ``branches`` adds
the splits and merges.
"""

from .conversion import convert, do_not_convert

__all__ = ["convert", "do_not_convert"]
