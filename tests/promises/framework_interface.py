"""The public names of the frameworks' plugins, from their source, so no framework is needed."""

import ast
from inspect import Parameter

from .python_interface import describe_parameters, needs_framework, public_modules
from .snapshot import compact


def _definition(path, name):
    """The statement that defines a name, and its file. Relative imports are followed."""
    for node in ast.parse(path.read_text()).body:
        if getattr(node, "name", None) == name:
            return node, path
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return node, path
        is_relative_import = isinstance(node, ast.ImportFrom) and node.level and node.module
        if is_relative_import and name in (alias.name for alias in node.names):
            source = path.parents[node.level - 1].joinpath(*node.module.split("."))
            file = source / "__init__.py" if source.is_dir() else source.with_suffix(".py")
            return _definition(file, name)
    return None, path


def _parameters(arguments):
    positional = [
        *(Parameter(each.arg, Parameter.POSITIONAL_ONLY) for each in arguments.posonlyargs),
        *(Parameter(each.arg, Parameter.POSITIONAL_OR_KEYWORD) for each in arguments.args),
    ]
    defaults = [Parameter.empty] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    yield from (each.replace(default=default) for each, default in zip(positional, defaults))
    if arguments.vararg:
        yield Parameter(arguments.vararg.arg, Parameter.VAR_POSITIONAL)
    for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults):
        yield Parameter(each.arg, Parameter.KEYWORD_ONLY, default=default or Parameter.empty)
    if arguments.kwarg:
        yield Parameter(arguments.kwarg.arg, Parameter.VAR_KEYWORD)


def _describe_call(function):
    parameters = [each for each in _parameters(function.args) if each.name not in ("self", "cls")]
    return describe_parameters(parameters, lambda default: compact(ast.unparse(default)))


def _methods(cls, path):
    methods = {}
    for base in reversed(cls.bases):
        node, base_path = _definition(path, ast.unparse(base))
        methods.update(_methods(node, base_path) if isinstance(node, ast.ClassDef) else {})
    return methods | {node.name: node for node in cls.body if isinstance(node, ast.FunctionDef)}


def _describe_class(full_name, cls, path):
    methods = _methods(cls, path)
    constructor = methods.pop("__init__", None)
    names = sorted(name for name in methods if not name.startswith("_") or name.endswith("__"))
    yield full_name, {**(_describe_call(constructor) if constructor else {}), "has": names}
    for name in names:
        if (call := _describe_call(methods[name]))["takes"]:
            yield f"{full_name}.{name}", call


def _describe_module(module, path):
    names = ast.literal_eval(_definition(path, "__all__")[0].value)
    yield module, {"has": names}
    for name in names:
        node, home = _definition(path, name)
        if isinstance(node, ast.ClassDef):
            yield from _describe_class(f"{module}.{name}", node, home)
        elif isinstance(node, ast.FunctionDef):
            yield f"{module}.{name}", _describe_call(node)


def describe():
    interface = {}
    for module, path in public_modules():
        if needs_framework(module):
            interface.update(_describe_module(module, path))
    return interface
