"""Iterators that give a pipeline's batches as JAX arrays, and JAX functions as operators."""

from . import fn
from .iterator import DALIGenericIterator, data_iterator

__all__ = ["DALIGenericIterator", "data_iterator", "fn"]
