"""Two real ranks under torchrun. This file is also what each of them runs."""

import sys

import pytest

from headrace import cluster
from support import ranks

torch = pytest.importorskip("torch")


def test_two_ranks_under_torchrun(tmp_path):
    ranks.write_data(tmp_path)
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    ranks.run("-m", "torch.distributed.run", "--nproc-per-node=2", *meeting, __file__, tmp_path)
    ranks.check_both_ranks(tmp_path)


if __name__ == "__main__":
    from_variables = cluster.placement()
    torch.distributed.init_process_group("gloo")
    assert cluster.placement() == from_variables
    assert from_variables.rank == torch.distributed.get_rank()
    ranks.be_a_rank(sys.argv[1], "torch", lambda labels: torch.distributed.all_reduce(labels.sum()))
    torch.distributed.destroy_process_group()
