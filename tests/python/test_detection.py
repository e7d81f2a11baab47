"""Objects that are drawn into images are found where each geometric step says that they are."""

import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

from headrace import Loader, Pipeline, detection, fn, types
from headrace.detection import Scene
from support import to_arrays
from support.programs import EXAMPLES
from support.scenes import FLIP_ORDER, red_of, write_yolo

SIZE = 128
SLANT = [[0.9, 0.3, -25], [0.2, -1.1, 120]]  # it mirrors, too


def coin():
    return fn.random.coin_flip()


def turned(scene):
    return scene.random_affine((100, SIZE), scale=(0.8, 1.4), translate=0.3, degrees=180, shear=10)


STEPS = {
    "none": lambda scene, _: scene,
    "letterbox": lambda scene, _: scene.letterbox((SIZE, 200)),
    "corner": lambda scene, _: scene.letterbox(200, enlarge=False, center=False),
    "flip": lambda scene, _: scene.flip(coin(), coin()),
    "zoom": lambda scene, _: scene.random_affine(SIZE, scale=(0.7, 2), translate=0.4),
    "turn": lambda scene, _: turned(scene),
    "warp": lambda scene, _: scene.warp(SLANT, SIZE),
    "turn, flip": lambda scene, _: turned(scene).flip(coin(), coin()),
    "turn, letterbox": lambda scene, _: turned(scene).letterbox(160),
    "crop, letterbox": lambda scene, _: scene.random_affine((50, 120)).flip().letterbox(SIZE),
    "mosaic": lambda scene, others: scene.mosaic(others, SIZE),
    "recipe": lambda scene, others: (
        scene.mosaic(others, SIZE, probability=0.7)
        .random_affine(SIZE, scale=(0.8, 1.5), translate=0.1)
        .flip(coin())
    ),
    "mosaic, turn": lambda scene, others: turned(scene.mosaic(others, SIZE)),
}


def samples_of(folder, step, device="cpu", count=8, parts=("boxes", "labels"), **arguments):
    """The four scenes have different labels, so that a mosaic's objects can be told apart."""
    names = sorted(path.name for path in folder.iterdir())
    with Pipeline(count, 2, 0 if device == "gpu" else None, seed=3) as pipeline:
        scene, *others = (
            detection.read_yolo(folder, files=names[i:] + names[:i], **arguments)[0]
            for i in range(4)
        )
        scene = step(scene, others)
        pipeline.set_outputs(scene.image(), *(getattr(scene, part) for part in parts))
    return list(zip(*map(to_arrays, pipeline.run())))


def grown(mask, steps=1):
    for _ in range(steps):
        padded = np.pad(mask, 1)
        rows = padded[:-2] | padded[1:-1] | padded[2:]
        mask = rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
    return mask


def pixels_of(image, label):
    """The object's inside by its level, and then its edge, where that level fades."""
    red = image[..., 0].astype(int)
    found = ~grown(abs(red - red_of(label)) > 2)
    covered = (red > red_of(label) / 2) & (red <= red_of(label) + 2)
    for _ in range(12):
        found = grown(found) & covered
    return found


