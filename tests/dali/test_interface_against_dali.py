"""Names, signatures and defaults, compared with DALI's own."""

import enum
import functools
import importlib
import inspect

import numpy as np
import nvidia.dali as dali
import pytest

import headrace
from headrace import _names
from headrace._schema import OPERATORS, ArgumentFlag, OperatorFlag


def public_paths(module, prefix=""):
    for name, value in inspect.getmembers(module):
        if name.startswith("_"):
            continue
        if not inspect.ismodule(value):
            yield prefix + name
        elif value.__name__ == f"{module.__name__}.{name}" and name != "hidden":
            yield from public_paths(value, f"{prefix}{name}.")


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
    if (ours, theirs) == ("none", False):  # a switch, which DALI 2 gave more settings
        return True
    if isinstance(ours, enum.Enum):
        return str(theirs).endswith(ours.name)
    return not isinstance(theirs, (str, type)) and np.allclose(ours, theirs)


def has(module, path):
    try:
        find(module, path)
    except AttributeError:
        return False
    return True


# DALI builds its expressions from these.
PLUMBING = {"arithmetic_generic_op", "subscript_dim_check", "tensor_subscript"}
NOT_YET = {
    *_names.MISSING_OPERATORS,
    *(old for old, name in _names.OLD_NAMES.items() if name in _names.MISSING_OPERATORS),
}
EXPECTED = sorted(set(public_paths(dali.fn)) - PLUMBING - NOT_YET)
SHARED = [path for path in EXPECTED if has(headrace.fn, path)]


def test_no_operator_is_missing_unless_the_manual_says_so():
    assert sorted(set(EXPECTED) - set(SHARED)) == []


def test_classes_have_dalis_names():
    classes = [_names.class_path(path) for path in {*EXPECTED, *NOT_YET} if has(dali.fn, path)]
    assert [path for path in classes if not has(dali.ops, path)] == []
    assert [path for path in SHARED if not has(headrace.ops, _names.class_path(path))] == []


@pytest.mark.parametrize("path", SHARED)
def test_operators_take_dalis_arguments(path):
    theirs = keyword_defaults(find(dali.fn, path))
    ours = keyword_defaults(find(headrace.fn, path))
    assert [name for name in theirs if name not in ours] == []
    different = {name for name in theirs if not same_default(ours[name], theirs[name])}
    if path == "dl_tensor_python_function":  # DALI's signature says False, but it acts on True
        different.discard("batch_processing")
    if path == "experimental.readers.video":  # DALI's signature says True, but it acts on False
        different.discard("file_list_include_end")
    if path == "noise.shot":  # DALI's signature says 20, but it acts on 12
        different.discard("factor")
    assert {name: (ours[name], theirs[name]) for name in different} == {}


@pytest.mark.parametrize(
    "path", [path for path in SHARED if _names.OLD_NAMES.get(path, path) in OPERATORS]
)
def test_operators_take_dalis_old_and_per_sample_arguments(path):
    operator = OPERATORS[_names.OLD_NAMES.get(path, path)]
    if operator.flags & (OperatorFlag.FED | OperatorFlag.INTERNAL):
        pytest.skip("its function is written by hand")
    schema = dali.backend.GetSchema(find(dali.fn, path)._schema_name)
    for name in set(schema.GetArgumentNames()) - {"features"}:  # Python turns it into lists
        argument = operator.argument(name)
        assert argument, name
        # DALI marks pad_mode as per-sample, but no operator of its gives text.
        is_per_sample = schema.IsTensorArgument(name) and name != "pad_mode"
        assert ArgumentFlag.PER_SAMPLE in argument.flags or not is_per_sample, name


def test_names_of_our_own_are_deliberate():
    ours = {path for path in public_paths(headrace.fn) if not has(dali.fn, path)}
    added = {"epoch", "peek_video", "readers.mix", "readers.parquet", "readers.yolo"}
    assert ours <= {*_names.NEW_NAMES, *added}


# What docs/dali.md gives as absent.
ABSENT_TYPES = "DATA_TYPE FEATURE IMAGE_TYPE INTERP_TYPE PYTHON_OBJECT STRING TENSOR_LAYOUT"
CLASSES = {
    "Pipeline": "",
    "data_node.DataNode": "",
    "tensors.TensorCPU": "",
    "tensors.TensorGPU": "",
    "tensors.TensorListCPU": "reset",
    "tensors.TensorListGPU": "reset",
    "types.DALIDataType": f"{ABSENT_TYPES} name value",  # the last two belong to its members
    "types.ScalarConstant": "",
}
MODULES = {
    "": "OperatorConcurrency Pipeline StreamPolicy newaxis pipeline_def plugin_manager sysconfig",
    ".data_node": "DataNode newaxis",
    ".external_source": "ExternalSource external_source",
    ".pickling": "pickle_by_value",
    ".pipeline": "DataNode Pipeline do_not_convert experimental.pipeline_def pipeline_def",
    ".plugin_manager": "load_directory load_library",
    ".tfrecord": "Feature FixedLenFeature VarLenFeature float32 int64 string",
    ".types": "BatchInfo CUDAStream Constant ConstantNode SampleInfo TensorLayout to_numpy_type",
}


@pytest.mark.parametrize("path", CLASSES)
def test_classes_have_dalis_members(path):
    theirs = {name for name in dir(find(dali, path)) if not name.startswith("_")}
    lacking = {name for name in theirs if not hasattr(find(headrace, path), name)}
    assert lacking <= set(CLASSES[path].split())


@pytest.mark.parametrize("name", MODULES)
def test_modules_have_dalis_members(name):
    for package in ("nvidia.dali", "headrace"):
        module = importlib.import_module(package + name)
        assert [path for path in MODULES[name].split() if not has(module, path)] == [], package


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
