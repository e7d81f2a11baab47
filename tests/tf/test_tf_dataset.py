import gc
import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import headrace.plugin.tf as plugin
from headrace import fn, types
from headrace.plugin.tf import DALIDataset
from support.pipelines import make_pipeline
from support.tf import SIDE, as_lists, noise, own_batches, take, training, write_pictures

TYPES = (tf.float32, tf.int32)


def test_gives_the_pipelines_own_bytes(pictures):
    dataset = DALIDataset(training(pictures, seed=1))
    expected = own_batches(training(pictures, seed=1), 7)
    assert take(iter(dataset), 7) == expected
    assert [as_lists(batch) for batch in dataset.take(2).repeat(2)] == expected[:2] * 2
    assert dataset.cardinality() == tf.data.INFINITE_CARDINALITY


def test_gpu_batches_pass_through_the_host_on_request(pictures, gpu):
    with tf.device("/cpu:0"):
        with pytest.raises(tf.errors.InternalError, match="output 0 is on the GPU"):
            DALIDataset(training(pictures, gpu))
        dataset = DALIDataset(training(pictures, gpu, seed=1), fail_on_device_mismatch=False)
    assert take(iter(dataset), 3) == own_batches(training(pictures, gpu, seed=1), 3)


def test_in_functions():
    dataset = DALIDataset(noise(seed=1))
    expected = own_batches(noise(seed=1), 3)
    iterator, step = iter(dataset), tf.function(lambda iterator: next(iterator))
    assert [as_lists(step(iterator)) for _ in range(3)] == expected

    @tf.function
    def total():
        so_far = 0
        for (batch,) in dataset.take(3):
            so_far += tf.reduce_sum(tf.cast(batch, tf.int32))
        return so_far

    assert total() == np.sum(expected)


def test_in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        iterator = tf.compat.v1.data.make_initializable_iterator(DALIDataset(noise(seed=1)))
        batch = iterator.get_next()
        session.run(iterator.initializer)
        assert [as_lists(session.run(batch)) for _ in range(3)] == own_batches(noise(seed=1), 3)


def test_settings_replace_the_pipelines_own():
    dataset = DALIDataset(
        noise(seed=1), batch_size=5, num_threads=2, device_id=None, exec_separated=True
    )
    assert take(iter(dataset), 2) == own_batches(noise(seed=1, batch_size=5), 2)


def test_every_type():
    kinds = [types.UINT8, types.UINT16, types.UINT32, types.UINT64, types.INT8, types.INT16]
    kinds += [types.INT32, types.INT64, types.FLOAT16, types.FLOAT, types.FLOAT64, types.BOOL]
    kinds += [types.BFLOAT16]
    pipeline = make_pipeline(lambda: tuple(fn.cast(types.Constant([0, 1]), dtype=k) for k in kinds))
    batch = next(iter(DALIDataset(pipeline)))
    assert [tensor.dtype.name for tensor in batch] == [
        *("uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"),
        *("float16", "float32", "float64", "bool", "bfloat16"),
    ]
    assert as_lists(batch) == [[[0, 1], [0, 1]]] * len(kinds)


def shapes_of(dataset):
    return [spec.shape.as_list() for spec in dataset.element_spec]


def test_infers_types_and_shapes(pictures):
    dataset = DALIDataset(training(pictures))
    assert tuple(spec.dtype for spec in dataset.element_spec) == TYPES
    assert shapes_of(dataset) == [[None, SIDE, SIDE, 3], [None, 1]]
    assert shapes_of(DALIDataset(training(pictures), TYPES)) == [[None] * 4, [None] * 2]


def decoding(folder, batch_size, finish=lambda images: images):
    def graph():
        return finish(fn.decoders.image(fn.readers.file(file_root=folder)[0]))

    return make_pipeline(graph, batch_size)


def test_extents_that_vary_stay_open(pictures):
    assert shapes_of(DALIDataset(decoding(pictures, 1))) == [[None, None, 24, 3]]
    assert shapes_of(DALIDataset(decoding(pictures, 12, fn.pad))) == [[None] * 4]


@pytest.mark.parametrize(
    ("given", "image_shape", "label_shape"),
    [
        (((4, SIDE, SIDE, 3), (4,)), [4, SIDE, SIDE, 3], [4]),
        (((None, None, SIDE, 3), (None,)), [4, SIDE, SIDE, 3], [4]),
        ((None, tf.TensorShape([4, 1, 1])), [4, SIDE, SIDE, 3], [4, 1, 1]),
    ],
)
def test_axes_of_one_are_dropped_or_added(pictures, given, image_shape, label_shape):
    images, labels = next(iter(DALIDataset(training(pictures), TYPES, given)))
    assert (images.shape, labels.shape) == (image_shape, label_shape)


