"""Pipelines and loaders in other processes: pickled, spawned or forked."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import cloudpickle
import numpy as np
import pytest

from headrace import Pipeline, fn, ops
from support.loading import Items, crops, picture, small_loader, write_pictures
from support.pipelines import make_pipeline, values

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


def copied(value):
    return pickle.loads(pickle.dumps(value))


def take(pipeline, count=3):
    return [list(map(values, pipeline.run())) for _ in range(count)]


def counting(info):
    return np.array(info.idx_in_epoch)


def times_batch_size(number):
    return number * Pipeline.current().max_batch_size


def with_python(device="cpu"):
    numbers = fn.external_source(counting, batch=False)
    noise = fn.random.uniform(device=device)
    return fn.python_function(numbers, function=times_batch_size), noise


def in_fork(function):
    """What the function gives in a forked process, or the message of what it raises."""
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def run():
        try:
            results.put(function())
        except RuntimeError as error:
            results.put(str(error))

    child = context.Process(target=run, daemon=True)
    child.start()
    result = results.get(timeout=120)
    child.join()
    return result


@pytest.mark.parametrize("duplicate", [copied, copy.deepcopy])
def test_a_built_pipelines_copy_goes_on_from_its_place(device, duplicate):
    pipeline = make_pipeline(lambda: with_python(device))  # with no seed
    take(pipeline)
    twin = duplicate(duplicate(pipeline))
    expected = take(pipeline)
    del pipeline
    assert take(twin) == expected
    assert expected[0][0] == [12, 14]


def test_a_copy_takes_the_gpu_that_is_current_for_it(gpu):
    pipeline = make_pipeline(lambda: fn.random.uniform(device=gpu))
    pipeline.build()
    assert (pipeline.device_id, copied(pipeline).device_id) == (0, None)


class OfClasses(Pipeline):
    def __init__(self):
        super().__init__(2, 1, seed=3)
        self.draw = ops.random.Uniform(range=(1, 2))

    def define_graph(self):
        return self.draw()


def test_a_subclass_before_its_graph_is_defined():
    assert take(copied(OfClasses())) == take(OfClasses())


def test_a_deep_graph_with_a_lambda():
    def graph():
        number = fn.python_function(fn.ones(), function=lambda one: one + 1)
        for _ in range(400):
            number = fn.copy(number)
        return number

    assert take(pickle.loads(cloudpickle.dumps(make_pipeline(graph))), 1) == [[[2, 2]]]


def test_what_cannot_travel_is_named():
    iterable = make_pipeline(lambda: fn.external_source([np.arange(2)], cycle=True))
    iterable.build()
    assert take(copied(iterable)) == take(iterable)
    with pytest.raises(pickle.PicklingError, match="its source is an iterable"):
        pickle.dumps(iterable)

    fed = make_pipeline(lambda: fn.external_source(name="x"))
    fed.feed_input("x", np.arange(2))
    with pytest.raises(pickle.PicklingError, match=r"fed to \['x'\] is still queued"):
        pickle.dumps(fed)
    fed.run()
    assert values(copied(fed).run(x=np.array([5, 6]))[0]) == [5, 6]


def labelled_picture(number):
    return picture(number), number


def test_a_spawned_process_goes_on_from_the_same_place():
    pipeline, loader = make_pipeline(with_python), small_loader(Items(10, labelled_picture))
    take(pipeline)
    loop = iter(loader)
    next(loop)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        assert process.submit(take, pipeline).result() == take(pipeline)
        assert process.submit(crops, loader).result() == crops(loop)


@pytest.mark.parametrize("train", [True, False])
def test_a_loader_that_was_only_measured_may_go_to_any_rank(tmp_path, monkeypatch, train):
    write_pictures(tmp_path, 10)
    loader = small_loader(tmp_path, train=train)
    assert len(loader) == 3
    pickled = pickle.dumps(loader)
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert crops(pickle.loads(pickled)) == crops(small_loader(tmp_path, train=train))


def test_a_forked_process_builds_a_pipeline_but_cannot_run_its_parents():
    pipeline = make_pipeline(with_python, seed=1)
    assert in_fork(lambda: take(pipeline)) == take(pipeline)
    assert "was built before a fork" in in_fork(pipeline.run)
    assert "was built before a fork" in in_fork(lambda: pickle.dumps(pipeline))


def test_a_forked_process_cannot_have_the_gpu_that_its_parent_used(gpu):
    def on_gpu():
        return take(make_pipeline(lambda: fn.random.uniform(device=gpu)))

    on_gpu()
    assert "start it with the 'spawn' method" in in_fork(on_gpu)


def test_a_forked_loader_gives_the_loop_that_its_parent_would(tmp_path):
    write_pictures(tmp_path, 10)
    loader = small_loader(tmp_path)
    loop = iter(loader)
    next(loop)
    state = loader.state_dict()
    assert "was built before a fork" in in_fork(lambda: next(loop))
    assert in_fork(lambda: crops(loader)) == crops(loader)
    loader.load_state_dict(state)
    assert in_fork(lambda: crops(loader)) == crops(loader)
