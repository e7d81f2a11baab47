"""The random parameters of each translated step have the original's distribution."""

import random

import numpy as np
import pytest

from headrace import Pipeline, fn, from_torchvision
from support import run_op
from support.vision import assert_same_distribution, ours, picture, theirs

torch = pytest.importorskip("torch")
v1 = pytest.importorskip("torchvision.transforms")
v2 = pytest.importorskip("torchvision.transforms.v2")
timm_data = pytest.importorskip("timm.data")

DRAWS = 1000
CLASSES = 6


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)


def compare(step, image, features):
    images = [image] * DRAWS
    assert_same_distribution(
        *([features(each) for each in run(step, images)] for run in (ours, theirs))
    )


def looks(image):
    """Whole numbers, so that a rare difference of one level moves no large share of the draws."""
    image = image.astype(float)
    edges = [np.abs(np.diff(image, axis=axis)).mean() for axis in (0, 1)]
    corners = image[[1, 1, -2, -2], [1, -2, 1, -2]].mean(-1)
    return np.round([*image.shape, *image.mean((0, 1)), image.std(), *edges, *corners])


def timm_policy(name):
    return timm_data.create_transform(16, is_training=True, auto_augment=name).transforms[2]


INVERT, BRIGHTEN = v2.RandomInvert(1), v2.ColorJitter(brightness=(1.5, 1.5))
STEPS = {
    "jitter": v2.ColorJitter(0.6, 0.6, 0.6, 0.2),
    "jitter_v1": v1.ColorJitter(0.4, hue=0.5),
    "flips": v1.Compose([v1.RandomHorizontalFlip(0.3), v1.RandomVerticalFlip(0.8)]),
    "tones": v1.Compose([v1.RandomGrayscale(0.3), v1.RandomSolarize(128, 0.2)]),
    "rotation": v1.RandomRotation(40),
    "blur": v1.RandomApply([v1.GaussianBlur(5)], 0.7),
    "choice": v2.RandomChoice([INVERT, BRIGHTEN, v2.Grayscale(3)], [5, 2, 1]),
    "choice_of_sizes": v1.RandomChoice([v1.Resize(9), v1.Pad(2), INVERT], [1, 2, 5]),
    "order": v2.RandomOrder([INVERT, BRIGHTEN]),
    "auto_v1": v1.AutoAugment(v1.AutoAugmentPolicy.CIFAR10),
    "auto_v2": v2.AutoAugment(),
    "rand": v2.RandAugment(3, 15),
    "trivial_v1": v1.TrivialAugmentWide(),
    "trivial_v2": v2.TrivialAugmentWide(interpolation=v1.InterpolationMode.BILINEAR),
    "augmix_v1": v1.AugMix(9, mixture_width=2, all_ops=False),
    "augmix_v2": v2.AugMix(alpha=0.5),
    "timm_augmix": timm_policy("augmix-m8-w2"),
    "timm_keep_ratio": timm_data.ResizeKeepRatio(
        40, 0.3, "random", 0.5, (0.5, 1), True, 0.7, (0.5, 3)
    ),
    **{
        f"timm_{name}": timm_policy(name)
        for name in ("rand-m7-mstd3-inc1", "rand-m12-mmax14-mstd101-n3-p0.9-tweights", "v0", "3a")
    },
}


@pytest.mark.parametrize("name", STEPS)
def test_steps(name):
    compare(STEPS[name], picture(24, 24) if name == "timm_augmix" else picture(20, 28), looks)


def test_the_comparison_notices_a_small_change():
    found = ours(v2.ColorJitter(0.4), [picture(20, 28)] * DRAWS)
    expected = theirs(v2.ColorJitter(0.55), [picture(20, 28)] * DRAWS)
    with pytest.raises(AssertionError, match="column"):
        assert_same_distribution(list(map(looks, found)), list(map(looks, expected)))


def coordinates(height, width):
    """Each pixel holds its row and its column, counted from 1."""
    return np.dstack([*np.mgrid[1 : height + 1, 1 : width + 1], np.ones((height, width))]).astype(
        np.uint8
    )


def window(image):
    first, last = image[0, 0].astype(int), image[-1, -1].astype(int)
    return [*first, *last, *(last - first), np.count_nonzero(image)]


@pytest.mark.parametrize(
    ("step", "size"),
    [
        (v2.RandomResizedCrop(32, interpolation=v1.InterpolationMode.NEAREST), (30, 40)),
        (v1.RandomResizedCrop(32, scale=(0.25, 1)), (10, 50)),  # often falls back on the centre
        (timm_data.RandomResizedCropAndInterpolation(16, interpolation="random"), (9, 8)),
        (v2.RandomCrop((8, 9), padding=(1, 2)), (9, 12)),
        (timm_data.RandomCropOrPad(8, padding_mode="reflect"), (5, 10)),
        (v1.RandomCrop(8, pad_if_needed=True), (5, 10)),
    ],
)
def test_windows(step, size):
    compare(step, coordinates(*size), window)


