import pytest
import tensorflow as tf

import headrace.plugin.tf as plugin
from headrace import fn
from headrace.plugin.tf import _delivery, _outputs, _source, _step
from support.pipelines import make_pipeline
from support.tf import SIDE, as_lists, noise, own_batches, training

op = plugin.DALIIterator()


def test_eager_calls_carry_on_with_their_own_pipeline():
    first, second = noise(seed=1), noise(seed=1)
    expected = own_batches(noise(seed=1), 3)
    assert [as_lists(op(first)) for _ in range(3)] == expected
    assert as_lists(op(second)) == expected[0]


def test_in_a_function():
    pipeline = noise(seed=1)
    step = tf.function(lambda: op(pipeline, dtypes=[tf.uint8], shapes=[(2, 3)]))
    assert [as_lists(step()) for _ in range(3)] == own_batches(noise(seed=1), 3)


def test_in_a_session(pictures, device):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        images, labels = op(
            serialized_pipeline=training(pictures, device, seed=1, batch_size=1).serialize(),
            shapes=[(3, SIDE, SIDE, 3), ()],
            dtypes=[tf.float32, tf.int32],
            device_id=0,
            prefetch_queue_depth={"cpu_size": 2, "gpu_size": 1},
        )
        assert images.shape == [3, SIDE, SIDE, 3]
        batches = [as_lists(session.run([images, labels])) for _ in range(3)]
    assert batches == own_batches(training(pictures, device, seed=1, batch_size=3), 3)


@pytest.fixture
def ragged(tmp_path):
    """Gives matrices of 1, 0 and 2 rows, and their numbers."""
    for name, contents in {"a": b"\1\2", "b": b"\0", "c": b"\3\4\5\6"}.items():
        (tmp_path / name).write_bytes(contents)

    def graph():
        data, number = fn.readers.file(file_root=str(tmp_path), files=["a", "b", "c"])
        even = data.shape()[0] // 2 * 2
        return fn.reshape(data[:even], shape=fn.stack(fn.cast_like(even // 2, number), 2)), number

    return make_pipeline(graph, batch_size=3)


def test_sparse_outputs(ragged):
    matrices, numbers = op(ragged, sparse=[True], shapes=[3, (3,)], dtypes=[tf.uint8, tf.int32])
    dense = tf.sparse.to_dense(matrices).numpy().tolist()
    assert dense == [[[1, 2], [0, 0]], [[0, 0], [0, 0]], [[3, 4], [5, 6]]]
    assert numbers.numpy().tolist() == [0, 1, 2]


def test_the_raw_op_leaves_sparse_outputs_in_parts(ragged):
    parts = plugin.DALIRawIterator()(
        serialized_pipeline=ragged.serialize(),
        shapes=[(), (), (), (3,)],
        dtypes=[tf.int64, tf.uint8, tf.int64, tf.int32],
        sparse=[True],
        batch_size=3,
    )
    indices = [[0, 0, 0], [0, 0, 1], [2, 0, 0], [2, 0, 1], [2, 1, 0], [2, 1, 1]]
    assert as_lists(parts) == [indices, [1, 2, 3, 4, 5, 6], [3, 2, 2], [0, 1, 2]]


def test_damaged_bytes_are_refused():
    with pytest.raises(RuntimeError, match="damaged"):
        op(serialized_pipeline=noise().serialize()[:-1])


def test_a_ticket_delivers_its_batch_once(pictures, gpu):
    """The CPU kernels of the ops that hand GPU batches over, which any TensorFlow can run."""
    source = _source.Source(training(pictures, gpu, seed=1).serialize(), None, None, None, None)
    step = _step.Step(source, _outputs.settle_outputs(source, (), (), ())).giving_tickets()
    tickets = [step()[1][0] for _ in range(3)]
    with tf.device("/cpu:0"):
        batches = [as_lists(_delivery.deliver(each, step.tensor_specs)) for each in tickets[::-1]]
        assert batches[::-1] == own_batches(training(pictures, gpu, seed=1), 3)
        with pytest.raises(tf.errors.NotFoundError, match="delivered once"):
            _delivery.deliver(tickets[0], step.tensor_specs)
