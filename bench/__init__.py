"""Measures Headrace beside other loaders. See README.md in this folder."""
