import gc
import os
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import headrace
from headrace import Pipeline, fn, ops, pipeline_def, types
from headrace.tensors import TensorListCPU, TensorListGPU
from support import to_arrays
from support.pipelines import make_pipeline, reader_pipeline, values, write_numbered_files


def counting():
    return fn.external_source(lambda iteration: np.full(2, iteration))


def random_stream(batches=4, **settings):
    def graph():
        return fn.random.uniform(), fn.random.uniform(shape=[3]), fn.random.coin_flip()

    pipeline = make_pipeline(graph, 5, **settings)
    return [[values(output) for output in pipeline.run()] for _ in range(batches)]


def run_program(source):
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(source)],
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_with_and_set_outputs(device):
    pipeline = Pipeline(2, 1, 0)
    assert Pipeline.current() is None
    with pipeline:
        assert Pipeline.current() is pipeline
        numbers = counting()
        pipeline.set_outputs(numbers.gpu() if device == "gpu" else numbers, numbers.gpu().cpu())
    assert Pipeline.current() is None
    first, second = pipeline.run()
    assert isinstance(first, TensorListGPU if device == "gpu" else TensorListCPU)
    assert isinstance(second, TensorListCPU)
    assert values(first) == values(second) == [0, 0]


def test_subclass_with_define_graph_and_iter_setup():
    class Fed(Pipeline):
        def __init__(self):
            super().__init__(2, 1, 0)
            self.input = ops.ExternalSource()
            self.cast = ops.Cast(dtype=types.FLOAT)
            self.batches = iter([np.array([1, 2]), np.array([3])])

        def define_graph(self):
            self.numbers = self.input()
            return [self.cast(self.numbers)]

        def iter_setup(self):
            self.feed_input(self.numbers, next(self.batches))

    pipeline = Fed()
    assert [values(pipeline.run()[0]) for _ in range(2)] == [[1.0, 2.0], [3.0]]
    with pytest.raises(StopIteration):
        pipeline.run()


def test_pipeline_def_sorts_its_keywords():
    @pipeline_def(batch_size=3, num_threads=1)
    def define(value, seed):
        return value, seed

    pipeline = define(7, seed=8, batch_size=2)
    assert (pipeline.max_batch_size, pipeline.num_threads, pipeline.seed) == (2, 1, None)
    assert [values(output) for output in pipeline.run()] == [[7, 7], [8, 8]]
    assert define.__name__ == "define"


def test_pipeline_def_leaves_later_settings_to_a_function_that_takes_any_keyword():
    @pipeline_def(on_error="replace")
    def define(**options):
        return options["max_bad_samples"], len(options["on_error"]), len(options)

    pipeline = define(batch_size=1, on_error="skip", max_bad_samples=5)
    assert (pipeline.on_error, pipeline.max_bad_samples) == ("replace", None)
    assert [values(output) for output in pipeline.run()] == [[5], [4], [2]]


def test_large_integer_constants_keep_their_values():
    outputs = make_pipeline(lambda: (2**40, np.array([1, -(2**40)])), 1).run()
    assert [values(output) for output in outputs] == [[2**40], [1, -(2**40)]]


def test_constants_narrow_unless_typed():
    def graph():
        wide = types.Constant(5, types.INT64)
        return 1, 0.5, True, np.ones((2, 3)), wide, types.Constant(3, shape=[2], layout="X")

    outputs = make_pipeline(graph, 1).run()
    dtypes = [types.INT32, types.FLOAT, types.BOOL, types.FLOAT, types.INT64, types.INT32]
    assert [output.dtype for output in outputs] == dtypes
    assert [output.shape()[0] for output in outputs] == [(), (), (), (2, 3), (), (2,)]
    assert (values(outputs[4]), values(outputs[5]), outputs[5].layout()) == ([5], [3, 3], "X")


@pytest.mark.parametrize(
    ("threads", "depth"), [(2, 1), (5, 3), (3, {"cpu_size": 4, "gpu_size": 2})]
)
def test_a_seed_fixes_the_stream(threads, depth):
    expected = random_stream(seed=7, num_threads=1)
    assert random_stream(seed=7, num_threads=threads, prefetch_queue_depth=depth) == expected
    assert random_stream(seed=8, num_threads=threads, prefetch_queue_depth=depth) != expected


@pytest.mark.parametrize("seed", [None, -1])
def test_builds_without_a_seed_differ(seed):
    assert random_stream(seed=seed) != random_stream(seed=seed)


def test_unused_nodes_change_nothing():
    def graph(with_unused):
        if with_unused:
            fn.random.uniform()
            fn.external_source(lambda: pytest.fail("an unused source was called"))
            fn.readers.file(file_root="no such folder")
        return fn.random.uniform()

    plain = make_pipeline(lambda: graph(False), seed=1).run()
    assert values(make_pipeline(lambda: graph(True), seed=1).run()[0]) == values(plain[0])


