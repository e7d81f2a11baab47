"""What iterators check of the outputs that they name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..pipeline import Pipeline


def check_output_map(names: Sequence[str], pipelines: Sequence[Pipeline]) -> None:
    if isinstance(names, str):
        raise TypeError(f"output_map must be a list of names, not {names!r}")
    if len(set(names)) != len(names):
        raise ValueError(f"the names in output_map must differ: {list(names)}")
    for pipeline in pipelines:
        if pipeline.num_outputs != len(names):
            raise ValueError(
                f"output_map has {len(names)} names for {pipeline.num_outputs} outputs"
            )


def dense(name: str, batch: Any, keep: int | None) -> Any:
    """The batch as one tensor, without a copy; cut to ``keep`` samples unless that is None."""
    if not batch.is_dense_tensor():
        raise RuntimeError(
            f"the samples of output {name!r} do not have the same shape: resize or pad them"
        )
    whole = batch.as_tensor()
    if keep is None:
        return whole
    return whole._view(whole._batch, whole.data_ptr(), (keep, *whole.shape()[1:]), whole.layout())
