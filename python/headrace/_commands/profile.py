"""`headrace profile`."""

from __future__ import annotations

import argparse
import contextlib
import json
import runpy
import shlex
import sys
from typing import TYPE_CHECKING

from headrace import pipeline

from . import target
from .arguments import new_file, positive_number

if TYPE_CHECKING:
    from headrace.tools import Statistics

HELP = "Show where a pipeline's time and memory go, and what bounds its rate."

_MILLISECONDS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "target",
        metavar="FILE.py[:FUNCTION]",
        help="what gives the Pipeline or the Loader; or a program, to run with its own model",
    )
    add("--seconds", type=positive_number, default=5, metavar="S", help="default: %(default)s")
    add("--step-ms", type=positive_number, metavar="MS", help="a pause that stands for the model")
    add("--args", type=shlex.split, default=[], metavar="TEXT", help="a program's arguments")
    add("--trace", type=new_file, metavar="FILE", help="write a trace that Perfetto opens")
    add("--json", action="store_true", help="print the whole result as JSON")
    target.add_arguments(parser)


def _of_program(options: argparse.Namespace) -> list[Statistics]:
    """Of each pipeline that it runs until its end or Ctrl-C. The first one is traced."""
    if options.step_ms or options.batch_size:
        raise ValueError("--step-ms and --batch-size need FILE.py:FUNCTION")
    target.prepare_for(options.target, options.args)
    built: list[pipeline.Pipeline] = []
    with contextlib.ExitStack() as stack:

        def watch(pipe: pipeline.Pipeline) -> None:
            if options.trace and not built:
                stack.enter_context(pipe.trace(options.trace))
            built.append(pipe)

        pipeline._build_watchers.append(watch)
        stack.callback(pipeline._build_watchers.remove, watch)
        if options.json:
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        try:
            runpy.run_path(options.target, run_name="__main__")
        except (SystemExit, KeyboardInterrupt) as end:
            if getattr(end, "code", None):
                raise
    if found := [stats for pipe in built if (stats := pipe.stats()).batches]:
        return found
    raise ValueError(f"{options.target} ran no pipeline; name one, as in FILE.py:make_pipeline")


def run(options: argparse.Namespace) -> None:
    from headrace.tools import profile

    if options.target.endswith(".py"):
        results = _of_program(options)
    else:
        source = target.load(options.target, options.batch_size)
        pause = (options.step_ms or 0) / _MILLISECONDS
        results = [
            profile(source, options.seconds, step_seconds=pause, trace=options.trace, progress=True)
        ]
    if options.json:
        print(json.dumps([stats.as_dict() for stats in results], indent=2))
    else:
        print(*results, sep="\n\n")
