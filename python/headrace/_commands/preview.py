"""`headrace preview`."""

from __future__ import annotations

import argparse

from headrace._text import printable

from . import target
from .arguments import new_file, positive_integer

HELP = "Write a page that shows a pipeline's graph, and samples after each stage."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="FILE.py:FUNCTION", help="what gives the Pipeline or the Loader")
    add(
        "-o",
        "--output",
        type=new_file,
        default="headrace-preview.html",
        metavar="FILE",
        help="default: %(default)s",
    )
    add("--samples", type=positive_integer, default=4, metavar="N", help="default: %(default)s")
    target.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    if options.output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--output: {options.output} must end in .html")
    target.load(options.target, options.batch_size).preview(options.output, samples=options.samples)
    print(printable(f"Wrote {options.output.resolve()}"))
