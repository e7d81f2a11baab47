"""plugin.paddle."""

import numpy as np
import pytest

from headrace import fn, types
from support.pipelines import make_pipeline, reader_pipeline, write_numbered_files

paddle = pytest.importorskip("paddle")

from headrace.plugin.paddle import (  # noqa: E402
    DALIClassificationIterator,
    DALIGenericIterator,
    LastBatchPolicy,
    feed_ndarray,
)

RAGGED = [np.arange(np.prod(s), dtype=np.float32).reshape(s) for s in [(2, 3, 2), (1, 2, 2)]]


def test_one_seed_gives_the_pipelines_own_bytes():
    def graph():
        return fn.random.normal(shape=(3, 5)), fn.random.coin_flip(dtype=types.INT64)

    plain = make_pipeline(graph, seed=3)
    iterator = DALIClassificationIterator(make_pipeline(graph, seed=3))
    held = [next(iterator)[0] for _ in range(12)]
    del iterator
    for element in held:
        for name, batch in zip(("data", "label"), plain.run()):
            assert paddle.to_tensor(element[name]).numpy().tobytes() == batch.as_array().tobytes()


def test_a_model_learns():
    def graph():
        x = fn.random.normal(shape=[2])
        return x, x[:1] - 2 * x[1:]

    model = paddle.nn.Linear(2, 1)
    optimizer = paddle.optimizer.SGD(0.2, parameters=model.parameters())
    for (batch,) in DALIClassificationIterator(make_pipeline(graph, 16, seed=1), size=16 * 40):
        x, y = paddle.to_tensor(batch["data"]), paddle.to_tensor(batch["label"])
        paddle.nn.functional.mse_loss(model(x), y).backward()
        optimizer.step()
        optimizer.clear_grad()
    assert model.weight.numpy().ravel() == pytest.approx([1, -2], abs=0.01)


@pytest.mark.parametrize("levels", [0, 1])
def test_partial_batches_may_be_empty(tmp_path, levels):
    files = write_numbered_files(tmp_path, 5)
    shards = [reader_pipeline(files, 2, shard_id=n, num_shards=2) for n in range(2)]
    iterator = DALIGenericIterator(
        shards,
        [("bytes", levels), "labels"],
        reader_name="files",
        last_batch_policy=LastBatchPolicy.PARTIAL,
    )
    steps = [[np.array(each["bytes"]).ravel().tolist() for each in step] for step in iterator]
    assert steps == [[[0, 1], [2, 3]], [[], [4]]]


def test_ragged_samples_become_sequences():
    def take(levels):
        pipeline = make_pipeline(lambda: fn.copy(fn.external_source(lambda: RAGGED)))
        return next(DALIGenericIterator(pipeline, [("x", levels)]))[0]["x"]

    tensor = take(2)
    assert tensor.lod() == [[0, 2, 3], [0, 3, 6, 8]]
    assert np.array_equal(np.array(tensor), np.concatenate([x.reshape(-1, 2) for x in RAGGED]))
    with pytest.raises(RuntimeError, match="only in their first 1 axes"):
        take(1)
    with pytest.raises(RuntimeError, match="do not have the same shape"):
        take(0)


def test_an_error_arrives_whole():
    def graph():
        return fn.decoders.image(fn.external_source(lambda: np.zeros((2, 9), np.uint8)))

    with pytest.raises(RuntimeError) as plain:
        make_pipeline(graph).run()
    with pytest.raises(RuntimeError, match=r"decoders\.image") as raised:
        DALIGenericIterator(make_pipeline(graph), ["x"])
    assert str(raised.value) == str(plain.value)


def test_a_type_that_paddle_lacks_is_named():
    with pytest.raises(TypeError, match="UINT32"):
        DALIGenericIterator(make_pipeline(lambda: fn.ones(shape=[1], dtype=types.UINT32)), ["x"])


def test_feed_ndarray():
    (batch,) = make_pipeline(lambda: types.Constant(np.float32([1, 2]))).run()
    tensor = paddle.zeros([2, 2])
    feed_ndarray(batch, tensor.data_ptr())
    assert tensor.tolist() == [[1, 2]] * 2