def bounds_of(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def check_boxes(image, boxes, labels, tolerance):
    """Gives the number of boxes that were compared. A sliver has no inside to be found by."""
    compared = 0
    for label in range(4):
        mask = pixels_of(image, label)
        if mask.sum() > 200:
            (box,) = boxes[labels == label]
            np.testing.assert_allclose(box, bounds_of(mask), atol=tolerance)
            compared += 1
        elif label in labels:
            (box,) = boxes[labels == label]
            assert np.prod(box[2:] - box[:2]) < 900
    return compared


@pytest.fixture(scope="module")
def poses(tmp_path_factory):
    return write_yolo(tmp_path_factory.mktemp("poses"))


@pytest.fixture(scope="module")
def kites(tmp_path_factory):
    return write_yolo(tmp_path_factory.mktemp("kites"), "polygon")


POSE = {"keypoints": 2, "flip_order": FLIP_ORDER, "min_visible": 0, "fill_value": 0}


@pytest.mark.parametrize("name", STEPS)
def test_boxes_and_keypoints_lie_on_their_pixels(name, poses):
    parts = ("boxes", "labels", "keypoints")
    boxes_seen = points_seen = 0
    for image, boxes, labels, keypoints in samples_of(poses, STEPS[name], parts=parts, **POSE):
        is_slanted = "turn" in name or name == "warp"
        boxes_seen += check_boxes(image, boxes, labels, 3 if is_slanted else 1)
        for x, y, visibility in keypoints.reshape(-1, 3):
            if visibility == 0:
                assert x == y == 0
            elif 8 < x < image.shape[1] - 8 and 8 < y < image.shape[0] - 8:
                top, left = int(y) - 8, int(x) - 8
                dot = image[top : top + 17, left : left + 17, 1:].sum(axis=2)
                centre = [np.average(each, weights=dot) + 0.5 for each in np.indices(dot.shape)]
                is_whole = image[top : top + 17, left : left + 17, 0].min() > 0
                np.testing.assert_allclose(centre, (y - top, x - left), atol=0.6 if is_whole else 3)
                points_seen += 1
    assert boxes_seen >= 4 and points_seen >= 4


@pytest.mark.parametrize("name", STEPS)
def test_polygons_enclose_their_pixels(name, kites):
    parts = ("boxes", "labels", "polygons", "vertices")
    settings = {"polygon_masks": True, "min_visible": 0, "fill_value": 0}
    seen = 0
    for image, boxes, labels, polygons, vertices in samples_of(
        kites, STEPS[name], parts=parts, **settings
    ):
        seen += check_boxes(image, boxes, labels, 3)
        assert polygons[:, 0].tolist() == list(range(len(boxes)))
        drawn = Image.new("1", image.shape[1::-1])
        for _, first, end in polygons:
            ImageDraw.Draw(drawn).polygon(vertices[first:end].ravel().tolist(), 1)
        assert not (~grown(~np.array(drawn), 2) & (image[..., 0] < 60)).any()
        assert (vertices >= 0).all() and (vertices <= image.shape[1::-1]).all()
    assert seen >= 4


@pytest.mark.parametrize("name", ["letterbox", "recipe", "mosaic, turn", "turn, letterbox"])
def test_gpu_gives_the_same(name, tmp_path, gpu):
    folder = write_yolo(tmp_path, "box", ending="jpg")
    on_cpu, on_gpu = (samples_of(folder, STEPS[name], device, 2) for device in ("cpu", gpu))
    np.testing.assert_equal(on_gpu, on_cpu)


@pytest.mark.parametrize(
    ("step", "swaps"),
    [
        (lambda scene, _: scene.flip(), True),
        (lambda scene, _: scene.flip(False, True), True),
        (lambda scene, _: scene.flip(True, True), False),
        (lambda scene, _: scene.flip().flip(), False),
        (lambda scene, _: scene.warp([[0, 1, 0], [1, 0, 0]], 170), True),
    ],
)
def test_left_and_right_swap_in_a_mirror(step, swaps, poses):
    for image, keypoints in samples_of(poses, step, count=2, parts=["keypoints"], **POSE):
        x, y, _ = keypoints[0, 0].astype(int)
        assert image[y, x, 1:].tolist() == ([0, 255] if swaps else [255, 0])


def test_flips_keep_the_pixels(poses):
    ((image, *_),) = samples_of(poses, lambda scene, _: scene.flip(), count=1, **POSE)
    np.testing.assert_array_equal(image, np.array(Image.open(poses / "0.png"))[:, ::-1])


def moved(matrix, boxes, *others, parts=("boxes", "labels"), **settings):
    with Pipeline(1, 1, None) as pipeline:
        image = fn.zeros(shape=(100, 100, 3))
        labels = np.arange(len(boxes))
        scene = Scene(image, np.array(boxes), labels, *others, decoded=True, **settings)
        scene = scene.warp(matrix, 100)
        pipeline.set_outputs(*(getattr(scene, part) for part in parts))
    return [to_arrays(batch)[0].tolist() for batch in pipeline.run()]


LEFTWARDS = [[1, 0, -50], [0, 1, 0]]


def test_what_leaves_is_dropped_with_its_label():
    boxes = [[0, 0, 40, 9], [0, 0, 54, 9], [0, 0, 60, 9], [49, 0, 51, 9], [70, 5, 71, 6]]
    points = np.array([[[box[0], 5, 2], [box[2], 5, 1]] for box in boxes])
    assert moved(LEFTWARDS, boxes, keypoints=points, parts=("boxes", "labels", "keypoints")) == [
        [[0, 0, 10, 9], [20, 5, 21, 6]],
        [2, 4],
        [[[0, 0, 0], [10, 5, 1]], [[20, 5, 2], [21, 5, 1]]],
    ]
    assert moved(LEFTWARDS, boxes, min_visible=0.05)[1] == [1, 2, 4]


def test_a_polygon_decides_what_is_left_of_its_box():
    hook = [[10, 10], [90, 10], [90, 20], [20, 20], [20, 90], [10, 90]]
    gone = [[10, 40], [20, 40], [20, 50]]
    boxes, polygons = [[10, 40, 20, 50], [10, 10, 90, 90]], np.array([[0, 0, 3], [1, 3, 9]])
    parts = ("boxes", "labels", "polygons")
    assert moved(LEFTWARDS, boxes, polygons, np.array(gone + hook), parts=parts) == [
        [[0, 10, 40, 20]],
        [1],
        [[0, 0, 4]],
    ]


@pytest.mark.parametrize(
    ("outline", "expected"),
    [
        # It winds round the corner, and back, outside the picture.
        ([80, 70, 10, 70, 10, 5, 90, 5, 90, 9, 20, 9, 20, 60, 80, 60], [0, 10, 30, 20]),
        ([0, 0, 90, 0, 90, 90, 0, 90], [0, 0, 40, 40]),
        ([0, 0, 100, 0, 100, 100, 0, 100], [0, 0, 50, 50]),
    ],
)
def test_a_cut_polygon_has_a_corner_only_if_it_covers_it(outline, expected):
    vertices = np.reshape(outline, (-1, 2))
    shift, polygons = [[1, 0, -50], [0, 1, -50]], [[0, 0, len(vertices)]]
    assert moved(shift, [[0, 0, 100, 100]], polygons, vertices, min_visible=0)[0] == [expected]


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (([[1, 2, 0], [2, 4, 0]], [[0, 0, 9, 9]]), {}, "no inverse"),
        (([[1, 0], [0, 1]], [[0, 0, 9, 9]]), {}, "needs 6 numbers"),
        ((LEFTWARDS, [[0, 0, 9]]), {}, r"boxes must be float32 of shape \(n, 4\)"),
        ((LEFTWARDS, [[0, 0, 9, np.inf]]), {}, "not finite"),
        ((LEFTWARDS, [[0, 0, 9, 9]], [[0, 0, 4]], np.ones((3, 2))), {}, "missing box or vertex"),
        ((LEFTWARDS, [[0, 0, 9, 9]]), {"keypoints": np.ones((2, 2, 3))}, "for 2 objects, but 1"),
        ((LEFTWARDS, [[0, 0, 9, 9]]), {"flip_order": [1, 1]}, "swap keypoints in pairs"),
        (
            ([[-1, 0, 99], [0, 1, 0]], [[0, 0, 9, 9]]),
            {"keypoints": np.ones((1, 2, 3))},
            "flip_order",
        ),
    ],
)
def test_mistakes(arguments, settings, message):
    with pytest.raises(RuntimeError, match=message):
        moved(*arguments, **settings)


