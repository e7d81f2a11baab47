"""With its parameters fixed, each translated step gives the original's pixels."""

import pickle
from functools import partial

import numpy as np
import pytest

from headrace import Pipeline, from_torchvision, types
from support import run_op
from support.vision import distance, ours, picture, theirs

torch = pytest.importorskip("torch")
v1 = pytest.importorskip("torchvision.transforms")
v2 = pytest.importorskip("torchvision.transforms.v2")
timm_policies = pytest.importorskip("timm.data.auto_augment")
timm_data = pytest.importorskip("timm.data")

pytestmark = pytest.mark.filterwarnings("ignore:The transform `ToTensor")

PICTURES = [picture(37, 71), picture(48, 48, seed=1), picture(3, 2, seed=2), picture(1, 1)]
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MODES = [v1.InterpolationMode(name) for name in ("nearest", "bilinear", "bicubic")]
NEAREST, BILINEAR, BICUBIC = MODES
PADDINGS = ("constant", "edge", "reflect", "symmetric")
versions = pytest.mark.parametrize("tv", [v1, v2], ids=["v1", "v2"])


def exact_steps(tv):
    for name in ("brightness", "contrast", "saturation"):
        yield from (tv.ColorJitter(**{name: (factor, factor)}) for factor in (0, 0.37, 1.8))
    yield from (tv.ColorJitter(hue=(turn, turn)) for turn in (-0.5, -0.11, 0.001, 0.3))
    yield from (tv.RandomAdjustSharpness(factor, p=1) for factor in (0, 0.4, 1.9))
    yield from (tv.RandomPosterize(bits, p=1) for bits in (0, 3, 8))
    yield from (tv.RandomSolarize(threshold, p=1) for threshold in (0, 127.5, 200))
    yield from (tv.RandomRotation((angle, angle), fill=(9, 8, 7)) for angle in (-17, 90, 180))
    yield from (tv.Pad((1, 4, 7, 0), fill=77, padding_mode=mode) for mode in PADDINGS)
    yield from (tv.CenterCrop(size) for size in (20, (40, 51), (2, 90)))
    yield from (tv.Resize(size, mode) for size in (20, (50, 31)) for mode in MODES)
    for step in (
        *(tv.RandomAutocontrast, tv.RandomEqualize, tv.RandomInvert, tv.RandomGrayscale),
        *(tv.RandomHorizontalFlip, tv.RandomVerticalFlip),
    ):
        yield from (step(p=1), step(p=0))
    yield from (tv.Grayscale(1), tv.Grayscale(3), tv.Pad((2, 3)), tv.Resize(20, max_size=25))
    yield from (v2.Resize(None, max_size=33), v2.Compose([tv.Pad(2), tv.Pad((-1, 3))]))
    yield tv.RandomResizedCrop((9, 14), scale=(3, 4), interpolation=BICUBIC)  # its fallback
    yield tv.Compose([tv.Resize((8, 9)), tv.RandomCrop((12, 13), padding=(1, 4, 3, 0), fill=5)])
    yield tv.RandomApply([tv.Resize(12), tv.RandomInvert(1)], p=1)
    yield tv.RandomChoice([tv.Resize(12), tv.Pad(1), tv.Pad(2)], p=[0, 1, 0])
    mirror, crop = tv.RandomHorizontalFlip(1), tv.CenterCrop((20, 21))
    yield tv.Compose([tv.Resize((25, 30)), mirror, crop, tv.RandomEqualize(1), mirror])
    yield tv.Compose([tv.Resize(24), tv.RandomEqualize(1), crop, mirror, tv.PILToTensor()])
    yield tv.Compose([tv.RandomAdjustSharpness(2, 1), tv.RandomEqualize(1), tv.RandomInvert(1)] * 2)


def assert_within(tolerance, steps, device, pictures=PICTURES):
    steps = list(steps)
    results = run_op(
        lambda images: [from_torchvision(step)(images) for step in steps],
        pictures,
        device=device,
        layout="HWC",
    )
    for step, found in zip(steps, results):
        assert max(map(distance, found, theirs(step, pictures))) <= tolerance, step


