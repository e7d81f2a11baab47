"""The examples that import nvidia.dali, run on it and on us from the same source."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"
COLORS = np.eye(3) * 255  # of the objects of each category


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def run_on_both(request, tmp_path):
    """Gives our outputs and DALI's, once their shapes and types have proved equal."""
    on_gpu = request.param == "gpu" and request.getfixturevalue("real_gpu")

    def outputs(launcher, name, arguments):
        saved = tmp_path / "outputs.npz"
        options = ["--save", saved, *(["--gpu"] if on_gpu else [])]
        command = [sys.executable, *launcher, EXAMPLES / name, *arguments, *options]
        subprocess.run(command, check=True, timeout=300)
        with np.load(saved) as arrays:
            return list(arrays.values())

    def run(name, *arguments):
        ours, theirs = (outputs(each, name, arguments) for each in (["-m", "headrace", "run"], []))
        assert [(a.shape, a.dtype) for a in ours] == [(a.shape, a.dtype) for a in theirs]
        return ours, theirs

    return run


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Grey pictures, each with a rectangle in its category's colour, and their annotations."""
    folder = tmp_path_factory.mktemp("coco") / "images"
    folder.mkdir()
    rng = np.random.default_rng(0)
    coco = {"images": [], "annotations": [], "categories": [{"id": n} for n in (1, 2, 3)]}
    for number in range(11):
        height, width = rng.integers(100, 140, 2).tolist()
        x, y, w, h = *rng.integers(0, 40, 2).tolist(), *rng.integers(35, 60, 2).tolist()
        pixels = np.full((height, width, 3), 128, np.uint8)
        pixels[y : y + h, x : x + w] = COLORS[number % 3]
        name = f"{number}.jpg"
        Image.fromarray(pixels).save(folder / name, quality=95, subsampling=0)
        coco["images"].append({"id": number, "file_name": name, "width": width, "height": height})
        box = {"bbox": [x, y, w, h], "category_id": number % 3 + 1}
        coco["annotations"].append({"id": number, "image_id": number, **box})
    (folder.parent / "annotations.json").write_text(json.dumps(coco))
    return folder


def assert_same_mean(ours, theirs):
    """Of one number for each sample, within four standard errors."""
    error = np.sqrt((np.var(ours) + np.var(theirs)) / len(ours))
    assert abs(np.mean(ours) - np.mean(theirs)) <= 4 * error


def test_detection(run_on_both, pictures):
    areas = []
    for images, boxes, labels in run_on_both(
        "detection.py", pictures, pictures.parent / "annotations.json"
    ):
        areas.append([])
        for image, sample_boxes, sample_labels in zip(images, boxes, labels):
            anchor = sample_labels.argmax()
            assert sample_labels[anchor] > 0
            x, y, width, height = sample_boxes[anchor]
            rows, columns = np.nonzero(image[sample_labels[anchor] - 1] > 1)
            found = np.array([columns.mean(), rows.mean(), np.ptp(columns), np.ptp(rows)])
            np.testing.assert_allclose(found / image.shape[1], [x, y, width, height], atol=0.05)
            areas[-1].append(width * height)
    assert_same_mean(*areas)


def test_segmentation(run_on_both):
    results = run_on_both("segmentation_3d.py")
    for volumes, masks in results:
        assert volumes[masks == 1].min() > volumes[masks == 0].max()
        assert masks.any(axis=(1, 2, 3, 4)).mean() > 0.5
    for ours, theirs in zip(*results):
        assert_same_mean(ours.mean(axis=(1, 2, 3, 4)), theirs.mean(axis=(1, 2, 3, 4)))


def test_multi_crop(run_on_both, pictures):
    for ours, theirs in zip(*run_on_both("multi_crop.py", pictures.parent, "--side", "56")):
        assert (ours[:, 0] != ours[:, 1]).any(axis=(1, 2, 3)).mean() > 0.9
        for statistic in (np.mean, np.std):
            assert_same_mean(*(statistic(each, (1, 2, 3, 4), float) for each in (ours, theirs)))


def test_inference(run_on_both, pictures):
    (images, shapes), (their_images, their_shapes) = run_on_both(
        "inference.py", *sorted(pictures.iterdir())
    )
    np.testing.assert_array_equal(shapes, their_shapes)
    levels = np.abs(images - their_images) * 57
    assert levels.mean() < 0.5
    assert levels.max() < 5  # DALI's decoder on the GPU is not exact
