"""Automatic augmentation. Its functions need a pipeline with ``enable_conditionals=True``."""
