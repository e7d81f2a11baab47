"""The operators as functions, such as ``fn.resize`` and ``fn.decoders.image``."""

import sys as _sys
import typing as _typing

from . import _modules, _namespaces, _video_input
from ._external_source import external_source as external_source
from ._python_function import dl_tensor_python_function as dl_tensor_python_function
from ._python_function import python_function as python_function
from ._records.parquet import parquet as _parquet

_namespaces.add_functions(__name__)
vars(_sys.modules[f"{__name__}.readers"]).update(parquet=_parquet)
_modules.submodule(_sys.modules[f"{__name__}.experimental"], "inputs").__dict__.update(
    video=_video_input.video
)

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
