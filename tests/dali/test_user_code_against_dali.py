"""external_source and the Python functions give what DALI's give."""

import numpy as np
import nvidia.dali as dali
import pytest

import headrace
from support import to_arrays
from support.pipelines import make_pipeline

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*fork:DeprecationWarning", "ignore:.*python worker"
)


def transcript(library, graph, runs=9, **settings):
    """What each run gives, with a reset at the end of each epoch."""
    pipeline = make_pipeline(lambda: graph(library), library=library, device_id=None, **settings)
    pipeline.build()
    events = []
    for _ in range(runs):
        try:
            events.append(
                [
                    (
                        out.layout(),
                        [(each.dtype, each.shape, each.tolist()) for each in to_arrays(out)],
                    )
                    for out in pipeline.run()
                ]
            )
        except StopIteration:
            events.append("end")
            pipeline.reset()
    return events


def assert_same(graph, **settings):
    # DALI refuses to fork workers once any test in this process has used the GPU.
    expected = transcript(dali, graph, py_start_method="spawn", **settings)
    assert transcript(headrace, graph, **settings) == expected


def numbered_batches(count):
    """Lists of arrays, which is the form that DALI's workers take."""
    return [list(batch) for batch in np.arange(count).reshape(-1, 2, 1)]


def by_sample(info):
    if info.idx_in_epoch == 7:
        raise StopIteration
    position = np.array([info.epoch_idx, info.iteration, info.idx_in_batch, info.idx_in_epoch])
    return position, np.ones((info.idx_in_epoch, 2), np.float16)


def by_batch_info(info):
    if info.iteration == 3:
        raise StopIteration
    return [np.array([info.epoch_idx, info.iteration], np.uint8)]


def by_iteration(iteration):
    if iteration == 2:
        raise StopIteration
    return [np.array([iteration > 0]), np.array([True, False])]


def generate():
    yield from numbered_batches(6)


class Generating:
    def __call__(self):
        yield from numbered_batches(4)


SOURCES = {
    "samples": {"source": by_sample, "num_outputs": 2, "batch": False, "layout": ["X", "HW"]},
    "batch_info": {"source": by_batch_info, "batch_info": True},
    "iteration": {"source": by_iteration, "ndim": 1},
    "generator": {"source": generate},
    "generator_raise": {"source": generate, "cycle": "raise"},
    "generating_object": {"source": Generating(), "cycle": "raise"},
    "list_quiet": {"source": numbered_batches(6), "cycle": True},
    "list_raise": {"source": numbered_batches(6), "cycle": "raise"},
}
MODES = {"plain": {}, "no_copy": {"no_copy": True}, "parallel": {"parallel": True}}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("source", SOURCES)
def test_external_source(source, mode):
    def graph(library):
        outputs = library.fn.external_source(**SOURCES[source], **MODES[mode])
        return tuple(outputs) if isinstance(outputs, list) else outputs

    assert_same(graph, py_num_workers=2)


def ragged(iteration):
    return [np.arange(2 * (iteration + size), dtype=np.int16).reshape(-1, 2) for size in (1, 2)]


FUNCTIONS = {
    "strided": {"function": lambda x: x.T},
    "layout": {"function": lambda x: x > 2, "output_layouts": "AB"},
    "one_layout_for_all": {
        "function": lambda x: (x, x / 2),
        "num_outputs": 2,
        "output_layouts": "AB",
    },
    "first_layouts": {"function": lambda x: (x, x[0]), "num_outputs": 2, "output_layouts": ["AB"]},
    "tuple_of_one": {"function": lambda x: (x + 1,)},
    "no_axes": {"function": lambda x: np.array(x.sum())},
    "batch": {"function": lambda xs: xs[::-1], "batch_processing": True},
    "batches": {"function": lambda xs: (xs, xs[::-1]), "num_outputs": 2, "batch_processing": True},
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_python_function(name):
    def graph(library):
        data = library.fn.external_source(ragged, layout="HW")
        outputs = library.fn.python_function(data, **FUNCTIONS[name])
        return tuple(outputs) if isinstance(outputs, list) else outputs

    assert_same(graph, runs=3)


@pytest.mark.parametrize("arguments", [{}, {"batch_processing": False}])
def test_dl_tensor_python_function(arguments):
    kinds = {dali: set(), headrace: set()}

    def graph(library):
        def function(data):
            kinds[library].add(type(data).__name__)
            return data

        data = library.fn.external_source(ragged)
        return library.fn.dl_tensor_python_function(data, function=function, **arguments)

    assert_same(graph, runs=3)
    assert kinds[headrace] == kinds[dali]


def test_a_function_without_inputs_and_one_without_outputs():
    seen = {dali: [], headrace: []}

    def graph(library):
        numbers = iter(range(100))
        data = library.ops.PythonFunction(lambda: np.array(next(numbers)))()
        library.fn.python_function(
            data, function=lambda x: seen[library].append(int(x)), num_outputs=0
        )
        return data

    assert_same(graph, runs=3)
    assert seen[headrace][:6] == seen[dali][:6] == list(range(6))
