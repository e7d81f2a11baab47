import itertools

import numpy as np
import pytest
from headrace.pipeline.experimental import pipeline_def

from headrace import fn
from headrace.tensors import TensorListCPU
from support.pipelines import values, write_numbered_files


def test_the_function_sees_and_changes_each_batch(tmp_path, device):
    files = write_numbered_files(tmp_path, 6)
    seen = []

    @pipeline_def(batch_size=2, debug=True)
    def graph():
        data, labels = fn.readers.file(files=files)
        data = (data.gpu() if device == "gpu" else data) + 10
        seen.append(values(data.get()))
        if seen[-1][0] == 12:
            data = -data
        return data, labels + TensorListCPU(labels.get().as_array() * 100)

    pipeline = graph()
    batches = [list(map(values, pipeline.run())) for _ in range(3)]
    assert seen == [[10, 11], [12, 13], [14, 15]]
    assert batches == [[[10, 11], [0, 101]], [[-12, -13], [202, 303]], [[14, 15], [404, 505]]]


def test_sources_keep_their_place():
    def pairs():
        yield from ((np.int32([step]), np.int32([-step])) for step in range(2))

    @pipeline_def(batch_size=1, debug=True)
    def graph():
        return (*fn.external_source(pairs, 2, cycle="raise"), fn.external_source(name="fed"))

    pipeline = graph()
    for step in range(2):
        assert list(map(values, pipeline.run(fed=np.int32([7])))) == [[step], [-step], [7]]
    with pytest.raises(StopIteration):
        pipeline.run()
    pipeline.reset()
    pipeline.feed_input("fed", data=np.int32([8]))
    assert list(map(values, pipeline.run())) == [[0], [0], [8]]


def test_draws_follow_the_seed_and_differ_between_calls():
    graph = pipeline_def(lambda: [fn.random.uniform() for _ in range(2)], batch_size=1, seed=3)

    def draws():
        pipeline = graph(debug=True)
        return [values(output)[0] for _ in range(2) for output in pipeline.run()]

    assert draws() == draws()
    assert len(set(draws())) == 4


def test_limits():
    counter = itertools.count()
    graph = pipeline_def(lambda: fn.random.uniform(range=(0, 1 + next(counter))), batch_size=1)
    pipeline = graph(debug=True)
    pipeline.run()
    with pytest.raises(RuntimeError, match="constant"):
        pipeline.run()
    with pytest.raises(NotImplementedError, match="debug mode"):
        pipeline.schedule_run()
    with pytest.raises(RuntimeError, match="debug=True"):
        pipeline_def(lambda: fn.random.uniform().get())(debug=False)
