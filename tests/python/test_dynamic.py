"""Dynamic mode."""

import concurrent.futures
import functools
import multiprocessing

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace import fn, types
from headrace.experimental import dynamic as ndd
from headrace.experimental.dynamic import _engines
from support import PerSample, agreement, run_op
from support.calls import Input, Output, PerFrame
from support.conformance import all_cases

IMAGES = [np.random.default_rng(n).integers(0, 256, (5 + n, 8, 3), np.uint8) for n in range(3)]


def listed(data):
    if isinstance(data, ndd.Batch):
        return [listed(sample) for sample in data]
    return np.asarray(data.cpu()).tolist()


def as_lists(arrays):
    return [array.tolist() for array in arrays]


@pytest.fixture
def builds(monkeypatch):
    """Gets an item for each pipeline that is built."""
    built, build = [], _engines._build
    monkeypatch.setattr(_engines, "_build", lambda *given: built.append(1) or build(*given))
    return built


@pytest.fixture
def folder(tmp_path):
    for label in range(5):
        (tmp_path / str(label)).mkdir()
        Image.fromarray(IMAGES[label % 3]).save(tmp_path / str(label) / "image.png")
    return tmp_path


def test_tensors_describe_themselves(device):
    tensor = ndd.tensor([[1, 2, 3]], device=device, layout="HW")
    assert (tensor.shape, tensor.dtype, tensor.layout) == ((1, 3), ndd.int32, "HW")
    assert (tensor.size, tensor.nbytes, tensor.device) == (3, 12, ndd.Device(device))
    assert "[[1 2 3]]" in repr(tensor)
    assert ndd.tensor(0.5).dtype == ndd.float32
    assert ndd.tensor(np.zeros(1)).dtype == ndd.float64
    assert ndd.bfloat16(1.5, device=device).item() == 1.5
    assert not ndd.tensor(0, device=device)


def test_only_the_as_functions_share_memory():
    original = ndd.batch(np.zeros((2, 3), np.uint8))
    shared, copied = ndd.as_tensor(original, layout="AB"), ndd.tensor(original)
    renamed, other = ndd.as_batch(original, layout="X"), ndd.batch(original)
    np.asarray(original.tensors[1])[2] = 7
    assert listed(shared) == listed(renamed) == [[0, 0, 0], [0, 0, 7]]
    assert listed(copied) == listed(other) == [[0, 0, 0], [0, 0, 0]]
    assert (original.layout, ndd.copy(renamed).layout) == (None, "X")


def test_batches_select_stack_and_pad(device):
    batch = ndd.batch([[1], [2, 3], [4, 5]], device=device)
    assert (batch.batch_size, batch.shape) == (3, [(1,), (2,), (2,)])
    assert listed(batch.select([2, 0])) == [[4, 5], [1]]
    assert listed(batch.tensors[1:][0]) == listed(batch.select(-2)) == [2, 3]
    assert listed(ndd.as_tensor(batch.select(slice(1, None)))) == [[2, 3], [4, 5]]
    assert listed(ndd.as_tensor(batch, pad=True)) == [[1, 0], [2, 3], [4, 5]]
    assert listed(ndd.Batch.broadcast([1], 2, device)) == [[1], [1]]


def test_operators_give_what_a_graph_does(device):
    batch = ndd.batch(IMAGES, device=device, layout="HWC")
    expected = run_op(fn.rotate, IMAGES, layout="HWC", angle=PerSample([10, 20, 30]), fill_value=3)
    rotated = ndd.rotate(batch, angle=ndd.batch([10, 20, 30]), fill_value=3)
    assert (rotated.device, rotated.layout) == (ndd.Device(device), "HWC")
    assert listed(rotated) == as_lists(expected)
    single = ndd.rotate(batch.tensors[1], angle=20, fill_value=3)
    assert isinstance(single, ndd.Tensor)
    assert listed(single) == expected[1].tolist()
    assert ndd.cast(IMAGES[0], dtype=ndd.float16, device=device, batch_size=2).dtype == ndd.float16


def test_arithmetic_and_subscripts(device):
    batch, row = ndd.batch([[1, 2], [3, 4]], device=device), ndd.tensor([10, 20])
    assert listed(1 - batch * row) == [[-9, -39], [-29, -79]]
    assert listed(np.int32([2, 2]) < batch) == [[False, False], [True, True]]
    assert listed(ndd.math.clamp(batch, lo=2, hi=3)) == [[2, 2], [3, 3]]
    assert listed(batch.slice[ndd.batch([1, 0])]) == [2, 3]
    image = ndd.tensor(IMAGES[0], device=device, layout="HWC")
    assert listed(image[1:-1:2, ..., 0]) == IMAGES[0][1:-1:2, ..., 0].tolist()
    assert image[0, headrace.newaxis("F")].layout == "FWC"
    assert [each.item() for each in row] == [10, 20]


def test_a_generator_decides_the_draws(device):
    def draws(rng):
        return [listed(ndd.random.uniform(batch_size=3, rng=rng, device=device)) for _ in range(2)]

    first = draws(ndd.random.RNG(1))
    assert np.unique(first).size == 6
    assert first != draws(ndd.random.RNG(2))
    ndd.random.set_seed(1)
    assert first == draws(None)
    assert sorted(listed(ndd.batch_permutation(batch_size=5))) == list(range(5))


