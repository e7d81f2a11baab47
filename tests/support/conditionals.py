"""Functions of one number that mean the same for a Python int and for each sample of a DataNode."""

import collections
import functools
import types

import numpy as np

VALUES = [0, 3, -2, 7, 1, 0, 12, 5]
Pair = collections.namedtuple("Pair", "low high")


def run(library, function, values=VALUES, device="cpu", **settings):
    """The function's results in a pipeline with conditionals: a list of samples for each output."""
    settings = {"num_threads": 2, "seed": 0, **settings}

    @library.pipeline_def(batch_size=len(values), enable_conditionals=True, **settings)
    def pipeline():
        arrays = [np.int32(value) if isinstance(value, int) else value for value in values]
        x = library.fn.external_source(lambda: [np.asarray(array) for array in arrays])
        return function(x.gpu() if device == "gpu" else x)

    batches = [batch.as_cpu() for batch in pipeline().run()]
    return [[np.array(sample) for sample in batch] for batch in batches]


def if_else(x):
    if x > 2:
        y = x * 10
        z = x
    else:
        y = x - 100
        z = -x
    return y, z


def no_else(x):
    if x:
        x += 50
    return x


def elif_chain(x):
    if x < 0:
        y = 100
    elif x == 0:
        y = 200
    elif x < 6:
        y = x + 300
    else:
        y = x + 400
    return y


def nested(x):
    outer = x * 2
    y = x
    if x > 0:
        inner = outer + 1
        if x > 4:
            if inner > 20:
                y = outer + inner
            y = y + 1000
        else:
            y = inner
    return y


def nobody_takes_it(x):
    if x > 1000:
        x = x * x
    if x < 1000:
        x = x + 1
    return x


def logic(x):
    return (x > 0) and (x < 6), (x < 0) or (x > 6), not x, 0 < x < 6


def mixed_logic(x):
    if not (x > 6) and ((x == 0) or (x > 2)):
        x = x + 20
    return x


def early_return(x):
    if x < 0:
        return -x, x
    doubled = x * 2
    if x > 4:
        return doubled, 0
    return doubled + 1, 1


def continues(x):
    total = x * 0
    for step in range(4):
        if x == step:
            continue
        total = total + step
    return total


def containers(x):
    table, items, holder = {"a": x}, [x, x], types.SimpleNamespace(value=x)
    pair = Pair(x, x)
    if x > 2:
        table["a"] = x + 1
        items[1] = x + 2
        holder.value = x + 3
        pair = Pair(x - 4, 9)
    return table["a"], *items, holder.value, pair.low, pair.high


def _capped(x, limit=4):
    if x > limit:
        return limit
    return x


class _Shifter:
    def __init__(self, step):
        self._step = step

    def shift(self, x):
        if x > 0:
            x = x + self._step
        return x

    def __call__(self, x):
        if x < 5:
            x = self.shift(x)
        return x


def helpers(x):
    limit = 6

    def inner(value):
        if value > limit:
            value = _capped(value, limit)
        return value

    shifter = _Shifter(10)
    return _capped(x), shifter.shift(x), shifter(x), inner(x), functools.partial(_capped, x)(1)


def python_conditions(x):
    for step in range(10):
        if step == 1:
            continue
        if step > 3:
            break
        if step % 2 == 0 and x > step:
            x = x + step + 1
    return x


IN_DALI = [
    if_else,
    no_else,
    elif_chain,
    nested,
    nobody_takes_it,
    logic,
    mixed_logic,
    early_return,
    continues,
    containers,
    helpers,
    python_conditions,
]
