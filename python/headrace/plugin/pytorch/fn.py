"""The operators of the PyTorch plugin."""

from ._torch_function import torch_python_function

__all__ = ["torch_python_function"]
