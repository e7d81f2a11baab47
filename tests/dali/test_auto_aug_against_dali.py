"""Automatic augmentation in both libraries."""

import importlib
import inspect

import numpy as np
import nvidia.dali
import pytest

import headrace
from headrace.auto_aug import augmentations
from headrace.auto_aug.core import _Augmentation
from support import to_arrays

LIBRARIES = [headrace, nvidia.dali]
NAMES = [name for name, each in vars(augmentations).items() if isinstance(each, _Augmentation)]
BINS = 7
HEIGHT, WIDTH = 20, 27
SUITES = [
    ("rand_augment", "get_rand_augment_suite"),
    ("rand_augment", "get_rand_augment_non_monotonic_suite"),
    ("trivial_augment", "get_trivial_augment_wide_suite"),
]


def module(library, name):
    return importlib.import_module(f"{library.__name__}.auto_aug.{name}")


def picture(frames=()):
    rng = np.random.default_rng(0)
    ramp = np.add.outer(np.arange(HEIGHT) * 4, np.arange(WIDTH) * 3)[..., None] * [1, 0.6, 0.3]
    return (20 + ramp + rng.integers(0, 40, (*frames, HEIGHT, WIDTH, 3))).astype(np.uint8)


def run(library, function, sample, count):
    @library.pipeline_def(
        batch_size=count, num_threads=2, device_id=None, seed=1, enable_conditionals=True
    )
    def pipeline():
        data = library.fn.external_source(lambda: [sample] * count, layout="FHWC"[-sample.ndim :])
        return function(data, library.fn.external_source(lambda: np.arange(count, dtype=np.int32)))

    return np.stack(to_arrays(pipeline().run()[0]))


@pytest.mark.parametrize("frames", [(), (2,)], ids=["image", "video"])
@pytest.mark.parametrize("name", NAMES)
def test_each_augmentation_at_each_bin_and_sign(name, frames):
    def results(library):
        augment = getattr(module(library, "augmentations"), name)
        if name.endswith("no_shape"):
            augment = augment.augmentation((0, 14))

        def function(data, index):
            signed = module(library, "core").signed_bin(index // 2, random_sign=index & 1)
            shape = (HEIGHT, WIDTH)
            return augment(data, magnitude_bin=signed, num_magnitude_bins=BINS, shape=shape)

        return run(library, function, picture(frames), 2 * BINS)

    ours, theirs = map(results, LIBRARIES)
    assert ours.dtype == theirs.dtype
    np.testing.assert_allclose(ours.astype(int), theirs.astype(int), atol=1, rtol=0)


def describe(augment):
    if augment.mag_range is None:
        return augment.name
    parameters = np.array([augment.mag_to_param(end) for end in augment.mag_range], float)
    return augment.name, augment.mag_range, augment.randomly_negate, parameters.round(5).tolist()


@pytest.mark.parametrize("arguments", [(), (True,), (False, (3, 5)), (True, None, 0.3)])
@pytest.mark.parametrize(("scheme", "name"), SUITES)
def test_suites_are_equal(scheme, name, arguments):
    ours, theirs = (getattr(module(each, scheme), name)(*arguments) for each in LIBRARIES)
    assert list(map(describe, ours)) == list(map(describe, theirs))


@pytest.mark.parametrize("name", ["image_net", "reduced_image_net", "reduced_cifar10", "svhn"])
def test_policies_are_equal(name):
    def steps(library):
        policy = getattr(module(library, "auto_augment"), f"get_{name}_policy")()
        rows = [[(describe(step[0]), *step[1:]) for step in row] for row in policy.sub_policies]
        return policy.name, policy.num_magnitude_bins, rows

    assert steps(headrace) == steps(nvidia.dali)


@pytest.mark.parametrize(
    "name", ["auto_augment", "rand_augment", "trivial_augment", "augmentations", "core"]
)
def test_signatures_are_equal(name):
    def parameters(function):
        signature = inspect.signature(getattr(function, "op", function))
        return [(each.name, each.default) for each in signature.parameters.values()]

    compared = 0
    for key, theirs in vars(module(nvidia.dali, name)).items():
        home = getattr(theirs, "__module__", "")
        is_own = home.startswith(f"nvidia.dali.auto_aug.{name}") or key in NAMES
        if callable(theirs) and is_own and not key.startswith("_"):
            ours = parameters(getattr(module(headrace, name), key))
            assert ours[2:] == parameters(theirs)[2:]
            assert key in NAMES or ours == parameters(theirs)
            compared += 1
    assert compared >= 3


@pytest.mark.parametrize(
    ("scheme", "name", "arguments"),
    [
        ("auto_augment", "auto_augment", {"shape": (HEIGHT, WIDTH)}),
        ("auto_augment", "auto_augment", {"policy_name": "svhn", "max_translate_abs": 9}),
        ("rand_augment", "rand_augment", {"n": 2, "m": 15, "shape": (HEIGHT, WIDTH)}),
        ("trivial_augment", "trivial_augment_wide", {"fill_value": None}),
    ],
)
def test_schemes_agree_in_distribution(scheme, name, arguments):
    count = 800

    def features(library):
        function = getattr(module(library, scheme), name)
        images = run(library, lambda data, _: function(data, **arguments), picture(), count)
        change = np.abs(images.astype(int) - picture()).mean(axis=(1, 2, 3))
        return [change, images.mean(axis=(1, 2, 3)), images[:, :5, -5:].mean(axis=(1, 2, 3))]

    # Kolmogorov and Smirnov's test at the level 1e-4, blind to a difference of one level.
    for ours, theirs in zip(*map(features, LIBRARIES)):
        levels = np.arange(256)[:, None]
        for low, high in [(ours, theirs), (theirs, ours)]:
            gap = (low <= levels).mean(axis=1) - (high <= levels + 1).mean(axis=1)
            assert gap.max() < 2.23 * np.sqrt(2 / count)
