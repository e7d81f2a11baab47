import mmap
import threading
import weakref

import numpy as np
import pytest

from headrace import fn, ops, types
from headrace.tensors import TensorListCPU, TensorListGPU
from support import to_arrays
from support.pipelines import make_pipeline, numbered_batches, values


def source_pipeline(source=None, depth=2, **arguments):
    return make_pipeline(
        lambda: fn.external_source(source, **arguments), prefetch_queue_depth=depth
    )


def epoch(pipeline, limit=5):
    """The first output's batches, up to StopIteration or the limit."""
    batches = []
    try:
        while len(batches) < limit:
            batches.append(values(pipeline.run()[0]))
    except StopIteration:
        pass
    return batches


class Lender:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class CudaArray:
    """An array that offers nothing but the CUDA array interface."""

    def __init__(self, tensor, **changes):
        self.tensor = tensor
        self.__cuda_array_interface__ = {**tensor.__cuda_array_interface__, **changes}


DATA = np.arange(24, dtype=np.int16).reshape(2, 3, 4)


@pytest.mark.parametrize(
    "data",
    [
        DATA,
        list(DATA),
        np.asfortranarray(DATA),
        DATA.astype(">i2"),
        Lender(DATA),
        Lender(np.asfortranarray(DATA)),
        [Lender(sample) for sample in DATA],
        DATA.__dlpack__(),
        [DATA[0].__dlpack__(), DATA[1]],
        [np.asfortranarray(sample).__dlpack__() for sample in DATA],
        TensorListCPU(DATA),
        list(TensorListCPU(DATA)),
    ],
)
def test_forms_of_a_batch(data, device):
    (batch,) = source_pipeline(lambda: data, layout="HW", device=device).run()
    assert isinstance(batch, TensorListGPU) == (device == "gpu")
    assert (batch.dtype, batch.layout()) == (types.INT16, "HW")
    np.testing.assert_array_equal(to_arrays(batch), DATA)


@pytest.mark.parametrize("output_device", ["cpu", "gpu"])
def test_data_on_the_gpu(gpu, output_device):
    batch = TensorListGPU(DATA)
    forms = [batch, list(batch), Lender(batch.as_tensor()), CudaArray(batch.as_tensor())]
    pipeline = source_pipeline(forms, device=output_device)
    assert epoch(pipeline) == [DATA.ravel().tolist()] * len(forms)


