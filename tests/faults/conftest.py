"""Runs the program that fails calls in turn."""

import os
import subprocess
from pathlib import Path

import pytest

from support import web

BUILD = Path(__file__).parents[2] / os.environ.get("HEADRACE_FAULTS_BUILD", "build/test")
COUNTS = ("tried", "reached", "excused")
MOST_CHANCE_MISSES = 16


def pytest_terminal_summary(terminalreporter):
    counts = [dict(each.user_properties) for each in terminalreporter.getreports("passed")]
    total = {key: sum(each.get(key, 0) for each in counts) for key in COUNTS}
    if total["tried"]:
        terminalreporter.write_line(
            "{reached} failures were injected, at {tried} points tried; "
            "{excused} crashed a codec's library".format_map(total)
        )


@pytest.fixture
def example_plugin():
    return BUILD / "examples/libposterize.so"


@pytest.fixture
def fail_in_turn(tmp_path, monkeypatch, request):
    """A function that runs the program on a pipeline, and requires that it finds nothing."""
    program = BUILD / "tests/faults/fail_in_turn"
    if not program.exists():
        pytest.skip(f"{program} has not been built")
    web.isolate(monkeypatch, tmp_path)
    # Each point has a forked process, which a real GPU would refuse.
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "emulator"), prepend=":")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # the program counts them itself

    def run(serialized, options):
        (tmp_path / "pipeline").write_bytes(serialized)
        command = [str(word) for word in (program, tmp_path / "pipeline", *options)]
        result = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, errors="replace"
        )
        assert result.returncode == 0, f"{' '.join(command)}\n{result.stderr}"
        counts = dict(zip(COUNTS, map(int, result.stdout.split())))
        request.node.user_properties += counts.items()
        # Work that is done ahead may end before its point comes.
        assert counts["reached"] >= (counts["tried"] - MOST_CHANCE_MISSES) / 2

    return run