@versions
def test_exact_steps(tv, device):
    steps = list(exact_steps(tv))
    for first in range(0, len(steps), 16):
        assert_within(0, steps[first : first + 16], device)


@versions
def test_steps_within_one_level(tv, device):
    steps = [tv.RandomRotation((angle, angle), mode) for angle in (-17, 133) for mode in MODES[1:]]
    assert_within(1, steps, device)
    blurs = [tv.GaussianBlur(size, sigma) for size in (23, (3, 9)) for sigma in (0.1, 0.8, 2.0)]
    assert_within(1, blurs, device, PICTURES[:2])


def test_hue_of_every_colour_in_a_lattice():
    levels = np.arange(0, 256, 3, dtype=np.uint8)
    colors = np.stack(np.meshgrid(levels, levels, levels), -1).reshape(len(levels), -1, 3)
    assert_within(0, [v2.ColorJitter(hue=(0.2, 0.2))], "cpu", [colors])


@versions
def test_tensors(tv, device):
    normalize, mirror = tv.Normalize(MEAN, STD), tv.RandomHorizontalFlip(1)
    keep = tv.RandomErasing(p=0)
    recipes = [
        [tv.ToTensor()],
        [tv.ToTensor(), normalize, mirror],
        [tv.PILToTensor(), tv.ConvertImageDtype(torch.float32), normalize],
        [tv.Grayscale(), tv.ToTensor(), tv.Normalize([0.5], [0.25])],
        [tv.ToTensor(), keep, normalize, mirror],
        [tv.PILToTensor(), keep, tv.ConvertImageDtype(torch.float32)],
        [tv.ToTensor(), tv.RandomApply([keep], 0.5)],
        [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.ToPureTensor()],
        [v2.ToImage(), v2.ToDtype(torch.float16)],
    ]
    assert_within(1e-6, map(tv.Compose, recipes), device)


@pytest.mark.parametrize("crop_mode", ["center", "squash", "border"])
def test_timm_evaluation(crop_mode, device):
    create = partial(timm_data.create_transform, interpolation="bicubic", crop_mode=crop_mode)
    transforms = [create(32), create((3, 24, 40), crop_border_pixels=3)]
    assert_within(1e-6, transforms, device, PICTURES[:2])


def assert_same_outcomes(step, device, tolerance, draws=16):
    """For a step with a few outcomes, such as a magnitude of either sign."""
    pictures = [PICTURES[0]] * draws
    found, expected = ours(step, pictures, device), theirs(step, pictures * 2)
    distances = np.array([[distance(each, other) for other in expected] for each in found])
    assert distances.min(0).max() <= tolerance, step
    assert distances.min(1).max() <= tolerance, step


def with_one_operation(step, name):
    if hasattr(step, "_AUGMENTATION_SPACE"):
        step._AUGMENTATION_SPACE = {name: step._AUGMENTATION_SPACE[name]}
    else:
        whole = step._augmentation_space
        step._augmentation_space = lambda *sizes: {name: whole(*sizes)[name]}
    return step


@versions
@pytest.mark.parametrize("name", list(v2.RandAugment._AUGMENTATION_SPACE))
def test_rand_augment_operations(tv, name, device):
    torch.manual_seed(0)
    for mode in MODES if name.startswith(("Shear", "Translate", "Rotate")) else [NEAREST]:
        step = tv.RandAugment(1, magnitude=13, interpolation=mode, fill=[1, 2, 3])
        assert_same_outcomes(with_one_operation(step, name), device, int(mode != NEAREST))


@pytest.mark.parametrize("name", sorted(set(timm_policies.NAME_TO_OP) - {"GaussianBlurRand"}))
def test_timm_operations(name, device):
    timm_policies.random.seed(0)
    is_affine = name.startswith(("Shear", "Translate", "Rotate"))
    for magnitude, resample in [(3, 0), (7, 2), (10, 3)]:
        settings = {"translate_const": 25, "img_mean": (124, 116, 104), "interpolation": resample}
        step = timm_policies.AugmentOp(name, 1, magnitude, settings)
        assert_same_outcomes(step, device, int(is_affine and resample > 0))


