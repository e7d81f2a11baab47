"""What two ranks do under any launcher, and what must then hold."""

import json
import os
import subprocess
import sys
from pathlib import Path

from headrace import cluster
from support.loading import numbers, small_loader, write_pictures

PICTURES = 18
TIMEOUT = 600
# PyTorch's store would otherwise ask the name server what its loopback address is called.
LOOPBACK_ONLY = {"GLOO_SOCKET_IFNAME": "lo", "RES_OPTIONS": "attempts:0"}


def write_data(folder):
    """Picture 0 is damaged."""
    write_pictures(folder / "data", PICTURES)[0].write_bytes(b"damaged")


def environment(**variables):
    """For processes that import what this one does, and meet on the loopback interface."""
    path = os.pathsep.join(filter(None, sys.path))
    return {**os.environ, "PYTHONPATH": path, **LOOPBACK_ONLY, **variables}


def run(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, env=environment(**variables), timeout=TIMEOUT, check=True)


def be_a_rank(folder, framework, meet):
    """`meet` is a collective operation, which would hang if a rank had a step more."""
    data, place = Path(folder) / "data", cluster.placement()
    settings = {"framework": framework, "num_threads": None}
    training = small_loader(data, on_error="replace", **settings)
    batches = []
    for batch in training:
        meet(batch[1])
        batches.append(batch)
    good = sorted(data.glob("*/*"))[1:]
    result = {
        "place": place._asdict(),
        "steps": [len(batches), len(training)],
        "training": numbers(batches),
        "bad": [Path(sample.source).name for sample in training.bad_samples()],
        "clean": numbers(small_loader([*good, good[-1]], **settings)),
        "validation": numbers(small_loader(good, train=False, **settings)),
    }
    (Path(folder) / f"rank-{place.rank}.json").write_text(json.dumps(result))


def check_both_ranks(folder, shares_cores=True):
    first, second = (json.loads((folder / f"rank-{rank}.json").read_text()) for rank in range(2))
    good = list(range(1, PICTURES))
    assert first["place"]["world_size"] == second["place"]["world_size"] == 2
    if shares_cores:
        share = max(cluster.placement().num_threads // 2, 1)
        assert first["place"]["num_threads"] == second["place"]["num_threads"] == share
    assert first["steps"] == second["steps"] == [3, 3]
    assert first["bad"] + second["bad"] == ["000.png"]
    assert len(first["training"]) == len(second["training"]) == PICTURES // 2
    assert sorted({*first["training"], *second["training"]}) == good
    assert sorted(first["clean"] + second["clean"]) == [*good, good[-1]]
    assert sorted(first["validation"] + second["validation"]) == good
