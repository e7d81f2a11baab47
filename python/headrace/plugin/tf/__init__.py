"""Pipelines as TensorFlow datasets and ops. One built library serves TensorFlow 2.9 and later."""

from __future__ import annotations

from . import experimental
from ._dataset import DALIDataset
from ._iterator import DALIIterator, DALIIteratorWrapper, DALIRawIterator
from ._source import serialize_pipeline
from ._step import dataset_options

__all__ = [
    "DALIDataset",
    "DALIIterator",
    "DALIIteratorWrapper",
    "DALIRawIterator",
    "dataset_compatible_tensorflow",
    "dataset_distributed_compatible_tensorflow",
    "dataset_inputs_compatible_tensorflow",
    "dataset_options",
    "experimental",
    "serialize_pipeline",
]


def dataset_compatible_tensorflow() -> bool:
    """True in every TensorFlow that can import this module."""
    return True


dataset_inputs_compatible_tensorflow = dataset_compatible_tensorflow
dataset_distributed_compatible_tensorflow = dataset_compatible_tensorflow
