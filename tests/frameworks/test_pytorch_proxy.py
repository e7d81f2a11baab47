import collections
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from headrace import fn
from headrace.plugin.pytorch.experimental import proxy
from support.pipelines import make_pipeline

Pair = collections.namedtuple("Pair", ["sum", "difference"])


def doubling():
    return make_pipeline(lambda: fn.external_source(name="numbers") * 2)


def sum_and_difference():
    first, second = fn.external_source(name="a"), fn.external_source(name="b")
    return first + second, first - second


class Numbers:
    """Transforms each number twice. 4 is too long for its batch."""

    def __init__(self, transform, ragged=False):
        self.transform, self.ragged = transform, ragged

    def __len__(self):
        return 7

    def __getitem__(self, index):
        number = np.int32([index] * (2 if self.ragged and index == 4 else 1))
        return {"views": [self.transform(number), self.transform(-number)], "label": index}


@pytest.mark.parametrize("workers", [0, 2])
def test_loader(workers):
    with proxy.DALIServer(doubling()) as server:
        loader = proxy.DataLoader(server, Numbers(server.proxy), batch_size=2, num_workers=workers)
        next(iter(loader))  # what an abandoned epoch leaves behind must not reach the next
        batches = list(loader)
    assert [batch["label"].tolist() for batch in batches] == [[0, 1], [2, 3], [4, 5], [6]]
    for batch in batches:
        expected = 2 * batch["label"][:, None].int()
        assert torch.equal(batch["views"][0], expected)
        assert torch.equal(batch["views"][1], -expected)


def test_a_bad_batch_raises_in_its_turn():
    server = proxy.DALIServer(doubling())
    batches = iter(proxy.DataLoader(server, Numbers(server.proxy, ragged=True), batch_size=2))
    assert [next(batches)["label"].tolist() for _ in range(2)] == [[0, 1], [2, 3]]
    with pytest.raises(RuntimeError, match="same shape"):
        next(batches)
    assert next(batches)["views"][0].tolist() == [[12]]


def test_several_inputs_and_outputs_by_hand():
    server = proxy.DALIServer(make_pipeline(sum_and_difference))
    in_worker = pickle.loads(pickle.dumps(server.proxy))
    samples = [Pair(*in_worker(a=np.int32(number), b=np.int32(1))) for number in (5, 7)]
    collated = pickle.loads(pickle.dumps(default_collate(samples)))
    pair = server.produce_data(SimpleNamespace(pair=collated)).pair
    assert (pair.sum.tolist(), pair.difference.tolist()) == ([6, 8], [4, 6])
    with pytest.raises(ValueError, match=r"takes \(\*, a, b\)"):
        server.proxy(1, 2)


def test_inputs_never_get_out_of_step():
    server = proxy.DALIServer(make_pipeline(sum_and_difference))
    with pytest.raises(TypeError):
        server.produce_data(default_collate([server.proxy(a=np.int32(1), b="text")]))
    with pytest.raises(RuntimeError, match="only some inputs"):
        server.produce_data(default_collate([server.proxy(a=np.int32(2), b=np.int32(2))]))


def test_a_pipeline_without_inputs():
    with pytest.raises(RuntimeError, match="external_source"):
        proxy.DALIServer(make_pipeline(fn.random.uniform))
