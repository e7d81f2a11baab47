"""Names, signatures and defaults, compared with DALI's own."""

import enum
import functools
import inspect

import numpy as np
import nvidia.dali as dali
import pytest

import headrace
from headrace._schema import OPERATORS, ArgumentFlag


def public_paths(module, prefix=""):
    for name, value in inspect.getmembers(module):
        if name.startswith("_"):
            continue
        if inspect.ismodule(value):
            yield from public_paths(value, f"{prefix}{name}.")
        else:
            yield prefix + name


def find(module, path):
    return functools.reduce(getattr, path.split("."), module)


def keyword_defaults(function):
    parameters = inspect.signature(function).parameters.values()
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return {each.name: each.default for each in parameters if each.kind in named}


def same_default(ours, theirs):
    """None leaves the value to the operator, whose tests compare the results."""
    if ours is None or theirs is None or ours == theirs:
        return True
    if isinstance(ours, enum.Enum):
        return str(theirs).endswith(ours.name)
    return not isinstance(theirs, (str, type)) and np.allclose(ours, theirs)


SHARED = [path for path in public_paths(headrace.fn) if path in OPERATORS]


@pytest.mark.parametrize("path", SHARED)
def test_operators_take_dalis_arguments(path):
    theirs = keyword_defaults(find(dali.fn, path))
    ours = keyword_defaults(find(headrace.fn, path))
    assert [name for name in theirs if name not in ours] == []
    different = {name for name in theirs if not same_default(ours[name], theirs[name])}
    assert {name: (ours[name], theirs[name]) for name in different} == {}


@pytest.mark.parametrize("path", sorted(set(SHARED) - {"external_source"}))
def test_operators_take_dalis_old_and_per_sample_arguments(path):
    schema = dali.backend.GetSchema(find(dali.fn, path)._schema_name)
    for name in schema.GetArgumentNames():
        argument = OPERATORS[path].argument(name)
        assert argument, name
        assert ArgumentFlag.PER_SAMPLE in argument.flags or not schema.IsTensorArgument(name), name


@pytest.mark.parametrize("module", ["fn", "ops"])
def test_every_name_is_one_of_dalis(module):
    for path in public_paths(getattr(headrace, module)):
        if not path.startswith(("HostDecoder", "nvJPEGDecoder")):  # DALI has dropped these
            assert callable(find(getattr(dali, module), path))


@pytest.mark.parametrize("path", ["Pipeline", "fn.external_source", "types.Constant"])
def test_hand_written_signatures(path):
    theirs = keyword_defaults(find(dali, path))
    ours = keyword_defaults(find(headrace, path))
    assert list(ours.items())[: len(theirs)] == list(theirs.items())


@pytest.mark.parametrize("enumeration", ["DALIDataType", "DALIInterpType", "DALIImageType"])
def test_enumerations(enumeration):
    for member in getattr(headrace.types, enumeration):
        if member.name != "BFLOAT16":
            assert getattr(headrace.types, member.name) == int(getattr(dali.types, member.name))