@versions
@pytest.mark.parametrize("name", list(v2.AugMix._AUGMENTATION_SPACE))
def test_augmix_operations(tv, name, device):
    """With a tiny alpha, the result is nearly always either the image or the one chain."""
    torch.manual_seed(0)
    step = with_one_operation(tv.AugMix(2, mixture_width=1, chain_depth=1, alpha=1e-6), name)
    step._sample_dirichlet = lambda alphas: torch.eye(alphas.shape[1])[-1:]
    expected = [PICTURES[0], *theirs(step, PICTURES[:1] * 24)]
    found = ours(step, PICTURES[:1] * 24, device)
    distances = np.array([[distance(each, other) for other in expected] for each in found])
    assert distances.min(1).max() <= 1
    assert distances[:, 0].max() > 1


def test_devices_agree(gpu):
    recipe = [
        v2.RandomResizedCrop((50, 45)),
        v2.ColorJitter(0.4, 0.4, 0.4, 0.1),
        timm_policies.rand_augment_transform("rand-m9-n4-mstd0.5-inc1", {}),
        v2.ToTensor(),
        timm_data.random_erasing.RandomErasing(0.8, mode="pixel", max_count=3),
    ]
    pictures = PICTURES * 6
    np.testing.assert_array_equal(ours(recipe, pictures, "gpu"), ours(recipe, pictures))


class Custom(v2.RandomInvert):
    pass


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([v2.ElasticTransform()], "know the step torchvision.ElasticTransform"),
        ([v1.RandomApply([v1.Lambda(abs)])], "know the step torchvision.Lambda"),
        ([Custom()], r"know the step \w+\.Custom"),
        ([picture], "know the step support.picture"),
        ([v1.Resize(8, v1.InterpolationMode.BOX)], "torchvision.Resize with the interpolation"),
        ([v2.RandomRotation(9, expand=True)], "torchvision.RandomRotation with expand"),
        ([v2.MixUp(num_classes=3), v2.ToImage()], "MixUp there: it must be the last"),
        ([v2.ToImage(), v2.CutMix()], "need num_classes"),
        ([v1.ToTensor(), v1.ColorJitter(0.1)], "ColorJitter works on 8-bit pixels"),
        ([v1.RandomErasing()], "RandomErasing works on tensors"),
        ([v1.PILToTensor(), v1.Normalize(MEAN, STD)], "Normalize works on floats"),
        ([v1.RandomApply([v1.ToTensor()])], "different types"),
    ],
)
def test_refusals(steps, message):
    with pytest.raises(ValueError, match=message):
        ours(v1.Compose(steps), PICTURES)


@pytest.mark.parametrize(
    ("step", "image", "message"),
    [
        (v2.RandomCrop(40), PICTURES[0], r"crop of \(40, 40\) does not fit"),
        (v2.RandomInvert(), np.zeros((4, 4, 1), np.uint8), "needs 3 channels"),
        (v2.RandomInvert(), np.zeros((0, 4, 3), np.uint8), "a side must have"),
        (v2.RandomInvert(), np.zeros((4, 4, 3), np.float32), "takes decoded images"),
    ],
)
def test_unfit_images(step, image, message):
    with pytest.raises(RuntimeError, match=message):
        ours(step, [image])


def test_serializing():
    with Pipeline(1, num_threads=1, seed=3) as pipeline:
        images = types.Constant(PICTURES[0], layout="HWC")
        pipeline.set_outputs(from_torchvision(v2.RandAugment(4))(images))
    stored = Pipeline.deserialize(pipeline.serialize())
    np.testing.assert_array_equal(stored.run()[0].as_array(), pipeline.run()[0].as_array())


def test_pickling():
    transform = pickle.loads(pickle.dumps(from_torchvision(v2.Compose([v2.RandomInvert(1)]))))
    np.testing.assert_array_equal(run_op(transform, PICTURES[:1])[0], 255 - PICTURES[0])
