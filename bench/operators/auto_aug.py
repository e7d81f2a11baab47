"""Automatic augmentation, of crops as in ImageNet's training."""

from bench.operators import case

CROP = (224, 224)


def _scheme(bench, name):
    # DALI's conditionals would try to convert importlib's functions, and warn.
    return __import__(f"{bench.package.__name__}.auto_aug.{name}", fromlist=[name])


@case(operator="auto_aug", conditionals=True)
def auto_augment(bench):
    return _scheme(bench, "auto_augment").auto_augment(bench.images(CROP), shape=CROP)


@case(operator="auto_aug", conditionals=True)
def rand_augment(bench):
    return _scheme(bench, "rand_augment").rand_augment(bench.images(CROP), n=2, m=9)


@case(operator="auto_aug", conditionals=True)
def trivial_augment(bench):
    return _scheme(bench, "trivial_augment").trivial_augment_wide(bench.images(CROP))
