"""Two real processes in JAX's multi-process mode. This file is also what each of them runs."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import ranks

jax = pytest.importorskip("jax")


def test_two_jax_processes(tmp_path):
    ranks.write_data(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"

    def run(rank):
        ranks.run(__file__, tmp_path, address, rank, JAX_PLATFORMS="cpu", XLA_FLAGS="")

    with ThreadPoolExecutor(2) as processes:
        list(processes.map(run, range(2)))
    ranks.check_both_ranks(tmp_path, shares_cores=False)


if __name__ == "__main__":
    from jax.experimental.multihost_utils import process_allgather

    folder, address, rank = sys.argv[1:]
    jax.distributed.initialize(
        address,
        num_processes=2,
        process_id=int(rank),
        coordinator_bind_address=address,
        cluster_detection_method="deactivate",
    )
    ranks.be_a_rank(folder, "jax", process_allgather)
    jax.distributed.shutdown()
