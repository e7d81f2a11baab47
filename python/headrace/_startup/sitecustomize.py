"""Makes ``nvidia.dali`` resolve to Headrace, then runs the sitecustomize that this one hides."""

import importlib
import importlib.util
import os
import sys


def _start() -> None:
    importlib.import_module("_headrace_as_dali").install()
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    else:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    _start()
