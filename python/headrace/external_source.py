"""Where some of DALI's programs find the operator that takes its data from Python."""

from ._external_source import ExternalSource, external_source

__all__ = ["ExternalSource", "external_source"]
