"""The rank, the GPU and the threads that each launcher's variables give."""

import os

import pytest

from headrace import Pipeline, _native, cluster, fn
from headrace.loader import _loader
from support import ranks
from support.loading import crops, numbers, small_loader, write_pictures

TORCHRUN = {"RANK": "3", "WORLD_SIZE": "4", "LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2"}
OPEN_MPI = {f"OMPI_COMM_WORLD_{name}": value for name, value in TORCHRUN.items()} | {
    "OMPI_COMM_WORLD_SIZE": "4",
    "OMPI_COMM_WORLD_LOCAL_SIZE": "2",
}
MPICH = {"PMI_RANK": "3", "PMI_SIZE": "4", "MPI_LOCALRANKID": "1", "MPI_LOCALNRANKS": "2"}
SRUN = {
    "SLURM_PROCID": "3",
    "SLURM_STEP_NUM_TASKS": "4",
    "SLURM_LOCALID": "1",
    "SLURM_STEP_TASKS_PER_NODE": "2(x2)",
}
ONE_TASK_A_HOST = {
    "SLURM_PROCID": "1",
    "SLURM_STEP_NUM_TASKS": "2",
    "SLURM_LOCALID": "0",
    "SLURM_STEP_TASKS_PER_NODE": "1(x2)",
}


@pytest.fixture
def launch(monkeypatch):
    """Sets variables, on a host that seems to have four GPUs."""
    monkeypatch.setattr(_native, "gpu_count", lambda: 4)
    monkeypatch.setattr(_native, "current_gpu", lambda: 0)

    def set_variables(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_variables


@pytest.mark.parametrize(
    "variables", [TORCHRUN, OPEN_MPI, MPICH, SRUN, TORCHRUN | ONE_TASK_A_HOST], ids=range(5)
)
def test_each_launcher(launch, variables):
    alone = cluster.placement()
    assert alone[:3] == (0, 1, 0)
    assert 1 <= alone.num_threads <= len(os.sched_getaffinity(0))
    launch(variables)
    assert cluster.placement() == (3, 4, 1, max(alone.num_threads // 2, 1))


def test_a_batch_script_is_one_process(launch):
    launch({"SLURM_PROCID": "0", "SLURM_NTASKS": "8", "SLURM_LOCALID": "0"})
    assert cluster.placement()[:2] == (0, 1)


@pytest.mark.parametrize(("current", "count", "expected"), [(2, 4, 2), (0, 1, 0), (0, 0, None)])
def test_a_gpu_that_was_chosen_or_is_the_only_one(launch, monkeypatch, current, count, expected):
    launch(TORCHRUN)
    monkeypatch.setattr(_native, "gpu_count", lambda: count)
    monkeypatch.setattr(_native, "current_gpu", lambda: current)
    assert cluster.placement().device_id == expected


@pytest.mark.parametrize(("address", "threads"), [("localhost", 2), ("first-host", 4)])
def test_threads_where_no_launcher_counts_a_hosts_ranks(launch, monkeypatch, address, threads):
    monkeypatch.setattr(_native, "default_threads", lambda: 16)
    launch({"RANK": "5", "WORLD_SIZE": "8", "MASTER_ADDR": address})
    assert cluster.placement().num_threads == threads


@pytest.mark.parametrize(
    ("rank", "message"), [("4", "RANK is 4, but WORLD_SIZE is 4"), ("x", "RANK must be a number")]
)
def test_variables_that_make_no_sense(launch, rank, message):
    launch(TORCHRUN | {"RANK": rank})
    with pytest.raises(ValueError, match=message):
        cluster.placement()


def test_loaders_under_slurm_share_the_data_and_the_cores(launch, monkeypatch, tmp_path):
    write_pictures(tmp_path, 12)
    threads = []

    def noting(**settings):
        threads.append(settings["num_threads"])
        return Pipeline(**settings)

    monkeypatch.setattr(_loader, "Pipeline", noting)
    seen = []
    for rank in range(4):
        launch(SRUN | {"SLURM_PROCID": str(rank)})
        seen += numbers(small_loader(tmp_path, num_threads=None))
    assert sorted(seen) == list(range(12))
    assert threads[-1] == cluster.placement().num_threads
    assert len(numbers(small_loader(tmp_path, rank=0, world_size=1))) == 12


def test_a_loader_that_was_used_before_the_job_began_joins_it(launch, tmp_path):
    write_pictures(tmp_path, 16)
    early = small_loader(tmp_path)
    early.set_epoch(2)
    assert len(early) == 4
    launch(TORCHRUN)
    late = small_loader(tmp_path)
    late.set_epoch(2)
    assert len(early) == 1
    assert crops(early) == crops(late)


def test_a_placement_suits_a_pipeline(tmp_path, device):
    write_pictures(tmp_path, 3)
    place = cluster.placement()
    with Pipeline(3, place.num_threads, place.device_id) as pipeline:
        _, labels = fn.readers.file(
            file_root=tmp_path, shard_id=place.rank, num_shards=place.world_size
        )
        pipeline.set_outputs(labels.gpu() if device == "gpu" else labels)
    assert len(pipeline.run()[0]) == 3


def test_no_framework_is_needed_or_imported(tmp_path):
    write_pictures(tmp_path, 2)
    program = """
import sys
sys.modules["torch"] = None  # as if it were not installed
import headrace, numpy
((images, _),) = headrace.Loader(sys.argv[1], 2, preset="eval", device="cpu")
assert isinstance(images, numpy.ndarray)
headrace.cluster.placement()
assert not {"cupy", "jax", "paddle", "ray", "tensorflow"} & sys.modules.keys()
"""
    ranks.run("-c", program, tmp_path)
