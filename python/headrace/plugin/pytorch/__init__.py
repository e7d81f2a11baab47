"""Iterators that give a pipeline's batches as PyTorch tensors, without a copy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from ...pipeline import Pipeline
from ..base_iterator import LastBatchPolicy, _DaliBaseIterator
from . import experimental, fn
from ._torch_function import TorchPythonFunction
from .torch_utils import feed_ndarray, to_torch_tensor, to_torch_type

__all__ = [
    "DALIClassificationIterator",
    "DALIGenericIterator",
    "DALIRaggedIterator",
    "LastBatchPolicy",
    "TorchPythonFunction",
    "experimental",
    "feed_ndarray",
    "fn",
    "to_torch_type",
]


class DALIGenericIterator(_DaliBaseIterator):
    """Gives a list with one dict of tensors for each pipeline, epoch by epoch.

    A tensor shares the memory of its batch, and stays valid for as long as it is held. On the GPU,
    use it on the stream that is current when it is taken, or on the default stream.

    Parameters
    ----------
    pipelines : Pipeline or list of Pipeline
    output_map : list of str
        The key of each output. An output's samples must have one shape.
    size : int
        Samples in an epoch, over all pipelines. With neither this nor ``reader_name``, an epoch
        is that of a reader that has ``sampling``, or lasts until an external source ends.
    reader_name : str
        The reader whose shard makes an epoch.
    auto_reset : bool
        Starts the next epoch at the end of each. A new ``for`` loop does so in any case.
    fill_last_batch : bool, deprecated
        True for FILL, and False for PARTIAL.
    dynamic_shape : bool
        Has no effect: shapes may always change from batch to batch.
    last_batch_padded : bool
        With ``size``: whether the reader pads its last batch, or runs on into the next epoch.
    last_batch_policy : LastBatchPolicy
    prepare_first_batch : bool
        Whether the constructor waits for the first batch.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        if len(set(output_map)) != len(output_map):
            raise ValueError(f"the names in output_map must differ: {list(output_map)}")
        self.output_map = output_map
        self._output_categories = set(output_map)
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def _convert(self, outputs: tuple[Any, ...], keep: int | None) -> dict[str, Any]:
        if len(outputs) != len(self.output_map):
            raise ValueError(
                f"output_map has {len(self.output_map)} names for {len(outputs)} outputs"
            )
        return {
            name: self._convert_output(index, outputs[index], keep)
            for index, name in enumerate(self.output_map)
        }

    def _convert_output(self, index: int, batch: Any, keep: int | None) -> Any:
        if not batch.is_dense_tensor():
            raise RuntimeError(
                f"the samples of output {self.output_map[index]!r} do not have the same shape: "
                f"resize or pad them, or use DALIRaggedIterator"
            )
        tensor = to_torch_tensor(batch)
        return tensor if keep is None else tensor[:keep]


class DALIClassificationIterator(DALIGenericIterator):
    """A DALIGenericIterator for two outputs, with the keys "data" and "label"."""

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        super().__init__(
            pipelines,
            ["data", "label"],
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            dynamic_shape,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )


def _as_sparse(samples: list[torch.Tensor], count: int) -> torch.Tensor:
    """Row i holds the items along the first axis of sample i. There are ``count`` rows."""
    lengths = torch.tensor([len(sample) for sample in samples[:count]], dtype=torch.int64)
    longest = int(lengths.max()) if count else 0
    indices = (torch.arange(longest) < lengths[:, None]).nonzero().T
    values = torch.cat(samples)[: indices.shape[1]]
    size = (count, longest, *values.shape[1:])
    return torch.sparse_coo_tensor(indices.to(values.device), values, size, check_invariants=False)


class DALIRaggedIterator(DALIGenericIterator):
    """A DALIGenericIterator for outputs whose samples differ in shape.

    ``output_types`` has a tag for each output, by default DENSE_TAG: one tensor. SPARSE_LIST_TAG
    gives a list with a tensor for each sample, and SPARSE_COO_TAG one sparse tensor, for samples
    that differ in their first axis alone.
    """

    DENSE_TAG = "dense"
    SPARSE_LIST_TAG = "sparse_list"
    SPARSE_COO_TAG = "sparse_coo"

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        output_types: Sequence[str] | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        tags = [self.DENSE_TAG, self.SPARSE_LIST_TAG, self.SPARSE_COO_TAG]
        self._outputs_types = list(output_types or [self.DENSE_TAG] * len(output_map))
        if len(self._outputs_types) != len(output_map) or set(self._outputs_types) - set(tags):
            raise ValueError(f"output_types needs one of {tags} for each name in output_map")
        super().__init__(
            pipelines,
            output_map,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            dynamic_shape,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def _convert_output(self, index: int, batch: Any, keep: int | None) -> Any:
        tag = self._outputs_types[index]
        if tag == self.DENSE_TAG:
            return super()._convert_output(index, batch, keep)
        samples = [to_torch_tensor(sample) for sample in batch]
        if tag == self.SPARSE_LIST_TAG:
            return samples[:keep]
        return _as_sparse(samples, len(samples[:keep]))
