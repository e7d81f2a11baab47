"""Times random clips of 16 frames, resized to 224 x 224, beside DALI and TorchCodec."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench import host, turns
from bench.video import _videos

WORKER = "bench.video._worker"
FILES, MANY_FILES = 16, 1024
RESIZING_READER, DECODER = "readers.video_resize", "experimental.decoders.video"

# The ways in which each package can do the job on a device. DALI's one reader for the CPU decodes
# on a single thread, so its decoder stands for it there.
FORMS = {
    "headrace": {"cpu": [RESIZING_READER], "gpu": [RESIZING_READER]},
    "nvidia.dali": {
        "cpu": [DECODER],
        "gpu": [RESIZING_READER, "experimental.readers.video", DECODER],
    },
    "torchcodec": {"cpu": ["Resize", "interpolate"], "gpu": []},
}

Row = dict[str, Any]


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.video", description=__doc__)
    parser.add_argument("--torchcodec", metavar="PYTHON", help="an interpreter that has TorchCodec")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=1, help="for each rate")
    parser.add_argument("--work", type=Path, help="keeps the videos, which need ffmpeg to make")
    return turns.parse_arguments(parser, arguments)


def plan_processes(options: argparse.Namespace) -> list[tuple[str, str, list[Row]]]:
    """The package, the interpreter and the turns of each. Memory is read in a fresh one."""
    processes = []
    for package, python in zip(FORMS, (sys.executable, options.dali, options.torchcodec)):
        planned = [
            {"device": device, "video": video, "files": FILES, "form": form}
            for device in options.devices
            for video in _videos.KINDS
            for form in FORMS[package][device]
        ]
        processes += [(package, python, planned)] if python else []
    memory = {"device": options.devices[-1], "form": RESIZING_READER, "for_memory": True}
    for video, files in ("256p", FILES), ("256p", MANY_FILES), ("256p-long", FILES):
        processes.append(("headrace", sys.executable, [{**memory, "video": video, "files": files}]))
    return processes


def markdown(rows: list[Row]) -> str:
    """The last column is Headrace's rate over the row's."""
    ours = {
        (row["device"], row["video"]): row["rate"]
        for row in rows
        if row["package"] == "headrace" and "rate" in row
    }
    lines = ["| Device | Videos | Package | Form | Result | Ratio |", "|---|---|---|---|---|---|"]
    for row in sorted(rows, key=lambda row: ("for_memory" in row, row["device"], row["video"])):
        case = (row["device"], row["video"])
        ratio = f"{ours[case] / row['rate']:.1f}x" if case in ours and "rate" in row else ""
        cells = [row["device"], f"{row['files']:,} {row['video']}", row["package"], row["form"]]
        lines.append(f"| {' | '.join([*cells, turns.describe(row), ratio])} |")
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(arguments)
    settings = {key: getattr(options, key) for key in ("threads", "batch_size", "seconds")}
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.work or temporary).resolve()
        _videos.make(folder)
        for package, python, planned in plan_processes(options):
            job = {**settings, "package": package, "folder": str(folder)}
            results = turns.run_package(python, WORKER, job, planned)
            rows += [
                {"package": package, **turn, **result} for turn, result in zip(planned, results)
            ]
    print(markdown(rows))
    if options.json:
        record = {"host": host.describe(), **settings, "results": rows}
        options.json.write_text(json.dumps(record, indent=1))
    return int(any("error" in row for row in rows))


if __name__ == "__main__":
    sys.exit(main())
