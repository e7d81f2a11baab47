"""The results as a Markdown table, with each device's geometric mean."""

from __future__ import annotations

from collections import defaultdict
from statistics import geometric_mean
from typing import Any

# The operators that 29 public DALI programs use.
_POPULAR = """
    bb_flip box_encoder brightness_contrast cast cat color_space_conversion color_twist
    coord_transform crop crop_mirror_normalize decoders.audio decoders.image
    decoders.image_random_crop decoders.image_slice erase experimental.inputs.video
    experimental.remap external_source flip gaussian_blur get_property hsv io.file.read
    mel_filter_bank mfcc noise.shot nonsilent_region normalize one_hot pad paste
    peek_image_shape preemphasis_filter python_function random.coin_flip random.normal
    random.uniform random_bbox_crop random_resized_crop readers.coco readers.file readers.mxnet
    readers.nemo_asr readers.numpy readers.tfrecord readers.video readers.webdataset
    reductions.max reductions.min reshape resize roi_random_crop rotate
    segmentation.random_object_bbox shapes slice spectrogram squeeze to_decibels
    transforms.rotation transforms.scale transforms.translation transpose warp_affine
"""
POPULAR = frozenset(_POPULAR.split())
Row = dict[str, Any]


def ratio(row: Row) -> float | None:
    ours, theirs = (row.get(system, {}).get("rate") for system in ("headrace", "dali"))
    return ours / theirs if ours and theirs else None


def summarize(rows: list[Row]) -> dict[str, Any]:
    """For each device, over the popular operators. One with several cases counts once."""
    ratios: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["operator"] in POPULAR and (value := ratio(row)):
            ratios[row["device"]][row["operator"]].append(value)
    return {
        device: {
            "operators": len(operators),
            "geometric_mean": geometric_mean(map(geometric_mean, operators.values())),
            "slower": sorted(name for name, values in operators.items() if min(values) < 1),
        }
        for device, operators in ratios.items()
    }


def _rate(result: dict[str, Any] | None) -> str:
    if not result:
        return ""
    return f"{result['rate']:,.0f}" if "rate" in result else "failed"


def markdown(rows: list[Row]) -> str:
    lines = ["| Case | Device | Headrace, samples/s | DALI | Ratio |", "|---|---|--:|--:|--:|"]
    for row in rows:
        name = row["case"] + ("*" if row["operator"] in POPULAR else "")
        times = f"{value:.2f}x" if (value := ratio(row)) else ""
        cells = [name, row["device"], _rate(row["headrace"]), _rate(row.get("dali")), times]
        lines.append(f"| {' | '.join(cells)} |")
    lines += ["", "\\* Public programs use this operator.", ""]
    for device, summary in summarize(rows).items():
        lines.append(
            f"- {device}: the geometric mean over {summary['operators']} such operators is "
            f"{summary['geometric_mean']:.2f}x. Slower: {', '.join(summary['slower']) or 'none'}."
        )
    return "\n".join(lines)
