"""The hand-over of GPU batches, which needs a real GPU and a CUDA build of TensorFlow.

The tests use only kernels that need none of CUDA's libraries. With -s they print what they saw.
"""

import os
import random
import time
import zlib

import numpy as np
import pytest
import tensorflow as tf

from headrace import fn
from headrace.plugin.tf import DALIDataset, DALIIterator, _delivery
from headrace.plugin.tf.experimental import DALIDatasetWithInputs
from support.pipelines import make_pipeline
from support.tf import as_lists, own_batches, take, training

GPU = "/device:GPU:0"
PATHS = pytest.mark.parametrize("on_device", [True, False], ids=["device", "host"])

STEPS = 150
STEPS_BETWEEN_CHECKS = 25  # reading a result waits for the GPU, which would hide a race
SAMPLE_ELEMENTS = 1 << 16
BALLAST_ELEMENTS = 1 << 28
LOAD_PASSES = 20
MOST_HELD = 6


@pytest.fixture(autouse=True)
def tensorflow_gpu(real_gpu):
    if not tf.config.list_logical_devices("GPU"):
        required = tf.test.is_built_with_cuda() and os.environ.get("HEADRACE_REQUIRE_GPU") == "1"
        (pytest.fail if required else pytest.skip)(f"TensorFlow {tf.__version__} finds no GPU")


def numbers():
    return make_pipeline(lambda: fn.random.uniform(shape=[SAMPLE_ELEMENTS]).gpu(), 8, seed=1)


def checksum(array):
    return zlib.crc32(np.ascontiguousarray(array))


@pytest.fixture(scope="module")
def expected():
    """Of each batch as the consumer's kernel leaves it."""
    pipeline = numbers()
    return [checksum(-pipeline.run()[0].as_cpu().as_array()) for _ in range(STEPS)]


def read_late(batch, ballast):
    """Queues a kernel that reads the batch behind several milliseconds of other work."""
    for _ in range(LOAD_PASSES):
        ballast = tf.negative(ballast)
    return tf.negative(batch)


def wrong_steps(next_batch, expected):
    """Drops most batches while their reading is still queued, and holds the others for a while."""
    chooser = random.Random(0)
    ballast = tf.negative(np.zeros(BALLAST_ELEMENTS, np.float32))
    held, results, wrong, devices = [], [], [], set()
    started = time.perf_counter()
    for step in range(STEPS):
        held.append((step, next_batch()))
        devices.add(held[-1][1].backing_device)
        is_last = step == STEPS - 1
        while held and (is_last or len(held) > MOST_HELD or chooser.random() < 0.5):
            number, batch = held.pop(chooser.randrange(len(held)))
            results.append((number, read_late(batch, ballast)))
            del batch
        if is_last or step % STEPS_BETWEEN_CHECKS == 0:
            wrong += [number for number, read in results if checksum(read) != expected[number]]
            results.clear()
    seconds = time.perf_counter() - started
    print(f"\nTensorFlow {tf.__version__}: {STEPS} batches on {devices} in {seconds:.1f} s")
    print(f"{len(wrong)} wrong checksums, first at the steps {sorted(wrong)[:20]}")
    return wrong


def from_iterator(on_device):
    iterator = iter(DALIDataset(numbers(), on_device=on_device))
    return lambda: next(iterator)[0]


def from_prefetch(on_device):
    iterator = iter(DALIDataset(numbers(), on_device=on_device).prefetch(2))
    return lambda: next(iterator)[0]


def from_function(on_device):
    return tf.function(from_iterator(on_device))


def from_op(on_device):
    pipeline = numbers()
    return lambda: DALIIterator()(pipeline, on_device=on_device)[0]


def from_op_in_function(on_device):
    return tf.function(from_op(on_device))


@PATHS
@pytest.mark.parametrize(
    "begin", [from_iterator, from_prefetch, from_function, from_op, from_op_in_function]
)
def test_no_batch_is_spoilt_under_load(expected, begin, on_device):
    with tf.device(GPU):
        assert wrong_steps(begin(on_device), expected) == []


