"""Shows a pipeline's graph, and samples after each of its stages, as HTML."""
