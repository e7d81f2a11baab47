"""Datasets whose pipelines take their data from other datasets, or from Python."""

from ._dataset import DALIDatasetWithInputs
from ._inputs import Input

__all__ = ["DALIDatasetWithInputs", "Input"]
