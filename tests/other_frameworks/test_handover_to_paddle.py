"""PaddlePaddle gets the bytes that C gets, and the loader's batches."""

import numpy as np
import pytest

from support import handover

paddle = pytest.importorskip("paddle")

from headrace.plugin.paddle import DALIClassificationIterator  # noqa: E402


def test_one_seed_gives_the_bytes_of_c(tmp_path):
    def iterate(pipeline):
        return (batch.values() for (batch,) in DALIClassificationIterator(pipeline))

    handover.check_bytes_equal_those_of_c(tmp_path, "cpu", iterate, np.array)


def test_the_loader():
    handover.check_loader("paddle", paddle.Tensor)


def test_paddle_may_be_imported_first():
    handover.check_imported_first("paddle")