def test_any_tiny_picture_can_be_drawn():
    def plain():
        extents = fn.random.uniform(range=(1, 9), shape=2, dtype=types.INT32)
        image = fn.resize(np.full((2, 2, 3), 7, np.uint8), size=extents)
        return Scene(image, [[0, 0, 1, 1]], [0], decoded=True, ratio=True, fill_value=7)

    with Pipeline(500, 1, None, seed=1) as pipeline:
        scene = plain().mosaic([plain() for _ in range(3)], (5, 3), probability=0.8)
        scene = scene.random_affine(7, scale=(0.05, 9), translate=1).flip(coin(), coin())
        scene = scene.random_affine((3, 9), scale=(0.5, 2), degrees=180, shear=40).letterbox(6)
        pipeline.set_outputs(scene.image(), scene.boxes)
    images, found = map(to_arrays, pipeline.run())
    assert (np.stack(images) == 7).all()
    found = np.concatenate(found)
    assert len(found) > 10 and found.min() >= 0 and found.max() <= 6


def test_labels_are_for_the_upright_image(tmp_path):
    folder = write_yolo(tmp_path, "box")
    for path in list(folder.iterdir()):
        exif = Image.Exif()
        exif[0x0112] = 6
        stored = Image.open(path).transpose(Image.Transpose.ROTATE_90)
        stored.save(path.with_suffix(".jpg"), exif=exif, quality=100, subsampling=0)
        path.unlink()
    for image, boxes, _ in samples_of(folder, STEPS["letterbox"], count=2, fill_value=0):
        np.testing.assert_allclose(boxes[0], bounds_of(image[..., 0] > 70), atol=1)