def test_that_load_spoils_batches_without_the_fence(expected, monkeypatch):
    """Shows that the test above can fail."""
    deliver = _delivery.ops.headrace_deliver
    monkeypatch.setattr(
        _delivery.ops,
        "headrace_deliver",
        lambda ticket, _, tensors: deliver(ticket, ticket, tensors),
    )
    with tf.device(GPU):
        ways = (from_op, from_op_in_function, from_iterator)
        assert any([wrong_steps(begin(on_device=True), expected) for begin in ways])  # noqa: C419


@PATHS
def test_images_and_labels(pictures, on_device):
    dataset = DALIDataset(training(pictures, "gpu", seed=1), on_device=on_device)
    batches = own_batches(training(pictures, "gpu", seed=1), 3)
    assert take(iter(dataset), 3) == batches
    with tf.device(GPU):
        placed = DALIDataset(training(pictures, "gpu", seed=1), on_device=on_device)
    for each in (dataset, placed):
        assert [as_lists(batch) for batch in each.take(3)] == batches
    assert next(iter(dataset))[0].backing_device.endswith("GPU:0" if on_device else "CPU:0")


@PATHS
def test_in_a_session(pictures, on_device):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        with tf.device(GPU):
            dataset = DALIDataset(training(pictures, "gpu", seed=1), on_device=on_device)
            iterator = tf.compat.v1.data.make_initializable_iterator(dataset)
            batch = iterator.get_next()
        session.run(iterator.initializer)
        batches = [as_lists(session.run(batch)) for _ in range(3)]
    assert batches == own_batches(training(pictures, "gpu", seed=1), 3)


@PATHS
def test_resumes(pictures, tmp_path, on_device):
    with tf.device(GPU):
        datasets = [DALIDataset(training(pictures, "gpu"), on_device=on_device) for _ in range(2)]
        first, second = map(iter, datasets)
    take(first, 3)
    saved = tf.train.Checkpoint(data=first).save(tmp_path / "saved")
    tf.train.Checkpoint(data=second).restore(saved).assert_consumed()
    assert take(second, 4) == take(first, 4)


@PATHS
def test_inputs_that_end(on_device):
    pipeline = make_pipeline(lambda: fn.external_source(name="x").gpu())
    numbers = tf.data.Dataset.range(5).apply(tf.data.experimental.copy_to_device(GPU))
    with tf.device(GPU):
        dataset = DALIDatasetWithInputs(
            pipeline, input_datasets={"x": numbers}, on_device=on_device
        )
    assert [as_lists(batch) for batch in dataset] == [[[0, 1]], [[2, 3]]]


@PATHS
def test_a_dataset_on_each_replicas_device(pictures, on_device):
    def load(context):
        with tf.device(f"/gpu:{context.input_pipeline_id}"):
            return DALIDataset(training(pictures, "gpu", seed=1), on_device=on_device)

    strategy = tf.distribute.MirroredStrategy([GPU])
    options = tf.distribute.InputOptions(
        experimental_place_dataset_on_device=True,
        experimental_fetch_to_device=False,
        experimental_replication_mode=tf.distribute.InputReplicationMode.PER_REPLICA,
    )
    iterator = iter(strategy.distribute_datasets_from_function(load, options))
    step = tf.function(lambda iterator: next(iterator))
    batches = [as_lists(step(iterator)) for _ in range(3)]
    assert batches == own_batches(training(pictures, "gpu", seed=1), 3)


def test_a_strategy_distributes_a_dataset_that_names_no_device(pictures):
    dataset = DALIDataset(training(pictures, "gpu", seed=1))
    distributed = tf.distribute.MirroredStrategy([GPU]).experimental_distribute_dataset(dataset)
    assert take(iter(distributed), 3) == own_batches(training(pictures, "gpu", seed=1), 3)
