import gc
import itertools
import subprocess
import sys
import textwrap
import threading
import traceback
import weakref

import numpy as np
import pytest

from headrace import Pipeline, fn, ops, pipeline_def, types
from headrace.pipeline import experimental
from headrace.tensors import TensorCPU, TensorGPU
from support import run_op, to_arrays
from support.pipelines import make_pipeline, numbered_batches, values, write_numbered_files

RAGGED = [np.arange(6, dtype=np.int16).reshape(2, 3), np.zeros((0, 4), np.int16)]


def on_either_device(*inputs, function, **arguments):
    """Calls a function of NumPy arrays through DLPack, so that the GPU needs no framework."""
    tensor = TensorGPU if any(node.device == "gpu" for node in inputs) else TensorCPU

    def through_host(*capsules):
        result = function(*[np.array(tensor(capsule).as_cpu()) for capsule in capsules])
        return tuple(map(tensor, result)) if isinstance(result, tuple) else tensor(result)

    return fn.dl_tensor_python_function(
        *inputs, function=through_host, batch_processing=False, **arguments
    )


def assert_equal(batch, expected):
    assert len(batch) == len(expected)
    for found, wanted in zip(batch, expected):
        np.testing.assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize("data", [RAGGED, [RAGGED[0]] * 2, [np.array(3), np.array(4)]])
def test_samples_come_as_arrays(data):
    def function(first, second):
        assert isinstance(first, np.ndarray)
        return first.T, second / 2

    transposed, halves = run_op(fn.python_function, data, data, function=function, num_outputs=2)
    assert_equal(transposed, [sample.T for sample in data])
    assert_equal(halves, [sample / 2 for sample in data])


@pytest.mark.parametrize(
    "function", [lambda batch: batch[::-1], lambda batch: np.stack(batch)[::-1]]
)
def test_batch_processing(function):
    data = [RAGGED[0], RAGGED[0] + 1]
    result = run_op(fn.python_function, data, function=function, batch_processing=True)
    assert_equal(result, data[::-1])


def test_capsules_may_be_returned_as_they_are(device):
    result = run_op(fn.dl_tensor_python_function, RAGGED, function=list, device=device)
    assert_equal(result, RAGGED)


@pytest.mark.parametrize("first", ["cpu", "gpu"])
@pytest.mark.parametrize("second", ["cpu", "gpu"])
def test_between_operators_on_any_device(gpu, first, second):
    def moved(node, device):
        return node.gpu() if device == "gpu" else node.cpu()

    def graph():
        data = fn.external_source(numbered_batches(8), device=first) * 10
        pair, same = on_either_device(
            moved(data, second), function=lambda x: (np.array([x, 1]), x), num_outputs=2
        )
        last = on_either_device(moved(pair + same, first), function=np.sum)
        return last, moved(pair, first), same, data

    pipeline = make_pipeline(graph)
    held = [pipeline.run() for _ in range(4)]
    for step, outputs in enumerate(held):
        a, b = 20 * step, 20 * step + 10
        expected = [[3 * a + 1, 3 * b + 1], [a, 1, b, 1], [a, b], [a, b]]
        assert [values(output) for output in outputs] == expected


def test_inside_a_branch(device):
    seen = []

    def negate(number):
        seen.append(int(number))
        return -number

    @pipeline_def(batch_size=3, enable_conditionals=True)
    def graph():
        data = fn.external_source([np.array([5, 0, 7]), np.array([0, 0, 0]), np.array([1, 2, 3])])
        moved = data.gpu() if device == "gpu" else data
        return on_either_device(moved, function=negate) if data > 0 else moved + 100

    pipeline = graph()
    batches = [values(pipeline.run()[0]) for _ in range(3)]
    assert (batches, seen) == ([[-5, 100, -7], [100] * 3, [-1, -2, -3]], [5, 7, 1, 2, 3])


@pytest.mark.parametrize(
    ("layouts", "expected"), [(None, ["", ""]), ("HW", ["HW", "HW"]), (["XY"], ["XY", ""])]
)
def test_output_layouts(layouts, expected):
    def graph():
        operator = ops.PythonFunction(lambda: (RAGGED[0],) * 2, 2, output_layouts=layouts)
        return tuple(operator())

    assert [output.layout() for output in make_pipeline(graph).run()] == expected


def test_outputs_keep_the_name_of_their_file(tmp_path):
    files = write_numbered_files(tmp_path, 2)
    pipeline = make_pipeline(
        lambda: fn.python_function(fn.readers.file(files=files)[0], function=np.copy)
    )
    assert [sample.source_info() for sample in pipeline.run()[0]] == files


def test_inputs_may_be_kept():
    kept = []

    def graph():
        data = fn.external_source(numbered_batches(40)) + 0
        fn.python_function(data, function=kept.append, num_outputs=0)
        return data

    pipeline = make_pipeline(graph)
    for _ in range(20):
        pipeline.run()
    del pipeline
    assert [int(array) for array in kept] == list(range(40))


@pytest.mark.parametrize(("threads", "depth"), [(1, 1), (1, 4), (8, 6)])
def test_calls_are_in_order_on_one_thread(threads, depth):
    calls = {"first": [], "second": []}

    def note(name, data):
        def function(sample):
            calls[name].append((int(sample.flat[0]), threading.get_ident()))
            return sample

        return fn.python_function(data, function=function)

    def batch(step):
        """Some batches take far longer than those after them."""
        return [np.full(1 if step % 3 else 50000, 2 * step + index) for index in range(2)]

    def graph():
        return note("second", note("first", fn.external_source(batch) + 0) + 0)

    pipeline = make_pipeline(graph, num_threads=threads, prefetch_queue_depth=depth)
    for _ in range(30):
        pipeline.run()
    for noted in calls.values():
        numbers, callers = zip(*noted[:60])
        assert (numbers, len(set(callers))) == (tuple(range(60)), 1)


