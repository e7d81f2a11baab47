"""Operators written in C, built and loaded as a user would."""

import inspect
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from headrace import fn, ops, plugin_manager, sysconfig, types
from support import PerSample, run_op, to_arrays
from support.pipelines import make_pipeline

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "plugin"
FLAGS = [*sysconfig.get_compile_flags(), *sysconfig.get_link_flags()]
BYTES = [np.arange(10, 15, dtype=np.uint8), np.arange(250, 253, dtype=np.uint8)]

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")


def build(library, *arguments):
    subprocess.check_call(["cc", "-shared", "-fPIC", *arguments, *FLAGS, "-o", library])
    return library


def build_text(tmp_path, text):
    (tmp_path / "source.c").write_text(f"#include <headrace/plugin.h>\n{text}")
    return build(tmp_path / "library.so", tmp_path / "source.c")


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "below").mkdir()
    plugin_manager.load_library(build(folder / "libposterize.so", EXAMPLE / "posterize.c"))
    build(folder / "below" / "libheadrace_testing.so", ROOT / "tests" / "support" / "plugin.c")
    plugin_manager.load_directory(folder)
    return folder


def listed(arrays):
    return [array.tolist() for array in arrays]


def test_the_example(device):
    result = run_op(fn.example.posterize, BYTES, device=device, bits=PerSample([6, 1]))
    assert listed(result) == [[8, 8, 12, 12, 12], [128] * 3]
    assert listed(run_op(ops.example.Posterize(), BYTES)) == [[0] * 5, [240] * 3]
    with pytest.raises(RuntimeError, match=r"example\.posterize: sample 0: .* uint8, not float"):
        run_op(fn.example.posterize, [np.zeros(1)])
    with pytest.raises(RuntimeError, match="bits"):
        fn.example.posterize(BYTES[0], bits=9)


def test_the_examples_kernel(real_gpu, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    source = tmp_path / "posterize.c"
    source.write_text(source.read_text().replace('"example.', '"with_kernel.'))
    options = ["-shared", "-Xcompiler", "-fPIC", "-DWITH_GPU", "-o", tmp_path / "library.so"]
    subprocess.check_call(["nvcc", *options, source, tmp_path / "posterize.cu", *FLAGS])
    plugin_manager.load_library(tmp_path / "library.so")
    result = run_op(fn.with_kernel.posterize, BYTES, device="gpu", bits=PerSample([6, 1]))
    assert listed(result) == [[8, 8, 12, 12, 12], [128] * 3]


def test_an_operator_has_a_signature_and_help():
    assert inspect.signature(fn.example.posterize).parameters["bits"].default == 4
    assert "How many bits" in fn.example.posterize.__doc__


def test_loading_again_and_by_a_bare_name(folder, monkeypatch):
    monkeypatch.chdir(folder)
    plugin_manager.load_library("libposterize.so")
    assert listed(run_op(fn.example.posterize, BYTES, bits=8)) == listed(BYTES)


def test_its_work_comes_between_that_of_its_neighbours(device):
    def graph(data, indices):
        picked = fn.testing.pick(data + np.uint8(1), indices=indices.cpu())
        return picked * np.uint8(2)

    indices = [np.array([4, 0, 0]), np.array([], np.int64)]
    assert listed(run_op(graph, BYTES, indices, device=device)) == [[30, 22, 22], []]


def test_a_failure_skips_one_batch(device):
    def graph():
        data = fn.external_source([BYTES, [BYTES[0]] * 2], device=device)
        return fn.testing.pick(data, indices=[3])

    pipeline = make_pipeline(graph)
    with pytest.raises(RuntimeError, match=r"testing\.pick: .*there is no byte 3"):
        pipeline.run()
    (batch,) = pipeline.run()
    assert (listed(to_arrays(batch)), batch.layout()) == ([[13], [13]], "X")


def test_arguments_of_each_type():
    (defaults,) = run_op(fn.testing.report)
    assert defaults[:-1].tolist() == [1, -1, 0.5, 0, 0, 1]
    (given,) = run_op(fn.testing.report, flag=False, dtype=types.INT8, real=2, reals=[1, 2, 7])
    assert given[:-1].tolist() == [0, types.INT8, 2, 3, 7, 1]
    for name in ("absent", "flag"):
        with pytest.raises(RuntimeError, match=f'no argument "{name}" of the type'):
            run_op(fn.testing.report, read=name)


def test_random_numbers_follow_the_seed():
    def draws(seed):
        return [report[-1] for report in run_op(fn.testing.report, batch_size=3, seed=seed)]

    assert draws(1) == draws(1)
    assert len({*draws(1), *draws(2)}) == 6


def test_outputs_like_the_input(device):
    outputs = run_op(fn.testing.copy, BYTES, num_outputs=3, device=device)
    assert [listed(output) for output in outputs] == [listed(BYTES)] * 3


def test_whole_batches(device):
    assert listed(run_op(fn.testing.reverse, BYTES, device=device)) == listed(BYTES[::-1])
    with pytest.raises(RuntimeError, match=r"testing\.reverse: failed with status 8"):
        run_op(fn.testing.reverse, [np.zeros((1, 1))], device=device)


def with_operator(members, name="refused.second"):
    return f"""
        static hr_status run(hr_task *task) {{ return HR_OK; }}
        #define USUAL HR_PLUGIN_OPERATOR_SIZES, .min_inputs = 1, .max_inputs = 1, .run = run
        static const hr_plugin_operator first = {{USUAL, .name = "refused.first"}};
        static const hr_plugin_operator second = {{USUAL, .name = "{name}", {members}}};
        HR_PLUGIN(&first, &second)
    """


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int unrelated;", "is no plugin"),
        ("extern int _ZN4dali8OpSchemaE; int *use = &_ZN4dali8OpSchemaE;", "DALI's C.. .*symbol"),
        ("#undef HR_PLUGIN_VERSION\n#define HR_PLUGIN_VERSION 2\nHR_PLUGIN(0)", "version 2"),
        (with_operator(".struct_size = 4096"), "HR_PLUGIN_OPERATOR_SIZES"),
        (with_operator(".run = 0"), "needs either run"),
        (with_operator(".outputs = 33"), "at most 32 outputs"),
        (with_operator('.args = (hr_plugin_arg[]){{"seed"}, {0}}'), 'cannot be named "seed"'),
        (with_operator("", "Capital"), "lower-case"),
        (with_operator("", "cast"), "name is taken"),
        (with_operator("", "readers"), "name is taken"),
        (with_operator("", "refused.first"), "name is taken"),
    ],
)
def test_libraries_that_are_refused(tmp_path, folder, text, message):
    with pytest.raises(RuntimeError, match=rf"library\.so.*{message}"):
        plugin_manager.load_library(build_text(tmp_path, text))
    plugin_manager.load_directory(folder)
    assert not hasattr(fn, "refused")


def test_a_missing_file(tmp_path):
    with pytest.raises(RuntimeError, match="No such file"):
        plugin_manager.load_library(tmp_path / "libdali_absent.so")
    with pytest.raises(RuntimeError, match="no folder"):
        plugin_manager.load_directory(tmp_path / "absent")
