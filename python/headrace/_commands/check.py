"""`headrace check`."""

from __future__ import annotations

import argparse
import json

from .arguments import new_file, positive_integer

HELP = "Decode a whole data set, name its bad samples, and sum up the rest."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "path", metavar="PATH", help="a folder, a list, shards, COCO annotations or a NeMo manifest"
    )
    add("--json", action="store_true", help="print the whole result as JSON")
    add("--write-list", type=new_file, metavar="FILE", help="list the good files, for file_list")
    add("--kind", choices=("image", "audio", "video", "array"), help="default: as the names say")
    add("--root", metavar="FOLDER", help="where the names in a list or in annotations start from")
    add("--device", choices=("gpu", "cpu"), help="for images (default: the GPU, if there is one)")
    add("--threads", type=positive_integer, metavar="N", help="default: one for each core")


def run(options: argparse.Namespace) -> int:
    from headrace.tools import check

    report = check(
        options.path,
        kind=options.kind,
        root=options.root,
        device=options.device,
        num_threads=options.threads,
        progress=True,
    )
    print(json.dumps(report.as_dict(), indent=2) if options.json else report)
    if options.write_list:
        report.write_list(options.write_list)
    return 0 if report.is_clean else 1