def test_the_order_of_outputs_does_not_change_the_draws():
    def graph(step):
        return [fn.random.uniform(), fn.random.uniform()][::step]

    forward = [values(output) for output in make_pipeline(lambda: graph(1), seed=1).run()]
    backward = [values(output) for output in make_pipeline(lambda: graph(-1), seed=1).run()]
    assert forward == backward[::-1] != backward


def test_the_run_after_an_error_works(tmp_path):
    files = write_numbered_files(tmp_path, 6)
    pipeline = reader_pipeline(files, 2)
    os.remove(files[3])
    assert values(pipeline.run()[0]) == [0, 1]
    with pytest.raises(RuntimeError, match=r"readers\.file.*3\.bin"):
        pipeline.run()
    assert values(pipeline.run()[0]) == [4, 5]


def test_paths_that_are_not_utf8_survive(tmp_path):
    name = os.fsdecode(b"caf\xe9.bin")
    (tmp_path / name).write_bytes(b"\x07")
    pipeline = reader_pipeline([name, name + "x"], 1, file_root=tmp_path)
    data, _ = pipeline.run()
    assert (values(data), data[0].source_info()) == ([7], name)
    with pytest.raises(RuntimeError) as caught:
        pipeline.run()
    assert name + "x" in str(caught.value)


def test_host_outputs_of_a_gpu_pipeline_keep_their_sources(gpu, tmp_path):
    files = write_numbered_files(tmp_path, 2)

    def graph():
        data, labels = fn.readers.file(files=files)
        return data, labels.gpu()

    data, _ = make_pipeline(graph).run()
    assert (values(data), [sample.source_info() for sample in data]) == ([0, 1], files)


def test_build_warnings_point_at_the_caller(tmp_path):
    for name in ["a/1.jpg", ".hidden/2.jpg"]:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(b"x")
    pipeline = make_pipeline(lambda: fn.readers.file(file_root=tmp_path))
    with pytest.warns(UserWarning, match="DALI") as caught:
        pipeline.build()
    assert caught[0].filename == __file__


def test_outputs_outlive_later_runs_and_the_pipeline(device):
    pipeline = make_pipeline(lambda: fn.cast(counting(), dtype=types.FLOAT, device=device))
    held = [pipeline.run()[0] for _ in range(12)]
    del pipeline
    gc.collect()
    assert [values(batch) for batch in held] == [[number] * 2 for number in range(12)]


def test_scheduled_runs():
    pipeline = make_pipeline(counting)
    assert pipeline.empty()
    pipeline.schedule_run()
    pipeline.schedule_run()
    assert values(pipeline.share_outputs()[0]) == [0, 0]
    pipeline.release_outputs()
    assert [values(pipeline.outputs()[0]) for _ in range(2)] == [[1, 1], [2, 2]]
    assert pipeline.empty()
    with pytest.raises(StopIteration):
        pipeline.outputs()
    with pytest.raises(RuntimeError, match="schedule_run"):
        pipeline.run()
    pipeline.enable_api_check(False)
    assert values(pipeline.run()[0]) == [3, 3]


def test_reader_meta(tmp_path):
    files = write_numbered_files(tmp_path, 10)
    pipeline = reader_pipeline(files, 2, num_shards=3, shard_id=1, pad_last_batch=True)
    assert pipeline.reader_meta("files") == {
        "epoch_size": 10,
        "epoch_size_padded": 12,
        "number_of_shards": 3,
        "shard_id": 1,
        "pad_last_batch": True,
        "stick_to_shard": False,
    }
    assert (pipeline.epoch_size("files"), pipeline.epoch_size()) == (12, {"files": 12})
    with pytest.raises(RuntimeError, match="no reader named 'other'"):
        pipeline.epoch_size("other")


@pytest.mark.parametrize(
    "promise", [{"output_dtype": types.FLOAT}, {"output_ndim": [1]}, {"output_layout": "X"}]
)
def test_promises_about_outputs_are_checked(promise):
    kept = make_pipeline(counting, output_dtype=types.INT64, output_ndim=0)
    assert values(kept.run()[0]) == [0, 0]
    with pytest.raises(RuntimeError, match=next(iter(promise))):
        make_pipeline(counting, **promise).run()


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"batch_size": None}, ValueError, "batch_size"),
        ({"batch_size": 0}, ValueError, "batch_size"),
        ({"prefetch_queue_depth": 0}, RuntimeError, "prefetch"),
        ({"disabled_rewrites": ["fusion"]}, ValueError, "fusion"),
    ],
)
def test_wrong_settings(settings, error, message):
    with pytest.raises(error, match=message):
        make_pipeline(counting, **settings).build()