def erased(image):
    changed = image[0] != 1
    rows, columns = changed.any(1), changed.any(0)
    values = image[:, changed] if changed.any() else np.zeros((3, 1))
    box = [rows.argmax(), columns.argmax(), rows.sum(), columns.sum(), changed.sum()]
    return [*box, *values[:, 0], values[0].std().round(3), values.mean().round(3)]


@pytest.mark.parametrize(
    "step",
    [
        v1.RandomErasing(0.7, value=(2, 3, 4)),
        v2.RandomErasing(0.9, scale=(0.2, 0.9), ratio=(0.3, 1), value="random"),
        timm_data.random_erasing.RandomErasing(0.8, mode="pixel", max_count=3, device="cpu"),
        timm_data.random_erasing.RandomErasing(mode="rand", device="cpu"),
    ],
)
def test_erasing(step):
    compare(v1.Compose([v1.ToTensor(), step]), np.full((20, 30, 3), 255, np.uint8), erased)


def flat_batch(size):
    """Each image holds its label."""
    return np.arange(size, dtype=np.float32)[:, None, None, None] + np.zeros((3, 9, 12), np.float32)


def mixed_batches(step, count, device="cpu"):
    with Pipeline(4, num_threads=1, seed=0) as pipeline:
        images = fn.external_source(lambda: flat_batch(4), layout="CHW", device=device)
        labels = fn.external_source(lambda: np.arange(4))
        pipeline.set_outputs(*from_torchvision(step)(images, labels))
    return [[np.array(each.as_cpu().as_array()) for each in pipeline.run()] for _ in range(count)]


def mixture(images, targets):
    own = images[0, 0] == 0
    places = [own.any(0).sum(), (~own).any(0).sum(), (~own).any(1).argmax(), (~own).any(0).argmax()]
    agreement = [abs(targets[0, 0] - targets[other, other]) for other in (1, 3)]
    return np.round([*images.mean((1, 2, 3)), *targets[0], *targets[1], *places, *agreement], 2)


MIXUP, CUTMIX = v2.MixUp(alpha=0.4, num_classes=CLASSES), v2.CutMix(num_classes=CLASSES)
TIMM_MIXING = {"mixup_alpha": 0.8, "cutmix_alpha": 1.0, "num_classes": CLASSES}
MIXINGS = [
    MIXUP,
    CUTMIX,
    v2.RandomApply([v2.RandomChoice([CUTMIX, MIXUP], [3, 1])], 0.7),
    timm_data.Mixup(**TIMM_MIXING, prob=0.8, switch_prob=0.3, label_smoothing=0.12),
    timm_data.Mixup(**TIMM_MIXING, mode="pair", cutmix_minmax=(0.2, 0.8), label_smoothing=0),
    timm_data.Mixup(**TIMM_MIXING, mode="elem", correct_lam=False, label_smoothing=0),
]


@pytest.mark.parametrize("step", MIXINGS)
def test_mixing(step):
    def original():
        images, labels = step(torch.from_numpy(flat_batch(4)), torch.arange(4))
        is_mixed = labels.ndim == 2  # RandomApply may leave them as they are
        return images.numpy(), labels.numpy() if is_mixed else np.eye(CLASSES, dtype="f")[:4]

    assert_same_distribution(
        [mixture(*batch) for batch in mixed_batches(step, DRAWS // 2)],
        [mixture(*original()) for _ in range(DRAWS // 2)],
    )


def test_targets_weigh_what_the_images_hold(device):
    step = v2.RandomChoice([MIXUP, CUTMIX])
    batches = mixed_batches(step, 8, device)
    for images, targets in batches:
        np.testing.assert_allclose(images.mean((1, 2, 3)), targets @ np.arange(CLASSES), atol=1e-5)
        np.testing.assert_allclose(targets.sum(1), 1, atol=1e-6)
    assert {len(np.unique(images[0])) for images, _ in batches} == {1, 2}


@pytest.mark.parametrize(
    ("shape", "label", "message"),
    [((3, 4, 4), CLASSES, "num_classes is 6"), ((3, 4, 5), 0, "give all one size")],
)
def test_what_cannot_be_mixed(shape, label, message):
    images = [np.zeros((3, 4, 4), np.float32), np.zeros(shape, np.float32)]
    with pytest.raises(RuntimeError, match=message):
        run_op(from_torchvision(MIXUP), images, [np.array(0), np.array(label)])