@pytest.mark.parametrize("kind", [ZeroDivisionError, StopIteration, SystemExit])
def test_an_exception_reaches_run_as_itself(kind, device):
    error = kind("bad sample")

    def fails_once(number):
        if number == 3:
            try:
                raise KeyError("first")
            except KeyError:
                raise error  # noqa: B904
        return number

    def graph():
        data = fn.external_source(numbered_batches(8), device=device)
        return on_either_device(on_either_device(data, function=fails_once), function=np.copy)

    pipeline = make_pipeline(graph, prefetch_queue_depth=3)
    assert values(pipeline.run()[0]) == [0, 1]
    with pytest.raises(kind) as caught:
        pipeline.run()
    assert caught.value is error
    assert isinstance(error.__context__, KeyError)
    assert traceback.extract_tb(error.__traceback__)[-1].name == "fails_once"
    assert [values(pipeline.run()[0]) for _ in range(2)] == [[4, 5], [6, 7]]


@pytest.mark.parametrize(
    ("result", "arguments", "error", "message"),
    [
        (None, {}, TypeError, "not NoneType"),
        (RAGGED[0], {"num_outputs": 2}, TypeError, "a tuple"),
        ((1, 2, 3), {"num_outputs": 2}, ValueError, "gave 3"),
        ("text", {}, TypeError, "array of numbers"),
        (RAGGED[0], {"output_layouts": "HWC"}, RuntimeError, "layout"),
        (RAGGED[:1], {"batch_processing": True}, RuntimeError, "1 samples, but the batch has 2"),
        ([np.array(1), np.array(1.0)], {"batch_processing": True}, RuntimeError, "share a type"),
        (0, {"num_outputs": 33}, RuntimeError, "num_outputs"),
        (0, {"output_layouts": ["A", "B"]}, ValueError, "output_layouts"),
        (0, {"batch_procesing": True}, KeyError, "batch_procesing"),
    ],
)
def test_wrong_results_and_arguments(result, arguments, error, message):
    with pytest.raises(error, match=message):
        run_op(fn.python_function, batch_size=2, function=lambda: result, **arguments)


def test_the_pipeline_and_the_stream_are_current(device):
    def function():
        stream = ops.PythonFunction.current_stream()
        return [np.array([Pipeline.current().max_batch_size, bool(stream.ptr)])]

    result = run_op(lambda: fn.dl_tensor_python_function(function=function, device=device))
    assert result[0].tolist() == [1, device == "gpu"]


def test_debug_mode_calls_each_batchs_own_closure():
    factors = iter([2, 3])

    @experimental.pipeline_def(batch_size=2, debug=True)
    def graph():
        factor = next(factors)
        return fn.python_function(fn.external_source(lambda: [1, 2]), function=lambda x: x * factor)

    pipeline = graph()
    assert [values(pipeline.run()[0]) for _ in range(2)] == [[2, 4], [3, 6]]


def test_it_cannot_be_serialized():
    with pytest.raises(TypeError, match="Python function"):
        make_pipeline(lambda: fn.python_function(function=lambda: 1)).serialize()


def test_a_dropped_pipeline_stops_calling_and_frees_the_function():
    counter = itertools.count()

    def function():
        return np.array(next(counter))

    pipeline = make_pipeline(
        lambda: fn.cast(fn.python_function(function=function), dtype=types.FLOAT)
    )
    assert values(pipeline.run()[0]) == [0, 1]
    alive = weakref.ref(function)
    del pipeline
    function = None
    gc.collect()
    assert alive() is None


SCRIPT = """
    import gc, threading, time
    from headrace import Pipeline, fn

    def start(function):
        pipeline = Pipeline(4, prefetch_queue_depth=3)
        pipeline.set_outputs(fn.python_function(function=function))
        pipeline.schedule_run()
        return pipeline

    def slow():
        time.sleep(0.01)
        return 1

    def consume(pipeline):
        while True:
            pipeline.schedule_run()
            pipeline.outputs()

    def collect():
        dropped.wait()
        gc.collect()
        collected.set()
        return 1

    # The collector finds a pipeline while it runs on that pipeline's own thread.
    gc.disable()
    dropped, collected = threading.Event(), threading.Event()
    cycle = start(collect)
    cycle.itself = cycle
    del cycle
    dropped.set()
    collected.wait()

    start(slow)
    left_running = start(slow)
    threading.Thread(target=consume, args=[start(slow)], daemon=True).start()
    print(len(left_running.outputs()[0]))
"""


def test_pipelines_end_with_batches_in_flight():
    command = [sys.executable, "-c", textwrap.dedent(SCRIPT)]
    assert subprocess.check_output(command, text=True, timeout=60) == "4\n"


def test_cupy(real_gpu):
    pytest.importorskip("cupy")
    pipeline = make_pipeline(
        lambda: fn.python_function(fn.external_source([RAGGED]).gpu(), function=lambda x: (x + x).T)
    )
    assert_equal(to_arrays(pipeline.run()[0]), [(sample + sample).T for sample in RAGGED])


def test_samples_of_many_sizes_keep_their_data_from_batch_to_batch():
    """From the second batch on, they are written apart from each other, as they come."""
    samples = [np.full((100 + 7 * index, 3), index, np.int16) for index in range(12)]
    with Pipeline(12, 3, None) as pipeline:
        doubled = fn.external_source(lambda: samples) * np.int16(2)
        pipeline.set_outputs(fn.python_function(doubled, function=lambda array: array + 1))
    for _ in range(4):
        for result, sample in zip(pipeline.run()[0], samples):
            np.testing.assert_array_equal(np.array(result), sample * 2 + 1)
