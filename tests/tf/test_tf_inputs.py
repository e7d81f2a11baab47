from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from headrace import fn
from headrace.plugin.tf import DALIDataset
from headrace.plugin.tf.experimental import DALIDatasetWithInputs, Input
from support.pipelines import make_pipeline
from support.tf import as_lists, take

Dataset = tf.data.Dataset


def passing_on(**arguments):
    return make_pipeline(lambda: fn.external_source(**{"name": "x", **arguments}))


def values(dataset):
    return [as_lists(batch)[0] for batch in dataset]


def test_samples_and_batches_until_one_input_ends():
    pipeline = make_pipeline(lambda: fn.external_source(name="x") + fn.external_source(name="y"))
    inputs = {"x": Dataset.range(7), "y": Input(Dataset.range(10, 99, 10).batch(2), batch=True)}
    dataset = DALIDatasetWithInputs(pipeline, input_datasets=inputs)
    assert dataset.element_spec == (tf.TensorSpec([None], tf.int64),)
    assert values(dataset) == values(dataset) == [[10, 21], [32, 43], [54, 65]]


def test_a_short_last_batch_passes_through():
    inputs = {"x": Input(Dataset.range(3).batch(2), batch=True)}
    assert values(DALIDatasetWithInputs(passing_on(), input_datasets=inputs)) == [[0, 1], [2]]


def test_samples_of_many_shapes_with_a_layout():
    images = Dataset.range(1, 5).map(lambda n: tf.fill([n, n + 1, 1], tf.cast(n, tf.uint8)))
    pipeline = make_pipeline(lambda: fn.resize(fn.external_source(name="x"), size=(1, 1)))
    dataset = DALIDatasetWithInputs(pipeline, input_datasets={"x": Input(images, layout="HWC")})
    assert np.ravel(values(dataset)).tolist() == [1, 2, 3, 4]


def test_strings_are_bytes(pictures):
    files = sorted(map(str, Path(pictures).glob("*/*")))[:2]
    pipeline = make_pipeline(lambda: fn.peek_image_shape(fn.external_source(name="x")))
    inputs = {"x": Dataset.from_tensor_slices(files).map(tf.io.read_file)}
    shapes = values(DALIDatasetWithInputs(pipeline, input_datasets=inputs))
    assert shapes == [[[20, 24, 3], [30, 24, 3]]]


def counting():
    yield from np.arange(6).reshape(3, 2)


@pytest.mark.parametrize(
    "arguments",
    [
        {"source": counting},
        {"source": counting, "cycle": True},
        {"source": list(np.arange(6)), "batch": False},
        {"source": lambda info: np.int64(info.idx_in_epoch), "batch": False},
    ],
)
def test_python_sources(arguments):
    dataset = DALIDatasetWithInputs(passing_on(**arguments)).take(3)
    assert values(dataset) == values(dataset) == [[0, 1], [2, 3], [4, 5]]


def test_inference_takes_nothing_from_a_source_that_runs_once():
    assert values(DALIDatasetWithInputs(passing_on(source=counting()))) == [[0, 1], [2, 3], [4, 5]]


def test_a_faulty_input_leaves_the_others_in_step():
    pipeline = make_pipeline(lambda: tuple(fn.external_source(name=name) for name in "xy"))
    sizes = Dataset.from_tensor_slices([2, 3, 2])
    inputs = {"x": Dataset.range(6), "y": Input(sizes.map(tf.range), batch=True)}
    iterator = iter(DALIDatasetWithInputs(pipeline, (tf.int64, tf.int32), input_datasets=inputs))
    next(iterator)
    with pytest.raises(tf.errors.InvalidArgumentError, match="got 3 samples"):
        next(iterator)
    assert take(iterator, 1) == [[[4, 5], [0, 1]]]


def test_resumes_with_its_inputs(tmp_path):
    def begin():
        pipeline = make_pipeline(lambda: (fn.external_source(name="x"), fn.random.uniform()))
        return iter(DALIDatasetWithInputs(pipeline, input_datasets={"x": Dataset.range(99)}))

    first, second = begin(), begin()
    take(first, 2)
    tf.train.Checkpoint(data=second).restore(tf.train.Checkpoint(data=first).save(tmp_path / "c"))
    assert take(second, 6) == take(first, 6)


@pytest.mark.parametrize(
    ("source", "inputs", "error", "message"),
    [
        ({}, {}, ValueError, r"\['x'\] need a name"),
        ({}, {"z": Dataset.range(2)}, ValueError, r"names \['z'\]"),
        ({}, {"x": [1, 2]}, TypeError, "must be a tf.data.Dataset"),
        ({}, [Dataset.range(2)], TypeError, "must map names"),
        ({}, {"x": Dataset.from_tensors((1, 2))}, TypeError, "one dense tensor"),
        ({"layout": "W"}, {"x": Input(Dataset.range(2), layout="H")}, ValueError, "layout"),
        ({"source": counting}, {"x": Dataset.range(2)}, ValueError, "no source of their own"),
        ({"source": counting, "cycle": "raise"}, {}, NotImplementedError, "cycle='raise'"),
        ({"source": counting, "name": None, "num_outputs": 2}, {}, ValueError, "num_outputs"),
    ],
)
def test_wrong_inputs(source, inputs, error, message):
    with pytest.raises(error, match=message):
        DALIDatasetWithInputs(passing_on(**source), input_datasets=inputs)


def test_the_plain_dataset_takes_no_source():
    with pytest.raises(ValueError, match="DALIDatasetWithInputs"):
        DALIDataset(passing_on(source=counting))
