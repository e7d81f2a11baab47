"""The operators as classes, such as ``ops.Resize`` and ``ops.decoders.Image``."""

import sys as _sys
import typing as _typing

from . import _modules, _namespaces, _video_input
from ._compose import Compose as Compose
from ._external_source import ExternalSource as ExternalSource
from ._python_function import DLTensorPythonFunction as DLTensorPythonFunction
from ._python_function import PythonFunction as PythonFunction

_namespaces.add_classes(__name__)
_modules.submodule(_sys.modules[f"{__name__}.experimental"], "inputs").__dict__.update(
    Video=_video_input.Video
)

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
