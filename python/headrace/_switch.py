"""Makes ``nvidia.dali`` stand for Headrace, in this process and in those that it starts."""

from __future__ import annotations

import os
import sys

from ._startup import _headrace_as_dali


def extend_to_children() -> None:
    folder = os.path.dirname(_headrace_as_dali.__file__)
    inherited = os.environ.get("PYTHONPATH")
    entries = inherited.split(os.pathsep) if inherited else []
    others = [entry for entry in entries if entry != folder]
    os.environ["PYTHONPATH"] = os.pathsep.join([folder, *others])


def install_as_dali() -> None:
    """Makes ``nvidia.dali`` and its submodules resolve to Headrace's own modules.

    Call it before anything imports DALI. It also holds in the Python processes that this one
    starts from then on, through PYTHONPATH. Nothing is written to disk.
    """
    loaded = sys.modules.get(_headrace_as_dali.DALI)
    if loaded is not None and loaded is not sys.modules["headrace"]:
        raise RuntimeError(
            "nvidia.dali is already imported: call install_as_dali() first, "
            "or start the program with 'headrace run'"
        )
    _headrace_as_dali.install()
    extend_to_children()
