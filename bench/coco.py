"""How long readers.coco takes to load generated annotations like those of COCO's train2017."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

FULL_IMAGES, FULL_OBJECTS, CATEGORIES = 118_287, 860_001, 80
DISTINCT_OBJECTS = 2000
CASES = {"boxes": {}, "polygons": {"polygon_masks": True}, "masks": {"pixelwise_masks": True}}

# Each load has a process of its own, and ends with the first batch.
LOAD = """
import importlib, json, resource, sys, time
package = importlib.import_module(sys.argv[1])
arguments = json.loads(sys.argv[2])
wall, cpu = time.perf_counter(), time.process_time()
with package.Pipeline(1, 4, None) as pipeline:
    pipeline.set_outputs(*package.fn.readers.coco(name="Reader", **arguments))
pipeline.run()
print(json.dumps({
    "seconds": time.perf_counter() - wall,
    "cpu_seconds": time.process_time() - cpu,
    "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    "samples": pipeline.epoch_size("Reader"),
}))
"""


def _numbers(rng, count):
    return [round(rng.uniform(1, 479), 2) for _ in range(count)]


def _object_start(rng):
    """All of an annotation but its ids. As in COCO, one in 80 is a crowd, with run lengths."""
    is_crowd = rng.random() < 1 / 80
    if is_crowd:
        runs = [rng.randrange(1, 400) for _ in range(700)]
        mask = {"counts": [*runs, 640 * 480 - sum(runs)], "size": [480, 640]}
    else:
        mask = [_numbers(rng, 2 * rng.randrange(4, 42)) for _ in range(rng.choice([1] * 7 + [2]))]
    fields = {"segmentation": mask, "area": rng.uniform(1, 1e5), "iscrowd": int(is_crowd)}
    return json.dumps({**fields, "bbox": _numbers(rng, 4)}, separators=(",", ": "))[:-1]


def write_annotations(path, image_names, object_count):
    rng = random.Random(0)
    images = [
        {
            "license": 1,
            "file_name": name,
            "coco_url": f"http://images.example/train2017/{number:012}.jpg",
            "height": 480,
            "width": 640,
            "date_captured": "2013-11-14 11:18:45",
            "id": number,
        }
        for number, name in enumerate(image_names)
    ]
    rng.shuffle(images)
    categories = [{"id": number + 1, "name": str(number)} for number in range(CATEGORIES)]
    starts = [_object_start(rng) for _ in range(DISTINCT_OBJECTS)]
    with open(path, "w") as file:
        file.write(f'{{"images": {json.dumps(images)},"annotations": [')
        for number in range(object_count):
            file.write(
                f"{',' if number else ''}{rng.choice(starts)},"
                f'"image_id": {rng.randrange(len(images))},'
                f'"category_id": {rng.randrange(CATEGORIES) + 1},"id": {number}}}'
            )
        file.write(f'],"categories": {json.dumps(categories)}}}')


def _load(python, package, arguments):
    command = [python, "-c", LOAD, package, json.dumps(arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dali", metavar="PYTHON", help="a Python that has DALI")
    parser.add_argument("--scale", type=float, default=1, help="of train2017's size")
    parser.add_argument("--json", type=Path, help="where to write the results")
    options = parser.parse_args()
    systems = {
        "headrace": sys.executable,
        **({"nvidia.dali": options.dali} if options.dali else {}),
    }

    results = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "annotations.json")
        Path(folder, "image.jpg").write_bytes(b"never decoded")
        names = ["image.jpg"] * int(FULL_IMAGES * options.scale)
        write_annotations(path, names, int(FULL_OBJECTS * options.scale))
        print(f"{path.stat().st_size / 1e6:.0f} MB of annotations, for {len(names)} images")
        for case, extra in CASES.items():
            arguments = {"file_root": folder, "annotations_file": str(path), **extra}
            for package, python in systems.items():
                result = results.setdefault(case, {})[package] = _load(python, package, arguments)
                print(
                    f"{case:9} {package:12} {result['seconds']:6.2f} s, "
                    f"{result['cpu_seconds']:6.2f} s of CPU, {result['peak_mb']:5.0f} MB at most"
                )
    if options.json:
        options.json.write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
