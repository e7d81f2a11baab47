"""The operators as functions, such as ``fn.resize`` and ``fn.decoders.image``."""

import typing as _typing

from . import _namespaces
from ._external_source import external_source as external_source
from ._python_function import dl_tensor_python_function as dl_tensor_python_function
from ._python_function import python_function as python_function

_namespaces.add_functions(__name__)

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
