"""The operators as classes, such as ``ops.Resize`` and ``ops.decoders.Image``."""

import typing as _typing

from . import _namespaces
from ._compose import Compose as Compose
from ._external_source import ExternalSource as ExternalSource
from ._python_function import DLTensorPythonFunction as DLTensorPythonFunction
from ._python_function import PythonFunction as PythonFunction

_namespaces.add_classes(__name__)

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