@pytest.mark.parametrize("shapes", [(3,), [None], ((3,),), tf.TensorShape([3])])
def test_one_output_needs_no_tuples(shapes):
    (batch,) = next(iter(DALIDataset(noise(batch_size=1), tf.uint8, shapes)))
    assert batch.shape == [3]


def test_old_names():
    with pytest.warns(DeprecationWarning, match="use output_"):
        assert shapes_of(DALIDataset(noise(), dtypes=[tf.uint8], shapes=[(2, 3)])) == [[2, 3]]


def test_sparse_outputs(pictures):
    (images,) = next(iter(DALIDataset(decoding(pictures, 3), sparse=[True])))
    (padded,) = decoding(pictures, 3, fn.pad).run()
    np.testing.assert_array_equal(tf.sparse.to_dense(images), padded.as_array())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"output_dtypes": tf.int32}, "output 0 is of type uint8, but int32 was asked for"),
        ({"output_shapes": (None, 4)}, r"has the shape \[2, 3\], but \[None, 4\] is expected"),
        ({"output_shapes": (3, 2)}, r"has the shape \[2, 3\], but \[3, 2\] is expected"),
    ],
)
def test_a_batch_that_is_not_as_declared(arguments, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        next(iter(DALIDataset(noise(), **arguments)))


def test_a_ragged_batch_is_no_tensor(pictures):
    with pytest.raises(tf.errors.InvalidArgumentError, match="Resize or pad the samples"):
        next(iter(DALIDataset(decoding(pictures, 2))))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"output_dtypes": [tf.uint8]}, TypeError, "a tuple of them"),
        ({"output_dtypes": TYPES}, ValueError, "the pipeline has 1 outputs"),
        ({"output_dtypes": tf.string}, TypeError, "no data of type"),
        ({"output_dtypes": tf.uint8, "dtypes": tf.uint8}, ValueError, "its old name"),
        ({"batch_size": 0}, ValueError, "at least 1"),
        ({"start_step": -1}, ValueError, "cannot be negative"),
        ({"input_datasets": {}}, TypeError, "input_datasets"),
    ],
)
def test_wrong_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        DALIDataset(noise(), **arguments)


def test_python_functions_are_refused():
    pipeline = make_pipeline(lambda: fn.python_function(function=lambda: np.zeros(1)))
    with pytest.raises(RuntimeError, match="calls a Python function"):
        plugin.serialize_pipeline(pipeline)


@pytest.mark.parametrize("name", ["é {{node x}} 100%s.jpg", os.fsdecode(b"\xff.jpg")])
def test_an_error_arrives_whole_and_costs_one_batch(tmp_path, name):
    folder = write_pictures(tmp_path, 2)
    Path(folder, "0", name).write_bytes(b"no picture")
    pipeline = decoding(folder, 1)
    pipeline.run()
    with pytest.raises(RuntimeError) as ours:
        pipeline.run()
    cause = os.fsencode(str(ours.value).partition("\n  at ")[0]).decode(errors="backslashreplace")

    iterator = iter(DALIDataset(decoding(folder, 1)))
    next(iterator)
    with pytest.raises(tf.errors.InvalidArgumentError) as theirs:
        next(iterator)
    assert cause in theirs.value.message
    assert take(iterator, 1) == own_batches(pipeline, 1)


def test_bad_samples_are_replaced_and_reported(tmp_path, capfd):
    folder = write_pictures(tmp_path)
    Path(folder, "0", "bad.jpg").write_bytes(b"no picture")
    dataset = DALIDataset(training(folder, seed=1, on_error="replace"))
    assert len(take(iter(dataset), 8)) == 8
    assert capfd.readouterr().err.count("headrace: bad sample") == 1


@pytest.mark.parametrize("dtypes", [None, TYPES])
def test_an_error_in_building_is_tensorflows(tmp_path, dtypes):
    with pytest.raises(tf.errors.OpError, match="nowhere"):
        next(iter(DALIDataset(training(str(tmp_path / "nowhere")), dtypes)))


def address_of(tensor):
    return np.frombuffer(memoryview(tensor), np.uint8).ctypes.data


def test_held_batches_outlast_their_pipeline():
    iterator = iter(DALIDataset(noise(seed=1)))
    held = [next(iterator) for _ in range(40)]
    del iterator
    gc.collect()
    assert [as_lists(batch) for batch in held] == own_batches(noise(seed=1), 40)


def test_host_batches_are_not_copied():
    """One batch as two outputs is one piece of memory, which no copy would leave it."""

    def graph():
        values = fn.random.uniform(shape=[1000])
        return values, values

    first, second = next(iter(DALIDataset(make_pipeline(graph))))
    assert address_of(first) == address_of(second)