def test_new_values_need_no_new_pipeline(device, builds):
    image = ndd.tensor(IMAGES[0], device=device, layout="HWC")
    for number in range(1, 5):
        builds.clear()
        ndd.resize(image[number:] * (number / 7), size=[number, 3])
        ndd.random.normal(mean=number, shape=[number])
        assert number == 1 or not builds


def test_the_cache_is_bounded(monkeypatch, builds):
    monkeypatch.setattr(_engines, "MOST_PIPELINES", 2)
    for classes in [11, 12, 11, 13, 11, 12]:
        assert ndd.one_hot(1, num_classes=classes).shape == (classes,)
    assert len(builds) == 4


def doubled(number):
    return (ndd.tensor(number) * 2).item()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_processes_may_call():
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(doubled, range(100))) == list(range(0, 200, 2))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(doubled, [4]).get(60) == 8


def test_readers_give_epochs(folder, device):
    reader = ndd.readers.File(file_root=folder, num_shards=2)
    assert reader.get_metadata()["epoch_size"] == 5
    epochs = [[label.item() for _, label in reader.next_epoch()] for _ in range(3)]
    assert epochs == [[0, 1], [2, 3, 4], [0, 1]]
    with pytest.raises(ValueError, match="single samples"):
        reader(batch_size=2)
    batches = list(ndd.readers.File(file_root=folder).next_epoch(batch_size=3))
    assert [listed(labels) for _, labels in batches] == [[[0], [1], [2]], [[3], [4], [0]]]
    assert listed(ndd.decoders.image(batches[0][0], device=device)) == as_lists(IMAGES)


def test_imread(folder, device):
    paths = sorted(folder.glob("*/*"))
    assert listed(ndd.imread(paths[1], device=device)) == IMAGES[1].tolist()
    assert listed(ndd.imread(paths[:3], device=device)) == as_lists(IMAGES)


def test_scopes_nest():
    with ndd.EvalMode.deferred, ndd.EvalContext(num_threads=3), ndd.Device("cpu"):
        assert ndd.EvalMode.current() is ndd.EvalMode.deferred
        assert (ndd.EvalContext.current().num_threads, str(ndd.Device.current())) == (3, "cpu")
    assert ndd.EvalMode.current() is ndd.EvalMode.eager
    assert ndd.EvalContext.current().num_threads == ndd.get_num_threads()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ndd.flip(IMAGES[0], horizontl=1), KeyError, "did you mean 'horizontal'"),
        (lambda: ndd.rezise, AttributeError, "did you mean 'resize'"),
        (lambda: ndd.batch([1]) + ndd.batch([1, 2]), ValueError, "one size"),
        (lambda: ndd.cast(1, dtype=ndd.batch([types.FLOAT])), TypeError, "cannot be a batch"),
        (lambda: ndd.batch([]), ValueError, "at least one"),
        (lambda: ndd.batch([1, [2]]), ValueError, "one rank"),
        (lambda: ndd.as_tensor(ndd.batch([[1], [2, 3]])), ValueError, "pad=True"),
        (lambda: ndd.tensor([1])[1], IndexError, "no element"),
        (lambda: ndd.tensor("text"), TypeError, "not a supported"),
        (lambda: ndd.Device("tpu"), ValueError, "tpu"),
        (lambda: ndd.decoders.image(b"no image"), RuntimeError, "decoders.image"),
    ],
)
def test_mistakes_are_explained(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_position_has_limits(folder):
    with headrace.Pipeline(1, 1) as pipeline:
        pipeline.set_outputs(*fn.readers.file(file_root=folder))
    pipeline.build()
    for position, message in [(-1, "from 0 to"), (5, "has a reader")]:
        with pytest.raises(RuntimeError, match=message):
            pipeline._engine.set_position(position)


def _as_dynamic(value):
    if isinstance(value, PerFrame):
        return ndd.batch(value.arrays(), layout="F" + "*" * (value.arrays()[0].ndim - 1))
    if isinstance(value, PerSample):
        return ndd.batch(value.arrays())
    return ndd.batch(value, layout=value.layout) if isinstance(value, Input) else value


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("case", [c for c in all_cases() if not c.random], ids=lambda c: c.name)
def test_each_operator_agrees_with_its_graph(case):
    """Constants are fed here, which takes other paths through the operators."""
    for seed, call in case.calls():
        if not isinstance(call.operator, str):
            pytest.skip("the case is no single operator")
        with agreement.naming(seed, call):
            results = functools.reduce(getattr, call.operator.split("."), ndd)(
                *map(_as_dynamic, call.inputs),
                batch_size=call.batch_size,
                **{name: _as_dynamic(value) for name, value in call.arguments.items()},
            )
            outputs = [
                Output([np.asarray(sample) for sample in batch], batch.layout or "")
                for batch in (results if isinstance(results, tuple) else [results])
            ]
            agreement.assert_outputs_agree(outputs, call.run(headrace, "cpu"), call.gpu_tolerance)


def test_a_batch_warns_if_its_first_sample_costs_the_others_their_fractions():
    with pytest.warns(UserWarning, match="fractions are lost"):
        assert ndd.batch([0, 22.5]).dtype == ndd.int32
