"""Runs the snippets of the README and the manual."""

from .pages import pages_for
from .running import run_page

__all__ = ["pages_for", "run_page"]
