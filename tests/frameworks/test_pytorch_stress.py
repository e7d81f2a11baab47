"""A slow consumer on a stream of its own finds every batch as it was made."""

import contextlib

import pytest
import torch

from headrace.plugin.pytorch import DALIGenericIterator
from support.stress import counting_pipeline, hold_and_drop

SLOW_CYCLES = 4_000_000  # about two milliseconds


def count_wrong(batch, number):
    if batch.is_cuda:
        torch.cuda._sleep(SLOW_CYCLES)
    expected = torch.arange(batch.shape[1], dtype=batch.dtype, device=batch.device) + number
    return (batch != expected).sum()


def stress(take, stream):
    def read_slowly(batch, number):
        with torch.cuda.stream(stream) if stream else contextlib.nullcontext():
            return count_wrong(batch, number)

    wrong = hold_and_drop(take, read_slowly)
    if stream:
        stream.synchronize()
    assert int(torch.stack(wrong).sum()) == 0


def test_on_the_host():
    iterator = DALIGenericIterator(counting_pipeline("cpu"), ["x"])
    stress(lambda: next(iterator)[0]["x"], None)


@pytest.mark.parametrize("declared_by", ["current stream", "run"])
def test_on_a_stream_of_its_own(real_gpu, declared_by):
    pipeline, stream = counting_pipeline(real_gpu), torch.cuda.Stream()
    if declared_by == "run":
        stress(lambda: torch.from_dlpack(pipeline.run(stream)[0].as_tensor()), stream)
        return
    iterator = DALIGenericIterator(pipeline, ["x"])

    def take():
        with torch.cuda.stream(stream):
            return next(iterator)[0]["x"]

    stress(take, stream)
