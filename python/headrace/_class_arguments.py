"""The arguments of an operator's class, which both its constructor and each call take."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def present(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """An argument that is None counts as absent."""
    return {key: value for key, value in arguments.items() if value is not None}


def joined(
    operator: str, of_constructor: Mapping[str, Any], of_call: Mapping[str, Any]
) -> dict[str, Any]:
    """Only the name may be given to both, and then the call's counts."""
    earlier, later = present(of_constructor), present(of_call)
    if repeated := sorted((earlier.keys() & later.keys()) - {"name"}):
        raise ValueError(f"{operator}: the constructor already set {repeated}")
    return {**earlier, **later}
