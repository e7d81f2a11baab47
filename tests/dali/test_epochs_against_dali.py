"""The batches and lengths of successive epochs, compared with those of DALI's iterators."""

import itertools

import nvidia.dali as dali
import pytest
from nvidia.dali.plugin import base_iterator as dali_iterator

import headrace
from headrace.plugin.base_iterator import LastBatchPolicy
from support.pipelines import ListIterator, reader_pipeline, values, write_numbered_files

EPOCHS = 7
SIZES = [(10, 4, 1), (8, 4, 1), (10, 2, 3), (11, 3, 2), (17, 3, 4), (7, 5, 3), (2, 4, 1)]


class DaliListIterator(dali_iterator._DaliBaseIterator):
    """ListIterator on DALI's own counting, which its plug-ins reach through these methods."""

    def __next__(self):
        self._ever_consumed = True
        batches = [values(outputs[-1]) for outputs in self._get_outputs()]
        self._schedule_runs()
        self._advance_and_check_drop_last()
        if self._reader_name and self._last_batch_policy.name == "PARTIAL":
            _, counts = self._remove_padded()
            return [batch[: max(count, 0)] for batch, count in zip(batches, counts)]
        return batches


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_numbered_files(tmp_path_factory.mktemp("files"), max(SIZES)[0])


def epochs(library, files, batch_size, shards, reader, policy, **settings):
    pipelines = [
        reader_pipeline(files, batch_size, library, num_shards=shards, shard_id=shard, **reader)
        for shard in sorted({0, shards - 1})
    ]
    if library is dali:
        kind, policy = DaliListIterator, dali_iterator.LastBatchPolicy[policy]
    else:
        kind, policy = ListIterator, LastBatchPolicy[policy]
    iterator = kind(pipelines, last_batch_policy=policy, **settings)
    return [(list(iter(iterator)), len(iterator), iterator.size) for _ in range(EPOCHS)]


@pytest.mark.parametrize(("count", "batch_size", "shards"), SIZES)
@pytest.mark.parametrize("policy", ["FILL", "PARTIAL", "DROP"])
def test_with_a_reader_name(files, count, batch_size, shards, policy):
    if policy == "DROP" and count // shards < batch_size:
        pytest.skip("such an epoch has no batch")
    for padded, sticks, auto_reset in itertools.product([False, True], repeat=3):
        reader = {"pad_last_batch": padded, "stick_to_shard": sticks}
        case = (files[:count], batch_size, shards, reader, policy)
        settings = {"reader_name": "files", "auto_reset": auto_reset}
        assert epochs(headrace, *case, **settings) == epochs(dali, *case, **settings), reader


@pytest.mark.filterwarnings("ignore:Please set `reader_name`")
@pytest.mark.parametrize(("count", "batch_size", "shards"), SIZES[:5])
@pytest.mark.parametrize("policy", ["FILL", "DROP"])
def test_with_a_size(files, count, batch_size, shards, policy):
    for padded in [False, True]:
        case = (files[:count], batch_size, shards, {"pad_last_batch": padded}, policy)
        settings = {"size": count, "last_batch_padded": padded}
        assert epochs(headrace, *case, **settings) == epochs(dali, *case, **settings), padded
