"""What it means for two runs of an operator to agree, in value or in distribution."""

import contextlib
import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tolerance:
    """Integers agree within `levels` or `integer_share` of the sample's largest magnitude, and
    floats within `absolute` or `share` of it. A share of a batch's values, `outliers`, need not.
    """

    levels: int = 1
    integer_share: float = 1e-3
    share: float = 1e-3
    absolute: float = 1e-6
    outliers: float = 0.0


CLOSE = Tolerance()
SAME_INTEGERS = Tolerance(levels=0, integer_share=0)
EXACT = Tolerance(levels=0, integer_share=0, share=0, absolute=0)

SAMPLES_FOR_A_DISTRIBUTION = 1000
_FALSE_ALARM_RATE = 1e-6
_LEADING_VALUES = 6


@contextlib.contextmanager
def naming(seed, call):
    """Says which call failed."""
    try:
        yield
    except Exception as error:
        raise AssertionError(f"seed {seed}: {call}\n{error}") from error


def _disagreements(actual, expected, tolerance):
    different = actual != expected
    if expected.dtype.kind not in "iuf":
        return different
    one, other = actual.astype(np.float64), expected.astype(np.float64)
    largest = np.abs(other[np.isfinite(other)]).max(initial=0)
    if expected.dtype.kind == "f":
        different &= ~(np.isnan(one) & np.isnan(other))
        limit = max(tolerance.absolute, tolerance.share * largest)
    else:
        limit = max(tolerance.levels, tolerance.integer_share * largest)
    with np.errstate(invalid="ignore"):
        return different & ~(np.abs(one - other) <= limit) if limit else different


def assert_samples_agree(actual, expected, tolerance):
    forms = [[(each.dtype.name, each.shape) for each in batch] for batch in (actual, expected)]
    assert forms[0] == forms[1], f"types and shapes are {forms[0]}, not {forms[1]}"
    wrong = [_disagreements(one, other, tolerance) for one, other in zip(actual, expected)]
    count, total = sum(mask.sum() for mask in wrong), sum(mask.size for mask in wrong)
    if count > tolerance.outliers * total:
        index = next(index for index, mask in enumerate(wrong) if mask.any())
        at = tuple(np.argwhere(wrong[index])[0].tolist())
        raise AssertionError(
            f"{count} of {total} values differ; sample {index} has {actual[index][at]} at {at}, "
            f"not {expected[index][at]}"
        )


def _assert_same_layouts(actual, expected):
    layouts = [[output.layout for output in outputs] for outputs in (actual, expected)]
    assert layouts[0] == layouts[1], f"the outputs' layouts are {layouts[0]}, not {layouts[1]}"


def assert_outputs_agree(actual, expected, tolerance):
    _assert_same_layouts(actual, expected)
    for one, other in zip(actual, expected):
        assert_samples_agree(one.samples, other.samples, tolerance)


def _summary(*arrays):
    numbers = []
    for array in arrays:
        values = array.astype(np.float64).ravel() if array.size else np.zeros(1)
        numbers += [*array.shape, values.mean(), values.std(), values.min(), values.max()]
        numbers += np.resize(values, _LEADING_VALUES).tolist()
    return numbers


def _distance(one, other):
    """Kolmogorov and Smirnov's, blind to differences as small as rounding errors."""
    one, other = np.sort(one), np.sort(other)
    slack = 1e-5 * max(np.abs(one).max(), np.abs(other).max())

    def lead(first, second):
        below = np.searchsorted(second, first + slack, side="right") / len(second)
        return np.max(np.arange(1, len(first) + 1) / len(first) - below)

    return max(lead(one, other), lead(other, one))


def assert_distributions_agree(actual, expected, statistics=None):
    _assert_same_layouts(actual, expected)
    forms, tables = [], []
    for outputs in (actual, expected):
        forms.append([(each.samples[0].dtype.name, each.samples[0].ndim) for each in outputs])
        samples = zip(*(output.samples for output in outputs))
        rows = [np.ravel((statistics or _summary)(*sample)) for sample in samples]
        tables.append(np.array(rows, np.float64))
    assert forms[0] == forms[1], f"types and ranks are {forms[0]}, not {forms[1]}"
    limit = math.sqrt(-math.log(_FALSE_ALARM_RATE / 2) / len(tables[0]))
    for index, (one, other) in enumerate(zip(tables[0].T, tables[1].T)):
        quartiles = [np.quantile(each, np.linspace(0, 1, 5)) for each in (one, other)]
        message = f"statistic {index} has the quartiles {quartiles[0]}, not {quartiles[1]}"
        assert _distance(one, other) <= limit, message