@pytest.mark.parametrize("output_device", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
@pytest.mark.parametrize(
    "view",
    [
        lambda data: data.transpose(0, 3, 1, 2),
        lambda data: data[::-1, 1:, ::-2],
        lambda data: data[::2],
        lambda data: data[:, 1, 2, 0],
        lambda data: data[:, :0, ::2],
        lambda data: np.broadcast_to(data[:, :1], data.shape),
    ],
)
def test_strided_gpu_data(gpu, output_device, dtype, view):
    data = np.arange(2 * 30 * 40 * 3).astype(dtype).reshape(2, 30, 40, 3)
    tensor, wanted = TensorListGPU(data).as_tensor(), view(data)

    def strided(array):
        address = tensor.data_ptr() + array.ctypes.data - data.ctypes.data
        return CudaArray(tensor, data=(address, False), shape=array.shape, strides=array.strides)

    forms = [strided(wanted), [strided(wanted[index, ...]) for index in range(len(wanted))]]
    pipeline = source_pipeline(forms, device=output_device)
    for _ in forms:
        np.testing.assert_array_equal(to_arrays(pipeline.run()[0]), wanted)


def test_a_batch_that_goes_up_in_pieces(gpu):
    data = np.arange(5 * 2**17).reshape(5, -1)
    pipeline = make_pipeline(lambda: fn.external_source([data], device="gpu"), batch_size=5)
    np.testing.assert_array_equal(pipeline.run()[0].as_cpu().as_array(), data)


def test_a_ragged_batch_that_threads_stage_may_be_overwritten_at_once(gpu):
    sizes = [0, 3, 2**19 - 3, 0, 5 * 2**20 + 1, 2**19, 7, 4 * 2**20 + 11, 0]
    rng = np.random.default_rng(0)
    expected = [rng.bytes(size) for size in sizes]
    data = [np.frombuffer(sample, np.uint8).copy() for sample in expected]
    pipeline = make_pipeline(lambda: fn.external_source(name="x", device="gpu"), len(sizes))
    pipeline.feed_input("x", data)
    for sample in data:
        sample[:] = 0
    assert [sample.tobytes() for sample in to_arrays(pipeline.run()[0])] == expected


def test_ragged_samples_and_bytes():
    (batch,) = source_pipeline(lambda: [b"abc", b""]).run()
    assert [sample.tobytes() for sample in to_arrays(batch)] == [b"abc", b""]


def test_data_is_copied_when_it_is_given():
    buffer = np.zeros(2)

    def reuse(iteration):
        buffer[:] = iteration
        return buffer

    assert epoch(source_pipeline(reuse), 3) == [[0, 0], [1, 1], [2, 2]]


def test_no_copy_reads_in_place_and_holds_the_data_until_its_batch_is_given(device):
    pipeline = make_pipeline(
        lambda: fn.cast(fn.external_source(name="in", no_copy=True), dtype=2, device=device)
    )
    page = np.frombuffer(mmap.mmap(-1, mmap.PAGESIZE), np.uint8)
    inside, at_the_end = page[:2], page[-2:]
    pipeline.feed_input("in", [inside, at_the_end])
    held = weakref.ref(inside)
    page[:] = 7
    del inside
    assert held() is not None
    # A kernel could read past the end of the page, so that sample was copied.
    assert values(pipeline.run()[0]) == [7, 7, 0, 0]
    assert held() is None


def test_an_output_never_shares_borrowed_memory():
    data = DATA.copy()
    (batch,) = source_pipeline(lambda: data, depth=1, no_copy=True).run()
    data[:] = 0
    np.testing.assert_array_equal(batch.as_array(), DATA)


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_callbacks_run_ahead_by_the_depth(depth):
    calls = []
    pipeline = source_pipeline(lambda step: calls.append(step) or DATA, depth)
    pipeline.run()
    assert calls == list(range(depth))
    pipeline.run()
    assert calls == list(range(depth + 1))


def generate():
    yield from numbered_batches(4)


ONCE = [[0, 1], [2, 3]]


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("source", [numbered_batches(4), generate])
@pytest.mark.parametrize(
    ("cycle", "first", "after_reset"),
    [
        (None, ONCE, []),
        ("raise", ONCE, ONCE),
        ("quiet", (ONCE * 3)[:5], (ONCE * 3)[1:]),
        (True, (ONCE * 3)[:5], (ONCE * 3)[1:]),
    ],
)
def test_cycle(source, cycle, first, after_reset, depth):
    pipeline = source_pipeline(source, depth, cycle=cycle)
    assert epoch(pipeline) == first
    pipeline.reset()
    assert epoch(pipeline) == after_reset


def test_cycling_over_nothing_ends():
    assert epoch(source_pipeline([], cycle=True)) == []


def test_sources_end_and_start_together():
    def graph():
        return [fn.external_source(numbered_batches(4), cycle="raise") for _ in range(2)]

    pipeline = make_pipeline(graph)
    assert epoch(pipeline) == ONCE
    assert epoch(pipeline) == []
    pipeline.reset()
    assert [values(output) for output in pipeline.run()] == [[0, 1], [0, 1]]


@pytest.mark.parametrize("parallel", [False, True])
def test_samples_one_at_a_time(parallel):
    def sample(info):
        if info.idx_in_epoch == 5:
            raise StopIteration
        return np.array([info.epoch_idx, info.iteration, info.idx_in_batch, info.idx_in_epoch])

    pipeline = source_pipeline(sample, batch=False, parallel=parallel)
    for number in range(2):
        expected = [[number, 0, 0, 0, number, 0, 1, 1], [number, 1, 0, 2, number, 1, 1, 3]]
        assert epoch(pipeline) == expected
        pipeline.reset()


def test_batch_info():
    def batch(info):
        if info.iteration == 2:
            raise StopIteration
        return np.array([info.epoch_idx, info.iteration])

    pipeline = source_pipeline(batch, batch_info=True)
    assert epoch(pipeline) == [[0, 0], [0, 1]]
    pipeline.reset()
    assert epoch(pipeline) == [[1, 0], [1, 1]]


@pytest.mark.parametrize("batch", [True, False])
def test_several_outputs_of_which_one_is_unused(batch):
    item = (DATA, None, np.array([5.0, 5.0])) if batch else (DATA[0], None, np.array(5.0))

    def graph():
        source = ops.ExternalSource(lambda: item, 3, layout=["HW", None, None])
        images, _, labels = source(batch=batch, dtype=[types.INT16, None, types.FLOAT64])
        return images, labels

    images, labels = make_pipeline(graph).run()
    assert (images.shape(), images.layout(), values(labels)) == ([(3, 4)] * 2, "HW", [5, 5])


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (np.arange(3), RuntimeError, "batch_size is 2"),
        (np.zeros(2), RuntimeError, "INT64, not .*FLOAT64"),
        (np.zeros((2, 1), int), RuntimeError, "ndim 0, not 1"),
        ([np.array(1), np.array([1])], RuntimeError, "sample 1"),
        ([], RuntimeError, "empty"),
        (np.array(1), RuntimeError, "scalar"),
        (np.zeros((1,) * 11), RuntimeError, "at most 8 axes"),
        (["one", "two"], TypeError, "array of numbers"),
        (None, TypeError, "got None"),
    ],
)
def test_a_bad_batch_raises_in_its_turn_and_keeps_sources_in_step(bad, error, message, depth):
    def graph():
        data = fn.external_source([np.array([0, 1]), bad, np.array([4, 5])])
        return (
            fn.external_source(numbered_batches(6)),
            data,
            fn.external_source(numbered_batches(6)),
        )

    pipeline = make_pipeline(graph, prefetch_queue_depth=depth)
    assert [values(output) for output in pipeline.run()] == [[0, 1]] * 3
    with pytest.raises(error, match=message):
        pipeline.run()
    assert [values(output) for output in pipeline.run()] == [[4, 5]] * 3


