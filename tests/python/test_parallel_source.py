"""external_source with parallel=True."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import textwrap

import numpy as np
import psutil
import pytest

from headrace import fn, pickling
from support import to_arrays
from support.pipelines import make_pipeline, numbered_batches, values

# Python warns of every fork in a process that has threads.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def parallel_pipeline(source, workers=2, settings=None, **arguments):
    return make_pipeline(
        lambda: fn.external_source(source, parallel=True, **arguments),
        py_num_workers=workers,
        **(settings or {}),
    )


def epochs(pipeline, count=3):
    """Every sample of every output, with None at the end of each epoch."""
    stream = []
    while stream.count(None) < count:
        try:
            stream.append([[each.tolist() for each in to_arrays(out)] for out in pipeline.run()])
        except StopIteration:
            stream.append(None)
            pipeline.reset()
    return stream


def sample(info):
    """Samples grow, so that shared memory has to."""
    if info.idx_in_epoch == 17:
        raise StopIteration
    position = [info.epoch_idx, info.iteration, info.idx_in_batch]
    return np.full(info.idx_in_epoch * 100, info.epoch_idx), None, np.array(position)[::-1]


def batch(info):
    if info.iteration == 4:
        raise StopIteration
    return np.full((5, 2), info.iteration + 10 * info.epoch_idx)


def generate():
    for number in range(7):
        yield np.full(5, number)


@pytest.mark.parametrize(("workers", "lead", "depth"), [(1, 1, 1), (3, 3, 2), (6, 2, 3)])
def test_the_stream_is_the_same_as_without_workers(workers, lead, depth):
    def stream(**parallel):
        def graph():
            data, _, position = fn.external_source(sample, 3, batch=False, **parallel)
            batches = fn.external_source(batch, batch_info=True, **parallel)
            items = fn.external_source(generate, cycle="raise", **parallel)
            return data, position, batches, items

        settings = {"batch_size": 5, "py_num_workers": workers, "prefetch_queue_depth": depth}
        return epochs(make_pipeline(graph, **settings), 4)

    assert stream(parallel=True, prefetch_queue_depth=lead) == stream()


def process_id(_):
    return np.array(os.getpid())


def test_samples_are_shared_among_processes(device):
    pipeline = parallel_pipeline(process_id, batch=False, device=device)
    (output,) = pipeline.run()
    assert ("GPU" in type(output).__name__) == (device == "gpu")
    assert len(set(values(output)) - {os.getpid()}) == 2


def test_no_workers():
    assert values(parallel_pipeline(process_id, 0, batch=False).run()[0]) == [os.getpid()] * 2


@pytest.mark.parametrize("settings", [{"py_start_method": "forkserver"}, {"py_num_workers": -1}])
def test_wrong_settings(settings):
    pipeline = make_pipeline(lambda: fn.external_source(batch, parallel=True), **settings)
    with pytest.raises(ValueError, match=next(iter(settings))):
        pipeline.build()


def test_held_outputs_stay_as_they_are_and_shared_memory_is_reused():
    pipeline = parallel_pipeline(lambda step: np.full((2, 1000), step), workers=1)
    held = [pipeline.run()[0] for _ in range(50)]
    assert [set(values(output)) for output in held] == [{step} for step in range(50)]
    statistics = pipeline.external_source_shm_statistics()
    assert 16000 < sum(statistics["capacities"]) < 10 * 16000
    assert min(statistics["per_sample_capacities"]) >= 8000


def test_workers_start_before_the_build_and_end_with_the_pipeline():
    before = set(multiprocessing.active_children())
    pipeline = parallel_pipeline(process_id, batch=False)
    pipeline.start_py_workers()
    workers = {child.pid for child in set(multiprocessing.active_children()) - before}
    assert set(values(pipeline.run()[0])) == workers
    del pipeline
    gc.collect()
    assert not any(map(psutil.pid_exists, workers))


class TwoPartError(Exception):
    """Pickles, but cannot be unpickled."""

    def __init__(self, first, second):
        super().__init__(first + second)


@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyError("lost"), KeyError), (TwoPartError("lo", "st"), RuntimeError)],
)
def test_an_exception_comes_in_its_turn_with_its_traceback(error, raised):
    def fails_once(info):
        if info.idx_in_epoch == 3:
            raise error
        return np.array(info.idx_in_epoch)

    pipeline = parallel_pipeline(fails_once, batch=False)
    assert values(pipeline.run()[0]) == [0, 1]
    with pytest.raises(raised, match="lost") as caught:
        pipeline.run()
    assert "in fails_once" in str(caught.value.__cause__)
    assert values(pipeline.run()[0]) == [4, 5]


def test_workers_must_agree_on_the_type():
    pipeline = parallel_pipeline(lambda info: np.array([1, 1.0][info.idx_in_batch]), batch=False)
    with pytest.raises(RuntimeError, match=r"INT64 .* sample 1 is FLOAT64"):
        pipeline.run()


@pytest.mark.parametrize(
    ("die", "message"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "killed by signal 9"),
        (lambda: os._exit(3), "ended with status 3"),
    ],
)
def test_a_dead_worker_is_an_error(die, message):
    pipeline = parallel_pipeline(lambda step: die() if step else np.array([0]), workers=1)
    assert values(pipeline.run()[0]) == [0]
    for _ in range(3):
        with pytest.raises(RuntimeError, match=message):
            pipeline.run()


def start_script(tmp_path, text):
    script = tmp_path / "script.py"
    preamble = "import os, time\nimport numpy as np\nfrom headrace import Pipeline, fn\n"
    script.write_text(preamble + textwrap.dedent(text))
    return subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True)


def test_busy_workers_die_with_a_killed_parent(tmp_path):
    text = """
        def stall(info):
            os.write(1, b"%d\\n" % os.getpid())
            time.sleep(600)

        pipeline = Pipeline(2, py_num_workers=2)
        pipeline.set_outputs(fn.external_source(stall, batch=False, parallel=True))
        pipeline.run()
    """
    with start_script(tmp_path, text) as parent:
        workers = {parent.stdout.readline() for _ in range(2)}
        parent.kill()
        # The pipe ends when the last process that holds it does.
        assert parent.communicate(timeout=60)[0] == ""
    assert len(workers) == 2


def test_spawn_takes_lambdas_closures_and_the_globals_of_the_script(tmp_path):
    text = """
        import threading
        LOCK = threading.Lock()

        def locked(step):
            with LOCK:
                return np.array([step])

        def scaled(factor):
            return lambda step: locked(step) * factor

        if __name__ == "__main__":
            pipeline = Pipeline(1, py_start_method="spawn")
            sources = locked, scaled(5)
            pipeline.set_outputs(*[fn.external_source(each, parallel=True) for each in sources])
            print([[int(output.at(0)) for output in pipeline.run()] for _ in range(2)])
    """
    with start_script(tmp_path, text) as script:
        assert script.communicate(timeout=60)[0] == "[[0, 0], [1, 5]]\n"
    assert script.returncode == 0


def test_a_pickler_of_ones_own_and_a_failure_to_unpickle():
    settings = {"py_start_method": "spawn", "py_callback_pickler": (pickle, {}, {"wrong": 1})}
    with pytest.raises(TypeError, match="wrong"):
        parallel_pipeline(numbered_batches(4), settings=settings).build()


FACTOR = 1


@pickling.pickle_by_value
def marked():
    return FACTOR


def test_pickle_by_value(monkeypatch):
    from headrace._freezing import freeze

    load = freeze(marked, None)
    monkeypatch.setitem(globals(), "FACTOR", 2)
    assert (load()(), marked()) == (1, 2)
