"""Conformance cases, one file for each family of operators. See support/conformance.py."""