def test_wrong_graphs():
    with pytest.raises(RuntimeError, match="set_outputs"):
        Pipeline(1).build()
    with pytest.raises(TypeError, match="unpack"):
        make_pipeline(lambda: ([counting(), counting()], counting()))
    with pytest.raises(RuntimeError, match="twin"):
        make_pipeline(lambda: [fn.random.uniform(name="twin") for _ in range(2)]).build()


def test_a_cpu_graph_ignores_device_id():
    assert values(make_pipeline(counting, device_id=99).run()[0]) == [0, 0]


def test_the_cpu_only_device_id_refuses_a_gpu_graph():
    with pytest.raises(RuntimeError, match="device_id"):
        make_pipeline(lambda: counting().gpu(), device_id=types.CPU_ONLY_DEVICE_ID).build()


@pytest.mark.skipif(headrace.backend.GetCUDADeviceCount() > 0, reason="needs a machine with no GPU")
def test_a_gpu_graph_without_a_gpu_names_the_cpu_setting():
    with pytest.raises(RuntimeError, match=r"GPU.*cpu"):
        make_pipeline(lambda: counting().gpu()).build()


@pytest.fixture
def ctrl_c_soon():
    """A function that has Python's handler for Ctrl-C run five milliseconds later."""
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield lambda: signal.setitimer(signal.ITIMER_REAL, 0.005)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


def test_ctrl_c_interrupts_a_wait_for_data(ctrl_c_soon):
    pipeline = make_pipeline(lambda: fn.external_source(name="in", blocking=True))
    pipeline.build()
    with pytest.raises(KeyboardInterrupt):
        ctrl_c_soon()
        pipeline.run()
    pipeline.feed_input("in", np.array([4]))
    assert values(pipeline.run()[0]) == [4]


def test_ctrl_c_interrupts_a_wait_for_workers_and_loses_no_batch(ctrl_c_soon):
    def graph():
        slow = fn.random.uniform(shape=[20_000_000], range=[0, 9], dtype=types.UINT8)
        return slow, fn.external_source(lambda step: np.full(1, step))

    pipeline = make_pipeline(graph, 1, prefetch_queue_depth=1)
    pipeline.schedule_run()
    with pytest.raises(KeyboardInterrupt):
        ctrl_c_soon()
        pipeline.outputs()
    assert values(pipeline.outputs()[1]) == [0]


def test_exit_with_batches_in_flight(device):
    result = run_program(f"""
        import threading
        from headrace import fn, pipeline_def, types

        @pipeline_def(batch_size=4, num_threads=2, prefetch_queue_depth=4)
        def define():
            return fn.cast(fn.random.uniform(shape=[999]), dtype=types.UINT8, device={device!r})

        def consume(pipeline):
            pipeline.run()
            started.set()
            while True:
                pipeline.run()

        started = threading.Event()
        threading.Thread(target=consume, args=[define()], daemon=True).start()
        started.wait()
        pipeline = define()
        capsule = pipeline.run()[0].as_tensor().__dlpack__()
    """)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_forked_child_is_refused_and_exits():
    result = run_program("""
        import os, sys
        from headrace import fn, pipeline_def

        pipeline = pipeline_def(fn.random.uniform)(batch_size=1, num_threads=2)
        pipeline.run()
        if os.fork() == 0:
            pipeline.run()
        os.wait()
        print(len(pipeline.run()[0]))
    """)
    assert "built before a fork" in result.stderr
    assert (result.returncode, result.stdout) == (0, "1\n")


def test_outputs_stay_right_as_their_sizes_change():
    """Each batch is written in place, on a guess from the one before it."""
    rng = np.random.default_rng(0)
    ragged, larger, uniform, empty = [5, 300, 0, 70], [9000, 1, 8000, 2], [64] * 4, [0] * 4
    order = [ragged, ragged, larger, ragged, uniform, uniform, ragged, ragged, empty, empty, ragged]
    batches = [[rng.integers(0, 99, size, np.int32) for size in sizes] for sizes in order]
    with Pipeline(4, 2, None, prefetch_queue_depth=1) as pipeline:
        pipeline.set_outputs(fn.external_source(batches) + 1)

    for batch, (output,) in zip(batches, [pipeline.run() for _ in batches]):
        assert output.is_dense_tensor() == (len({sample.size for sample in batch}) == 1)
        assert [sample.tolist() for sample in to_arrays(output)] == [
            (s + 1).tolist() for s in batch
        ]
        joined = np.empty(sum(sample.size for sample in batch) + 1, np.int32)
        output.copy_to_external(joined.ctypes.data)
        np.testing.assert_array_equal(joined[:-1], np.concatenate(batch) + 1)
