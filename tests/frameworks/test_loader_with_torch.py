"""The loader's PyTorch tensors, and its ranks under torch.distributed."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from headrace import Loader
from support.loading import Items, numbers, picture, small_loader, write_pictures
from support.ranks import environment

torch = pytest.importorskip("torch")
torchvision = pytest.importorskip("torchvision")


def test_the_eval_preset_gives_torchvisions_batch(tmp_path):
    rng = np.random.default_rng(0)
    for label, shape in enumerate([(300, 400, 3), (333, 257, 3)]):
        (tmp_path / str(label)).mkdir()
        Image.fromarray(rng.integers(0, 256, shape, np.uint8)).save(tmp_path / f"{label}/a.jpg")
    transform = torchvision.models.ResNet18_Weights.IMAGENET1K_V1.transforms()
    dataset = torchvision.datasets.ImageFolder(tmp_path, transform)
    (expected,) = torch.utils.data.DataLoader(dataset, 2)
    for source in (tmp_path, dataset.samples):
        (batch,) = Loader(source, 2, preset="eval")
        assert [each.is_cuda for each in batch] == [torch.cuda.is_available()] * 2
        torch.testing.assert_close([each.cpu() for each in batch], expected, rtol=0, atol=1e-6)


def test_a_data_sets_tensors_and_a_saved_state(tmp_path):
    def loader():
        dataset = Items(10, lambda n: (picture(n), torch.tensor([n, 0.5]), f"#{n}"))
        return small_loader(dataset, framework="torch", device=torch.device("cpu"))

    first, second = loader(), loader()
    loop = iter(first)
    _, points, names = next(loop)
    assert names == [f"#{n:.0f}" for n in points[:, 0]]
    torch.save(first.state_dict(), tmp_path / "state.pt")
    second.load_state_dict(torch.load(tmp_path / "state.pt", weights_only=True))
    assert numbers(second) == numbers(loop)


def be_a_rank(folder, rank):
    distributed = torch.distributed
    training = small_loader(folder, framework="torch", on_error="replace")  # before there are ranks
    distributed.init_process_group("gloo", f"file://{folder}/.meeting", rank=rank, world_size=2)
    alone = [distributed.new_group([each]) for each in range(2)][rank]
    batches = []
    for batch in training:
        distributed.all_reduce(batch[1].sum())  # which would hang if a rank had a step more
        batches.append(batch)
    good = sorted(folder.glob("*/*"))[1:]
    result = {
        "steps": len(batches),
        "training": numbers(batches),
        "bad": len(training.bad_samples()),
        "validation": numbers(small_loader(good, train=False)),
        "alone": numbers(small_loader(good, train=False, group=alone)),
    }
    print(json.dumps(result))
    distributed.destroy_process_group()


def test_two_ranks_under_gloo(tmp_path):
    write_pictures(tmp_path, 18)[0].write_bytes(b"damaged")
    ranks = [
        subprocess.Popen(
            [sys.executable, __file__, tmp_path, str(rank)],
            stdout=subprocess.PIPE,
            env=environment(),
        )
        for rank in range(2)
    ]
    try:
        first, second = (
            json.loads(rank.communicate(timeout=240)[0].splitlines()[-1]) for rank in ranks
        )
    finally:
        for rank in ranks:
            rank.kill()
    good = list(range(1, 18))
    assert first["steps"] == second["steps"] == 3
    assert first["bad"] + second["bad"] == 1
    assert len(first["training"]) == len(second["training"]) == 9
    assert sorted({*first["training"], *second["training"]}) == good
    assert sorted(first["validation"] + second["validation"]) == good
    assert first["alone"] == second["alone"] == good


if __name__ == "__main__":
    be_a_rank(Path(sys.argv[1]), int(sys.argv[2]))
