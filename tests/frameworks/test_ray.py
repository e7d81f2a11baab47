"""Ray Train and Ray Data on a local cluster. This file is also the program that starts it."""

import importlib.util
import runpy
import sys
import tempfile
from pathlib import Path

import pytest

from headrace import Loader
from support import ranks

torch = pytest.importorskip("torch")
torchvision = pytest.importorskip("torchvision")
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs Ray")

EXAMPLE = Path(__file__).parents[2] / "examples" / "ray_inference.py"
# Keeps Ray on the loopback interface, and from asking any cloud's metadata service.
LOCAL_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "TPU_NAME": "none",
    "TPU_WORKER_ID": "0",
}
# Even with statistics off, Ray asks which cloud it is in, unless this file in its home says.
CLUSTER_FILE = ("ray_bootstrap_config.yaml", "provider: {type: local}\n")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the data and the results. A cluster takes long to start, so one does all the work."""
    folder = tmp_path_factory.mktemp("ray")
    ranks.write_data(folder)
    (folder / CLUSTER_FILE[0]).write_text(CLUSTER_FILE[1])
    torch.manual_seed(0)
    torch.save(torchvision.models.resnet18().state_dict(), folder / "weights.pt")
    # By default its workers give way to all other processes, and starve on a busy machine.
    ranks.run(__file__, folder, HOME=str(folder), RAY_worker_niceness="0", **LOCAL_ONLY)
    return folder


def test_two_workers_of_ray_train(folder):
    ranks.check_both_ranks(folder / "torch")


def test_workers_that_have_no_process_group(folder):
    ranks.check_both_ranks(folder / "plain")


def test_the_example_classifies_each_file_and_names_the_bad_one(folder):
    rows = pytest.importorskip("pyarrow.parquet").read_table(folder / "results").to_pylist()
    bad, *good = sorted(rows, key=lambda row: row["path"])
    assert (Path(bad["path"]).name, bad["label"]) == ("000.png", -1)
    assert "decoders.image" in bad["error"]
    model = torchvision.models.resnet18().eval()
    model.load_state_dict(torch.load(folder / "weights.pt"))
    files = sorted(folder.glob("data/*/*"))[1:]
    ((images, _),) = Loader(files, len(files), preset="eval", device="cpu")
    with torch.inference_mode():
        scores, labels = model(images).max(dim=1)
    assert [row["label"] for row in good] == labels.tolist()
    assert [row["score"] for row in good] == pytest.approx(scores.tolist(), rel=1e-4)


def work_on_cluster(folder):
    import ray.train.torch

    def worker():
        distributed = torch.distributed
        ranks.be_a_rank(folder / "torch", "torch", lambda each: distributed.all_reduce(each.sum()))
        distributed.destroy_process_group()  # which leaves Ray itself to tell the rank
        with pytest.MonkeyPatch.context() as variables:
            for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"):
                variables.delenv(name)
            ranks.be_a_rank(folder / "plain", "numpy", lambda _: None)

    ranks.write_data(folder / "torch")
    ranks.write_data(folder / "plain")
    ray.train.torch.TorchTrainer(
        worker,
        scaling_config=ray.train.ScalingConfig(num_workers=2),
        run_config=ray.train.RunConfig(storage_path=str(folder / "runs")),
    ).fit()
    places = [str(folder / "data"), str(folder / "results"), f"--weights={folder}/weights.pt"]
    sys.argv[1:] = [*places, "--threads=1", "--batch-size=8"]
    runpy.run_path(str(EXAMPLE), run_name="__main__")


if __name__ == "__main__":
    import ray

    with tempfile.TemporaryDirectory() as scratch:  # its path is short enough for a socket
        ray.init(
            "local",
            num_cpus=2,
            num_gpus=0,
            object_store_memory=100 << 20,
            include_dashboard=False,
            _temp_dir=scratch,
        )
        try:
            work_on_cluster(Path(sys.argv[1]))
        finally:
            ray.shutdown()
