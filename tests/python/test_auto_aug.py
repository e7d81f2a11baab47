"""Automatic augmentation: custom policies, seeds, devices and mistakes."""

import collections

import numpy as np
import pytest

import headrace
from headrace import fn
from headrace.auto_aug import augmentations, auto_augment, rand_augment, trivial_augment
from headrace.auto_aug.core import Policy, augmentation, select, signed_bin
from support import to_arrays


def run(function, sample=np.int32(0), count=2000, device="cpu", seed=0):  # noqa: B008
    @headrace.pipeline_def(batch_size=count, num_threads=2, seed=seed, enable_conditionals=True)
    def pipeline():
        layout = "FHWC"[4 - sample.ndim :]
        data = fn.external_source(lambda: [np.asarray(sample)] * count, layout=layout)
        return function(data.gpu() if device == "gpu" else data)

    return np.stack(to_arrays(pipeline().run()[0]))


@augmentation(mag_range=(1, 3), mag_to_param=np.int32)
def append_digit(data, digit):
    return data * 10 + digit


@augmentation(mag_range=np.array([100, 200, 300]), randomly_negate=True)
def add(data, amount, scale=1):
    if amount > 0:  # an augmentation may have conditions of its own
        return data + amount * scale
    return data + amount


def assert_shares(results, expected):
    counts = collections.Counter(results.tolist())
    shares = {value: count / len(results) for value, count in counts.items()}
    assert shares == pytest.approx(expected, abs=0.04)


def test_a_custom_policy():
    policy = Policy("mine", 3, [[(append_digit, 1, 0), (append_digit, 0.5, 2)], [(add, 1, 1)], []])
    results = run(lambda data: auto_augment.apply_auto_augment(policy, data, seed=3, scale=2))
    assert_shares(results, {1: 1 / 6, 13: 1 / 6, 400: 1 / 6, -200: 1 / 6, 0: 1 / 3})


def test_a_seed_leaves_the_choice_the_bin_and_the_sign_independent():
    suite = [append_digit, add]
    results = run(lambda data: trivial_augment.apply_trivial_augment(suite, data, 3, seed=5))
    signed = dict.fromkeys([100, 200, 300, -100, -200, -300], 1 / 12)
    assert_shares(results, {**dict.fromkeys([1, 2, 3], 1 / 6), **signed})


def test_rand_augment_draws_each_step_anew():
    suite = [append_digit, append_digit.augmentation((4, 6))]

    def function(data):
        return rand_augment.apply_rand_augment(suite, data, 2, 1, 3, seed=7)

    assert_shares(run(function), dict.fromkeys([22, 25, 52, 55], 1 / 4))
    np.testing.assert_array_equal(run(function, seed=1), run(function, seed=2))


def test_select_gives_each_sample_its_own():
    def function(data):
        index = fn.external_source(lambda: np.arange(-1, 6, dtype=np.int32))
        return select([lambda x, k=k: x + k for k in range(5)], index, data)

    assert run(function, count=7).tolist() == [0, 0, 1, 2, 3, 4, 4]


def test_namesakes_in_a_policy_are_numbered():
    policy = Policy("mine", 3, [[(add, 1, 0), (add.augmentation(randomly_negate=False), 1, 0)]])
    assert list(policy.augmentations) == ["0__add", "1__add"]


@pytest.mark.parametrize("shape", [(9, 11, 3), (2, 9, 11, 3)])
@pytest.mark.parametrize(
    "function",
    [
        lambda data: auto_augment.auto_augment(data, shape=(9, 11)),
        lambda data: trivial_augment.trivial_augment_wide(data, max_translate_abs=4),
    ],
    ids=["auto", "trivial"],
)
def test_the_devices_agree(gpu, function, shape):
    sample = np.random.default_rng(0).integers(30, 200, shape, np.uint8)
    np.testing.assert_array_equal(run(function, sample, 48, gpu), run(function, sample, 48))


def test_all_frames_of_a_video_change_alike():
    frame = np.random.default_rng(0).integers(0, 256, (9, 11, 3), np.uint8)
    videos = run(lambda data: rand_augment.rand_augment(data, 2, 9), np.stack([frame] * 2), 64)
    np.testing.assert_array_equal(videos[:, 0], videos[:, 1])
    assert (videos[:, 0] != frame).any()


def test_auto_contrast_keeps_a_flat_channel():
    image = np.uint8([[[7, 10, 0], [7, 20, 255]]])
    assert run(augmentations.auto_contrast, image, 1).tolist() == [[[[7, 0, 0], [7, 255, 255]]]]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: auto_augment.auto_augment(x, "imagenet"), "must be one of"),
        (lambda x: auto_augment.auto_augment(x, max_translate_rel=0.5), "needs a shape"),
        (lambda x: rand_augment.rand_augment(x, 2, 31), "m must be from 0 to 30"),
        (lambda x: rand_augment.rand_augment(x, 2, 3, excluded=["blur"]), "cannot exclude"),
        (lambda x: rand_augment.apply_rand_augment([add], x, 1, 1, 3, scal=2), "scal"),
        (lambda x: augmentations.translate_x(x, magnitude_bin=1), "needs the arguments .'shape"),
        (lambda x: add(x, magnitude_bin=signed_bin(3)), "from 0 to 2"),
        (lambda x: add(x, magnitude_bin=0, num_magnitude_bins=4), "has 3 magnitudes"),
        (lambda x: Policy("mine", 3, [[(add, 1.5, 0)]]), "probability"),
        (lambda x: Policy("mine", 3, [[(add, 1, None)]]), "must be an integer"),
        (lambda x: augmentation(lambda data: data), "a parameter"),
    ],
)
def test_mistakes_are_explained(function, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run(function, count=1)
