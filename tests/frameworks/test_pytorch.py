import gc

import numpy as np
import pytest
import torch

from headrace import fn, types
from headrace.plugin.pytorch import (
    DALIClassificationIterator,
    DALIGenericIterator,
    DALIRaggedIterator,
    LastBatchPolicy,
    feed_ndarray,
    to_torch_type,
)
from support.pipelines import make_pipeline, reader_pipeline, values, write_numbered_files

# About a tenth of a second, in which a pipeline can make hundreds of small batches.
BUSY_CYCLES = 200_000_000


@pytest.fixture
def torch_device(device, request):
    if device == "gpu":
        request.getfixturevalue("real_gpu")
    return device


def counting_pipeline(device, dtype=types.FLOAT):
    def graph():
        numbers = fn.external_source(lambda step: np.full((2, 4096), step, np.int32))
        return fn.cast(numbers, dtype=dtype, device=device)

    return make_pipeline(graph)


def test_classification_iterator(tmp_path):
    pipeline = reader_pipeline(write_numbered_files(tmp_path, 5), 3, pad_last_batch=True)
    iterator = DALIClassificationIterator(
        pipeline, reader_name="files", last_batch_policy=LastBatchPolicy.PARTIAL
    )
    assert (len(iterator), iterator.size, iterator._counter) == (2, 5, 3)
    for _ in range(2):
        batches = [batch for (batch,) in iterator]
        assert [batch["label"].tolist() for batch in batches] == [[[0], [1], [2]], [[3], [4]]]
        assert (batches[1]["data"].dtype, batches[1]["data"].shape) == (torch.uint8, (2, 1))


@pytest.mark.parametrize("dtype", to_torch_type, ids=lambda dtype: dtype.name)
def test_every_type_arrives(dtype, torch_device):
    iterator = DALIGenericIterator(counting_pipeline(torch_device, dtype), ["x"])
    next(iterator)
    tensor = next(iterator)[0]["x"]
    assert (tensor.dtype, tensor.is_cuda) == (to_torch_type[dtype], torch_device == "gpu")
    assert (tensor == 1).all()


def test_tensors_share_the_batch_and_outlive_everything(torch_device):
    iterator = DALIGenericIterator(counting_pipeline(torch_device), ["x"])
    address = iterator._first_outputs[0][0].data_ptr()
    held = [next(iterator)[0]["x"] for _ in range(12)]
    assert held[0].data_ptr() == address
    del iterator
    gc.collect()
    assert [tensor.unique().tolist() for tensor in held] == [[step] for step in range(12)]


def test_dropped_tensors_give_their_memory_back(torch_device):
    iterator = DALIGenericIterator(counting_pipeline(torch_device), ["x"])
    assert len({next(iterator)[0]["x"].data_ptr() for _ in range(200)}) < 50


@pytest.mark.parametrize(
    ("taken_on", "used_on"), [("default", "default"), ("side", "side"), ("side", "default")]
)
def test_memory_is_not_reused_while_a_stream_reads_it(real_gpu, taken_on, used_on):
    streams = {"default": torch.cuda.default_stream(), "side": torch.cuda.Stream()}
    iterator = DALIGenericIterator(counting_pipeline("gpu"), ["x"])
    copies = torch.empty((40, 2, 4096), device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(streams[used_on]):
        torch.cuda._sleep(BUSY_CYCLES)
    for copy in copies:
        with torch.cuda.stream(streams[taken_on]):
            tensor = next(iterator)[0]["x"]
        with torch.cuda.stream(streams[used_on]):
            copy.copy_(tensor)
        del tensor
    torch.cuda.synchronize()
    assert [copy.unique().tolist() for copy in copies] == [[step] for step in range(len(copies))]


def test_a_non_blocking_upload_of_a_host_output_is_safe(real_gpu):
    def graph():
        labels = fn.external_source(lambda step: np.full(2, step, np.int32))
        return labels.gpu(), fn.cast(labels, dtype=types.INT64)

    iterator = DALIClassificationIterator(make_pipeline(graph))
    copies = torch.empty((40, 2), dtype=torch.int64, device="cuda")
    torch.cuda._sleep(BUSY_CYCLES)
    for copy in copies:
        copy.copy_(next(iterator)[0]["label"], non_blocking=True)
    assert copies.tolist() == [[step, step] for step in range(len(copies))]


@pytest.mark.parametrize("output_device", ["cpu", "gpu"])
def test_gpu_input_is_read_after_its_stream_wrote_it(real_gpu, output_device):
    pipeline = make_pipeline(lambda: fn.external_source(name="in", device=output_device))
    pipeline.build()
    data = torch.zeros((2, 3), device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(BUSY_CYCLES)
        data.fill_(7)
        pipeline.feed_input("in", data)
    assert values(pipeline.run()[0]) == [7] * 6


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.bool, torch.int64])
def test_strided_host_tensors_as_input(dtype):
    data = torch.arange(6).reshape(3, 2).to(dtype).T
    iterator = DALIGenericIterator(make_pipeline(lambda: fn.external_source([data])), ["x"])
    ((batch,),) = iterator
    assert batch["x"].dtype == dtype
    assert torch.equal(batch["x"], data)


def test_feed_ndarray(torch_device):
    pipeline = counting_pipeline(torch_device)
    pipeline.run()
    (batch,) = pipeline.run()
    on_gpu = torch_device == "gpu"
    stream = torch.cuda.current_stream() if on_gpu else None
    target = torch.zeros((2, 4096), device="cuda" if on_gpu else "cpu")
    assert feed_ndarray(batch.as_tensor(), target, stream) is target
    assert (target == 1).all()
    with pytest.raises(ValueError, match="cannot copy"):
        feed_ndarray(batch, target.int())


def test_wrong_outputs():
    with pytest.raises(ValueError, match="2 names for 1 outputs"):
        DALIClassificationIterator(counting_pipeline("cpu"))
    with pytest.raises(ValueError, match="must differ"):
        DALIGenericIterator(counting_pipeline("cpu"), ["x", "x"])
    ragged = make_pipeline(lambda: fn.external_source(lambda: [np.zeros(1), np.zeros(2)]))
    with pytest.raises(RuntimeError, match="same shape"):
        DALIGenericIterator(ragged, ["x"])


def test_ragged_iterator(torch_device):
    def graph():
        rows = fn.external_source(
            lambda: [np.int32([1, 2]), np.int32([]), np.int32([3])], device=torch_device
        )
        return rows, rows, fn.external_source(lambda: np.arange(3))

    iterator = DALIRaggedIterator(
        make_pipeline(graph, 3),
        ["list", "coo", "dense"],
        size=5,
        output_types=["sparse_list", DALIRaggedIterator.SPARSE_COO_TAG, "dense"],
        last_batch_policy=LastBatchPolicy.PARTIAL,
    )
    (whole,), (cut,) = iterator
    assert [row.tolist() for row in whole["list"]] == [[1, 2], [], [3]]
    assert whole["coo"].to_dense().tolist() == [[1, 2], [0, 0], [3, 0]]
    assert whole["coo"].device == whole["list"][0].device
    assert (len(cut["list"]), cut["dense"].tolist()) == (2, [0, 1])
    assert cut["coo"].to_dense().tolist() == [[1, 2], [0, 0]]
    with pytest.raises(ValueError, match="output_types"):
        DALIRaggedIterator(make_pipeline(graph, 3), ["a", "b", "c"], output_types=["dense"])