def test_a_callback_keeps_its_own_exception():
    pipeline = source_pipeline(lambda step: np.array([2 // (step - 1)]))
    assert values(pipeline.run()[0]) == [-2]
    with pytest.raises(ZeroDivisionError):
        pipeline.run()
    assert values(pipeline.run()[0]) == [2]


@pytest.mark.parametrize("promise", [{"dtype": types.FLOAT}, {"ndim": 3}, {"layout": "HWC"}])
def test_promises_are_checked(promise):
    with pytest.raises(RuntimeError, match=next(iter(promise))):
        source_pipeline(lambda: DATA, **promise).run()


def test_feed_input(device):
    pipeline = source_pipeline(name="in", device=device)
    with pytest.raises(RuntimeError, match="feed_input"):
        pipeline.run()
    for number in range(8):
        pipeline.feed_input("in", np.array([[number]]), layout="X")
    assert epoch(pipeline, 8) == [[number] for number in range(8)]
    (batch,) = pipeline.run(**{"in": np.array([[8], [9]])})
    assert (values(batch), batch.layout()) == ([8, 9], "X")
    with pytest.raises(KeyError, match="other"):
        pipeline.feed_input("other", DATA)


def test_a_node_with_a_source_cannot_be_fed():
    with pytest.raises(RuntimeError, match="has a source"):
        source_pipeline(generate, name="in").feed_input("in", DATA)


def repeating_pipeline(depth, *names):
    def graph():
        return tuple(fn.external_source(name=name, repeat_last=True) for name in names)

    return make_pipeline(graph, prefetch_queue_depth=depth)


@pytest.mark.parametrize(
    ("depth", "runs_per_feed", "expected"),
    [
        (1, 3, [0, 0, 0, 1, 1, 1]),
        (2, 3, [0, 0, 0, 0, 1, 1]),
        (3, 3, [0, 0, 0, 0, 0, 1]),
        (3, 1, [0, 1]),
    ],
)
def test_repeats_are_prefetched_once_a_run_lacks_data(depth, runs_per_feed, expected):
    pipeline, seen = repeating_pipeline(depth, "in"), []
    for number in range(2):
        pipeline.feed_input("in", np.array([number]))
        seen += [values(pipeline.run()[0])[0] for _ in range(runs_per_feed)]
    assert seen == expected


def test_no_repeat_gets_ahead_of_an_input_that_is_fed_for_each_run():
    pipeline = repeating_pipeline(3, "often", "seldom")
    for number in range(6):
        pipeline.feed_input("often", np.array([number]))
        if number % 3 == 0:
            pipeline.feed_input("seldom", np.array([number]))
        assert list(map(values, pipeline.run())) == [[number], [number - number % 3]]


def test_the_keywords_of_run_are_never_late():
    pipeline = repeating_pipeline(3, "x")
    for number in range(2):
        assert values(pipeline.run(x=np.array([number]))[0]) == [number]
        assert epoch(pipeline, 2) == [[number]] * 2

    pipeline = repeating_pipeline(3, "x")
    pipeline.feed_input("x", np.array([0]))
    epoch(pipeline, 2)
    with pytest.raises(RuntimeError, match="already begun"):
        pipeline.run(x=np.array([1]))


def test_changing_an_output_changes_no_other():
    pipeline = source_pipeline(name="in", repeat_last=True)
    pipeline.feed_input("in", np.array([1]))
    for _ in range(3):
        output = np.asarray(pipeline.run()[0].as_tensor())
        assert output.tolist() == [1]
        output[:] = 0


def test_blocking_waits_for_another_thread():
    pipeline = source_pipeline(name="in", blocking=True)
    pipeline.build()
    threading.Timer(0.02, pipeline.feed_input, ("in", np.array([3]))).start()
    assert values(pipeline.run()[0]) == [3]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"source": 5}, TypeError),
        ({"source": generate(), "cycle": True}, TypeError),
        ({"source": lambda: DATA, "cycle": True}, ValueError),
        ({"source": generate, "cycle": "always"}, ValueError),
        ({"source": generate, "repeat_last": True}, ValueError),
        ({"source": generate, "num_outputs": 2, "name": "in"}, ValueError),
        ({"source": generate, "num_outputs": 2, "layout": ["X"]}, ValueError),
        ({"num_outputs": 2}, ValueError),
        ({"parallel": True}, ValueError),
        ({"source": generate, "parallel": True, "batch": False}, TypeError),
        ({"source": lambda: DATA, "parallel": True}, TypeError),
        ({"source": generate, "parallel": True, "prefetch_queue_depth": 0}, ValueError),
    ],
)
def test_wrong_arguments(arguments, error):
    with pytest.raises(error):
        fn.external_source(**arguments)
