"""Finds a function's source, and makes a function like it from the rewritten tree."""

from __future__ import annotations
import __future__

import ast
import functools
import linecache
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, TypeVar

from .rewrite import RUNTIME, Function, rewrite

_Callable = TypeVar("_Callable", bound=Callable[..., Any])

_MARK = "_headrace_do_not_convert"
# Converting these would change nothing, and take long.
_PACKAGES_LEFT_ALONE = frozenset(
    {"PIL", "cupy", "cv2", "headrace", "jax", "matplotlib", "numba", "numpy", "pandas", "scipy"}
    | {"tensorflow", "torch", "torchvision"}
)
_CONVERTED_PACKAGE = "headrace.auto_aug"


def do_not_convert(func: _Callable) -> _Callable:
    """A decorator that keeps ``enable_conditionals`` from a function, and from those it calls."""
    setattr(getattr(func, "__func__", func), _MARK, True)
    return func


def _is_left_alone(function: FunctionType) -> bool:
    module = str(function.__globals__.get("__name__"))
    if getattr(function, _MARK, False) or RUNTIME in function.__code__.co_freevars:
        return True
    package = module.partition(".")[0]
    return package in _PACKAGES_LEFT_ALONE and not module.startswith(_CONVERTED_PACKAGE)


@functools.cache
def _is_in_standard_library(filename: str) -> bool:
    path = Path(filename)
    return path.is_relative_to(sysconfig.get_path("stdlib")) and "site-packages" not in path.parts


@functools.lru_cache(maxsize=16)
def _parse(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except SyntaxError:
        return ast.Module([], [])


def _definitions(node: ast.AST, code: CodeType, owner: str = "") -> Iterator[tuple[Function, str]]:
    """The functions with the code's name and line, each with the name of its class."""
    if isinstance(node, (ast.FunctionDef, ast.Lambda)):
        line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        if (getattr(node, "name", "<lambda>"), line) == (code.co_name, code.co_firstlineno):
            yield node, owner
    for child in ast.iter_child_nodes(node):
        yield from _definitions(child, code, node.name if isinstance(node, ast.ClassDef) else owner)


def _last_inner(code: CodeType) -> CodeType:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]


def _compile(function: Function, owner: str, like: CodeType) -> CodeType:
    """Compiles it inside a function that has its free variables, and a class that mangles private
    names as its own does: leading underscores do not count there."""
    variables = ", ".join([RUNTIME, *like.co_freevars])
    module: Any = ast.parse(f"def _headrace_scope({variables}):\n class ____{owner}: pass")
    statement = function if isinstance(function, ast.stmt) else ast.Expr(function)
    module.body[0].body[0].body = [statement]
    flags = like.co_flags & __future__.annotations.compiler_flag
    ast.fix_missing_locations(module)
    code: CodeType = compile(module, like.co_filename, "exec", flags, True)
    while code.co_name != like.co_name:
        code = _last_inner(code)
    return code


def _likeness(first: CodeType, second: CodeType) -> list[bool]:
    parts = ("co_varnames", "co_names", "co_consts", "co_code")
    return [getattr(first, part) == getattr(second, part) for part in parts]


@functools.lru_cache(maxsize=1024)
def _convert_code(code: CodeType, filename: str) -> CodeType | None:
    """None if there is no source. Codes from different files may be equal, hence ``filename``."""
    found = list(_definitions(_parse("".join(linecache.getlines(filename))), code))
    if not found:
        return None
    if len(found) > 1:  # lambdas that share a line
        found.sort(key=lambda each: _likeness(_compile(each[0], each[1], code), code))
    function, owner = found[-1]
    return _compile(rewrite(function), owner, code)


def _convert_function(function: FunctionType) -> FunctionType:
    from . import runtime  # which itself converts

    original = function.__code__
    if _is_left_alone(function) or _is_in_standard_library(original.co_filename):
        return function
    linecache.lazycache(original.co_filename, function.__globals__)
    code = _convert_code(original, original.co_filename)
    if code is None:
        return function
    cells = {RUNTIME: CellType(runtime), "__class__": CellType()}
    cells.update(zip(original.co_freevars, function.__closure__ or ()))
    closure = tuple(cells[name] for name in code.co_freevars)
    converted = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    converted.__kwdefaults__ = function.__kwdefaults__
    converted.__qualname__ = function.__qualname__
    return converted


def _map(function: Any, *iterables: Any, **options: Any) -> Any:
    return map(convert(function), *iterables, **options)


def convert(callee: Any) -> Any:
    """What to call in its place, so that its conditions may be DataNodes."""
    kind = type(callee)
    if kind is FunctionType:
        return _convert_function(callee)
    if kind is MethodType:
        return MethodType(convert(callee.__func__), callee.__self__)
    if callee is map:
        return _map
    if getattr(kind, _MARK, False) or _MARK in getattr(callee, "__dict__", ()):
        return callee
    if kind is functools.partial:
        return functools.partial(convert(callee.func), *callee.args, **callee.keywords)
    method = next(
        (vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base)), None
    )
    return MethodType(convert(method), callee) if type(method) is FunctionType else callee
