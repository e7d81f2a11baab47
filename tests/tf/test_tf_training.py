import math
from pathlib import Path

import pytest
import tensorflow as tf

from headrace.plugin.tf import DALIDataset
from support.tf import (
    CLASSES,
    SIDE,
    as_lists,
    noise,
    own_batches,
    run_python,
    take,
    training,
    write_pictures,
)

UNTRAINED_LOSS = math.log(CLASSES)


def test_trains_saves_and_resumes_in_a_new_process(pictures, tmp_path):
    program = Path(__file__).with_name("train_and_resume.py")
    unbroken, resumed = (run_python(program, pictures, tmp_path) for _ in range(2))
    assert resumed == unbroken
    digests, losses = zip(*(line.split() for line in resumed.splitlines()))
    assert len(set(digests)) == 4
    assert float(losses[-1]) < UNTRAINED_LOSS / 2


def test_each_dataset_draws_a_seed_of_its_own():
    pipeline = noise()
    assert take(iter(DALIDataset(pipeline)), 2) != take(iter(DALIDataset(pipeline)), 2)


def hand_over(giver, taker, folder):
    tf.train.Checkpoint(data=taker).restore(tf.train.Checkpoint(data=giver).save(folder / "saved"))


@pytest.mark.parametrize("ahead", [0, 3])
@pytest.mark.parametrize("taken", [0, 4])
def test_resumes_whatever_was_read_ahead(pictures, tmp_path, ahead, taken):
    datasets = [DALIDataset(training(pictures)) for _ in range(2)]
    first, second = (iter(each.prefetch(ahead) if ahead else each) for each in datasets)
    take(first, taken)
    take(second, 2)
    hand_over(first, second, tmp_path)
    assert take(second, 6) == take(first, 6)


def test_a_checkpoint_of_other_data_is_refused(pictures, tmp_path):
    first = iter(DALIDataset(training(pictures)))
    second = iter(DALIDataset(training(write_pictures(tmp_path, 6))))
    next(first)
    hand_over(first, second, tmp_path)
    for _ in range(2):
        with pytest.raises(tf.errors.InvalidArgumentError, match="checkpoint"):
            next(second)


def test_starts_at_a_step_or_at_the_pipelines_checkpoint():
    pipeline = noise(seed=1)
    own_batches(pipeline, 3)
    restored = noise(checkpoint=pipeline.checkpoint())
    expected = own_batches(pipeline, 2)
    assert take(iter(DALIDataset(noise(seed=1), start_step=tf.Variable(3))), 2) == expected
    assert take(iter(DALIDataset(restored)), 2) == expected


def classifier(**options):
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [layers.Flatten(), layers.Dense(CLASSES, kernel_initializer="zeros")]
    )
    loss = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(tf.keras.optimizers.SGD(0.002), loss, **options)
    return model


def final_loss(model, dataset):
    return model.fit(dataset, epochs=2, steps_per_epoch=6, verbose=0).history["loss"][-1]


@pytest.mark.parametrize("options", [{}, {"jit_compile": True, "steps_per_execution": 2}])
def test_keras_fit(pictures, options):
    dataset = DALIDataset(training(pictures, seed=1))
    assert final_loss(classifier(**options), dataset) < UNTRAINED_LOSS / 2


def mirrored():
    return tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])


@pytest.mark.parametrize("from_function", [False, True])
def test_keras_fit_under_mirrored_strategy(pictures, from_function):
    def load(_context=None):
        shapes = ((4, SIDE, SIDE, 3), (4,))
        return DALIDataset(training(pictures, seed=1), (tf.float32, tf.int32), shapes)

    strategy = mirrored()
    with strategy.scope():
        model = classifier()
    dataset = strategy.distribute_datasets_from_function(load) if from_function else load()
    assert final_loss(model, dataset) < UNTRAINED_LOSS / 2


def test_a_pipeline_for_each_replica():
    strategy = mirrored()
    options = tf.distribute.InputOptions(
        experimental_place_dataset_on_device=True,
        experimental_fetch_to_device=False,
        experimental_replication_mode=tf.distribute.InputReplicationMode.PER_REPLICA,
    )
    dataset = strategy.distribute_datasets_from_function(
        lambda context: DALIDataset(noise(seed=context.input_pipeline_id)), options
    )
    iterator = iter(dataset)
    step = tf.function(lambda iterator: strategy.experimental_local_results(next(iterator)))
    steps = [[as_lists(batch) for batch in step(iterator)] for _ in range(3)]
    assert list(map(list, zip(*steps))) == [own_batches(noise(seed=seed), 3) for seed in range(2)]
