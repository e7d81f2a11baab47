"""The public interfaces keep what their snapshots promise, and the comparison sees a break."""

import inspect
import multiprocessing
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from headrace import sysconfig

from . import c_interface, interfaces, snapshot
from .python_interface import describe_parameters


@pytest.fixture(scope="module")
def new_process():
    """Other tests load plugins, whose operators are not ours."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("part", interfaces.PARTS)
def test_an_interface_is_as_recorded(part, new_process):
    promised = interfaces.promised(part)
    present = new_process.submit(interfaces.PARTS[part]).result()
    broken = "\n".join(snapshot.breaks(promised, present))
    assert not broken, f"programs written against a release would break:\n{broken}"
    assert snapshot.to_text(present) == snapshot.to_text(promised), "run `make promises`"


def test_the_library_exports_the_promised_functions_and_no_other():
    library = Path(sysconfig.get_lib_dir(), "libheadrace.so")
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).split()
    promised = {name for name, facts in interfaces.promised("c").items() if "function" in facts}
    assert {name for name in symbols if name.startswith("hr_")} == promised


def is_kept(before, after):
    promised = snapshot.from_text(snapshot.to_text(before))
    return not list(snapshot.breaks(promised, after))


HEADER = """
#define HR_API
#define HR_MOST 8
typedef enum hr_kind { HR_FIRST = 0, HR_SECOND = 1, } hr_kind;
typedef struct hr_pair { int left; int right; } hr_pair;
typedef struct hr_options { size_t struct_size; int threads; } hr_options;
HR_API int hr_count(const hr_pair *pair, int limit);
"""


@pytest.mark.parametrize(
    ("old", "new", "keeps"),
    [
        ("HR_SECOND = 1,", "HR_SECOND = 1, HR_THIRD = 2,", True),
        ("int limit", "int most", True),
        ("int threads;", "int threads; double seconds;", True),
        ("int threads;", "int threads; int in_the_padding;", False),
        ("int right;", "int right; int more;", False),
        ("int left; int right;", "int right; int left;", False),
        ("int left;", "float left;", False),
        ("typedef struct hr_options", "#pragma pack(1)\ntypedef struct hr_options", False),
        ("HR_SECOND = 1", "HR_SECOND = 2", False),
        ("HR_MOST 8", "HR_MOST 9", False),
        ("int limit", "long limit", False),
        ("hr_count", "hr_size", False),
    ],
)
def test_a_change_to_a_header(tmp_path, old, new, keeps):
    def describe(text):
        (tmp_path / "header.h").write_text(text)
        return c_interface.describe_headers([tmp_path / "header.h"])

    assert is_kept(describe(HEADER), describe(HEADER.replace(old, new))) == keeps


@pytest.mark.parametrize(
    ("changed", "keeps"),
    [
        (lambda data, size=1, more=None, *, name=None: ..., True),
        (lambda data=None, size=1, *, name=None: ..., True),
        (lambda data, size=2, *, name=None: ..., False),
        (lambda data, more=None, size=1, *, name=None: ..., False),
        (lambda data, *, size=1, name=None: ..., False),
        (lambda data, size, *, name=None: ..., False),
        (lambda images, size=1, *, name=None: ..., False),
        (lambda data, size=1, *, name=None, more: ..., False),
        (lambda data, size=1: ..., False),
    ],
)
def test_a_change_to_a_function(changed, keeps):
    def describe(function):
        return {"function": describe_parameters(inspect.signature(function).parameters.values())}

    assert is_kept(describe(lambda data, size=1, *, name=None: ...), describe(changed)) == keeps


@pytest.mark.parametrize(
    ("before", "after", "keeps"),
    [
        ("@1..9", "@0..10", True),
        ("@1..9", "", True),
        ("@1..9", "@2..9", False),
        ("@1..inf", "@1..9", False),
        ("", "@1..9", False),
    ],
)
def test_a_change_to_a_range(before, after, keeps):
    old, new = ({"resize": {"int": [f"size=3{span}"]}} for span in (before, after))
    assert is_kept(old, new) == keeps
