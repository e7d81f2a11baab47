"""A machine that runs out of GPU memory or of descriptors. tests/faults fails each single call."""

import contextlib
import gc
import itertools
import os
import resource
import shutil
import subprocess
import sys

import numpy as np
import pytest

from headrace import fn
from support import containers, videos
from support.pipelines import make_pipeline, values
from support.reading import read_epoch, write_files


def test_a_batch_too_large_for_the_gpu_costs_only_itself(gpu):
    lengths = iter([2, 1 << 30, 3])  # a terabyte, in floats

    def graph():
        shape = fn.external_source(lambda: np.full((256, 1), next(lengths, 1), np.int32))
        return fn.random.uniform(shape=shape, values=[7.0], device=gpu)

    pipeline = make_pipeline(graph, 256)
    (held,) = pipeline.run()
    with pytest.raises(MemoryError, match=r"allocating \d+ bytes: CUDA error 2"):
        pipeline.run()
    assert values(pipeline.run()[0]) == [7] * 256 * 3
    assert values(held) == [7] * 256 * 2


@contextlib.contextmanager
def spare_descriptors(count):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    spare = [os.dup(0) for _ in range(count + 1)]  # the lowest free numbers
    for descriptor in spare:
        os.close(descriptor)
    resource.setrlimit(resource.RLIMIT_NOFILE, (spare[-1], limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def class_folders(folder):
    write_files(folder, *(f"{label}/{name}.jpg" for label in range(20) for name in "ab"))
    return lambda: read_epoch(file_root=str(folder))


def many_shards(folder, **arguments):
    pattern = containers.write_numbered_shards("tar", folder, [1] * 40)
    return lambda: containers.next_labels(
        containers.build(lambda: containers.read_shards("tar", pattern, **arguments)), 40
    )


def stream(folder):
    return many_shards(folder, streaming=True, sampling="sequential", epoch_size=40)


@pytest.mark.parametrize("write", [class_folders, many_shards, stream])
def test_too_few_descriptors_are_named_and_a_few_suffice(write, tmp_path):
    read = write(tmp_path)
    expected = read()
    gc.collect()  # or it might free descriptors later
    for count in itertools.count():
        try:
            with spare_descriptors(count):
                assert read() == expected
            break
        except RuntimeError as error:
            assert "Too many open files" in str(error)
    assert 0 < count < 40


def test_a_library_that_could_not_be_opened_is_tried_again(tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg command")
    program = """
import resource, sys
import numpy as np
from headrace import Pipeline, fn

video = np.fromfile(sys.argv[1], np.uint8)

def count_frames():
    with Pipeline(1, 1, None) as pipeline:
        pipeline.set_outputs(fn.experimental.decoders.video(fn.external_source(lambda: [video])))
    return pipeline.run()[0].shape()[0][0]

fn.experimental.decoders.video, fn.external_source  # imports need descriptors too
limits = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
try:
    count_frames()
except RuntimeError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_NOFILE, limits)
print(count_frames())
"""
    path = videos.save_numbered(tmp_path / "video.mp4", 3)
    *error, frames = subprocess.check_output([sys.executable, "-c", program, path]).splitlines()
    assert b"Too many open files" in b"".join(error)
    assert frames == b"3"