def recipe(folder, mosaic_epochs=1):
    def read(**order):
        scene, *partners = detection.read_yolo(folder, partners=3, **order)
        scene = scene.mosaic(partners, 32, probability=fn.epoch() < mosaic_epochs)
        return scene.image(), scene.boxes, scene.labels

    return read


def loader_of(source, batch_size=3, **arguments):
    return Loader(source, batch_size, device="cpu", framework="numpy", **arguments)


def epoch_of(loader):
    return [sample for batch in loader for sample in zip(*batch)]


@pytest.fixture(scope="module")
def boxes(tmp_path_factory):
    return write_yolo(tmp_path_factory.mktemp("boxes"), "box", 10, "jpg")


def test_mosaics_depend_on_neither_batches_threads_nor_ranks(boxes):
    expected = epoch_of(loader_of(recipe(boxes), num_threads=1))
    assert len({label for *_, labels in expected for label in labels[1:]}) > 5
    np.testing.assert_equal(epoch_of(loader_of(recipe(boxes), 7, num_threads=3)), expected)
    second_rank = loader_of(recipe(boxes), rank=1, world_size=2)
    np.testing.assert_equal(epoch_of(second_rank), expected[1::2])


def test_a_schedule_needs_no_rebuild_and_resumes(boxes):
    loader = loader_of(recipe(boxes))
    batches = iter(loader)
    next(batches)
    state = loader.state_dict()
    rest, plain = epoch_of(batches), epoch_of(loader)
    assert all(len(labels) > 1 for *_, labels in rest)
    assert sorted(labels.tolist() for *_, labels in plain) == [[label] for label in range(10)]

    resumed = loader_of(recipe(boxes))
    resumed.load_state_dict(state)
    np.testing.assert_equal([epoch_of(resumed), epoch_of(resumed)], [rest, plain])

    changed = loader_of(recipe(boxes, mosaic_epochs=0))
    with pytest.raises(RuntimeError, match="another graph"):
        changed.load_state_dict(state)
    changed.load_state_dict(state, strict=False)
    assert [len(labels) for *_, labels in epoch_of(changed)] == [1] * len(rest)
    np.testing.assert_equal(epoch_of(changed), plain)


def test_epoch_needs_sampling(boxes):
    with Pipeline(1, 1, None) as pipeline:
        pipeline.set_outputs(fn.readers.yolo(file_root=boxes)[0], fn.epoch())
    with pytest.raises(RuntimeError, match="needs a reader with `sampling`"):
        pipeline.build()


def test_example(boxes):
    command = [sys.executable, EXAMPLES / "mosaic.py", boxes, "--size=48", "--epochs=11"]
    report = subprocess.check_output(command, text=True)
    first, *later = map(int, re.findall(r"10 images, (\d+) objects", report))
    assert len(later) == 10 and first > max(later) and min(later) > 0
