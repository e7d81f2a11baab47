"""The video benchmark: `python -m bench.video`."""
