"""The public names of the package, and their signatures."""

import ast
import dataclasses
import enum
import importlib
import inspect
from inspect import Parameter
from pathlib import Path

import headrace

from .snapshot import NEEDS, compact

PACKAGE = Path(headrace.__file__).parent
# These import a framework, so framework_interface.py parses them.
FRAMEWORKS = ("jax", "numba", "paddle", "pytorch", "tf")
_PLAIN = (type(None), bool, int, float, str, bytes)


def public_modules():
    """The name and the file of each."""
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if "._" not in name:
            yield name, path


def needs_framework(module_name):
    return module_name.startswith(tuple(f"headrace.plugin.{name}" for name in FRAMEWORKS))


def show(value):
    """A default or a constant, in a form that no version of Python changes."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, (list, tuple)):
        return f"[{','.join(map(show, value))}]"
    return compact(repr(value)) if isinstance(value, _PLAIN) else "..."


def describe_parameters(parameters, show_default=show):
    """A number is a position. A parameter that takes no keyword has no name to keep."""
    takes, needs = [], []
    for position, parameter in enumerate(parameters, 1):
        word = {
            Parameter.POSITIONAL_ONLY: f"{position}",
            Parameter.POSITIONAL_OR_KEYWORD: f"{position}:{parameter.name}",
            Parameter.VAR_POSITIONAL: f"{position}:*",
            Parameter.KEYWORD_ONLY: parameter.name,
            Parameter.VAR_KEYWORD: "**",
        }[parameter.kind]
        if parameter.default is not Parameter.empty:
            word += f"={show_default(parameter.default)}"
        elif not word.endswith("*"):
            needs.append(word.partition(":")[0])
        takes.append(word)
    return {"takes": takes, NEEDS: needs}


def _describe_call(function, skipped=0):
    return describe_parameters(list(inspect.signature(function).parameters.values())[skipped:])


def _home(value):
    return getattr(value, "__module__", None) or ""


def _is_written_here(member):
    code = getattr(member, "__code__", None)
    return code is not None and Path(code.co_filename).is_relative_to(PACKAGE)


def _own_members(cls):
    members = {}
    for base in reversed(cls.__mro__):
        if _home(base).startswith("headrace"):
            members.update(dict.fromkeys(vars(base).get("__annotations__", ())), **vars(base))
    return members


def _describe_class(path, cls):
    if issubclass(cls, enum.Enum):
        yield path, {"has": [f"{name}={each.value}" for name, each in cls.__members__.items()]}
        return
    names = []
    for name, member in sorted(_own_members(cls).items()):
        function = getattr(member, "__func__", member)
        if name.startswith("_"):
            is_protocol = name.endswith("__") and name != "__init__" and _is_written_here(function)
            names += [name] if is_protocol else []
            continue
        names.append(name)
        if inspect.isfunction(function):
            call = _describe_call(function, skipped=int(not isinstance(member, staticmethod)))
            if call["takes"]:
                yield f"{path}.{name}", call
            else:
                names[-1] += "()"
    is_made_by_users = _is_written_here(cls.__init__) or dataclasses.is_dataclass(cls)
    call = _describe_call(cls.__init__, skipped=1) if is_made_by_users else {}
    tuple_fields = cls._fields if issubclass(cls, tuple) else ()
    fields = [f"{at}:{name}" for at, name in enumerate(tuple_fields, 1)]
    yield path, {**call, "fields": fields, "has": names}


def _imported_names(module):
    nodes = ast.walk(ast.parse(Path(module.__file__).read_text()))
    return {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}


def _public_names(module):
    if "__all__" in vars(module):
        return module.__all__
    lists_its_own = "__dir__" in vars(module) or not hasattr(module, "__file__")
    imported = () if lists_its_own else _imported_names(module)
    return [name for name in dir(module) if not name.startswith("_") and name not in imported]


def _comes_from_descriptor(name, value):
    """operator_interface.py has the arguments of these."""
    is_made_on_demand = inspect.isfunction(value) and value.__code__.co_name != name
    is_in_tree = _home(value).startswith(("headrace.fn", "headrace.ops", "headrace.experimental"))
    return is_in_tree and "._" not in _home(value) and (is_made_on_demand or inspect.isclass(value))


def _describe_module(module):
    names = []
    for name in sorted(_public_names(module)):
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        home = _home(value)
        if inspect.ismodule(value):
            is_child, is_file = value.__name__ == path, hasattr(value, "__file__")
            if is_child and not is_file:
                yield from _describe_module(value)
            is_there_once_imported = is_child and is_file and "__all__" not in vars(module)
            if value.__name__.startswith("headrace") and not is_there_once_imported:
                names.append(name)
        elif isinstance(value, (*_PLAIN, enum.Enum)):
            names.append(f"{name}={show(value)}")
        elif home.startswith("headrace") or "__all__" in vars(module):
            names.append(name)
            is_described_at_home = home != module.__name__ and "._" not in home
            if is_described_at_home or _comes_from_descriptor(name, value):
                continue
            if inspect.isclass(value):
                yield from _describe_class(path, value)
            elif callable(value):
                yield path, _describe_call(value)
    yield module.__name__, {"has": names}


def describe():
    interface = {"limits": {"has": sorted(headrace.limits())}}
    for name, _ in public_modules():
        if not needs_framework(name):
            interface.update(_describe_module(importlib.import_module(name)))
    return interface
