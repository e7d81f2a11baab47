"""Runs a page's snippets in order, as one program, in a folder of generated data."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Mapping

from headrace import Loader, Pipeline, sysconfig
from headrace.backend import GetCUDADeviceCount
from headrace.data_node import DataNode
from support import web

from . import data, given
from .pages import ROOT, snippets

# These install, launch or measure. CI, check-all and the launchers' own tests run them.
RUN_ELSEWHERE = ("make ", "pip ", "torchrun ", "srun ", "mpirun ", "python -m bench")
# So that commands take the package that is being tested.
SHELL_FUNCTIONS = 'python() { "$PYTHON" "$@"; }; headrace() { python -m headrace "$@"; }\n'
C_FLAGS = ["-std=c11", "-Wall", "-Werror", "-D_GNU_SOURCE", f"-I{ROOT}/include", f"-I{ROOT}/src"]


def has_real_gpu():
    return GetCUDADeviceCount() and not hasattr(ctypes.CDLL("libcuda.so.1"), "headrace_emulator")


def for_this_machine(code):
    """Does what the manual tells a reader who has no GPU. Frameworks cannot use an emulated one."""
    if has_real_gpu():
        return code
    code = re.sub(r'device="(mixed|gpu)"', 'device="cpu"', code)
    return code.replace(".gpu()", "").replace('"/gpu:', '"/cpu:')


def nodes_in(value):
    if isinstance(value, Mapping):
        value = list(value.values())
    values = value if isinstance(value, (list, tuple)) else [value]
    return [each for each in values if isinstance(each, DataNode)]


def take_a_batch(name, value):
    """A snippet that only describes work has not been tried until a batch has come of it."""
    for node in nodes_in(value):
        pipeline = Pipeline(batch_size=2, num_threads=1, prefetch_queue_depth=1)
        pipeline.set_outputs(node)
        pipeline.run()
    if isinstance(value, Loader):
        next(iter(value))
    elif name == "pipeline" and not isinstance(value, Pipeline):
        value(batch_size=2).run()
    elif name == "dataset" and hasattr(value, "element_spec"):
        next(iter(value))


def run_python(snippet, names, file):
    # Conditionals read the source from a file. Its lines have the page's numbers.
    code = "\n" * (snippet.line - 1) + for_this_machine(snippet.text)
    file.write_text(code, encoding="utf-8")
    before = dict(names)
    exec(compile(code, file, "exec"), names)
    for name, value in list(names.items()):
        if value is not before.get(name):
            take_a_batch(name, value)


def run_shell(snippet):
    environment = {**os.environ, "PYTHON": sys.executable}
    if not has_real_gpu():
        environment.pop("LD_LIBRARY_PATH", None)  # the emulator would take minutes
    for command in snippet.text.replace("\\\n", "").splitlines():
        if not command.startswith(RUN_ELSEWHERE):
            script = SHELL_FUNCTIONS + command
            subprocess.run(["bash", "-ec", script], check=True, env=environment)


def run_c(snippet, names, file):
    """An operator links only into the library, so it is just compiled."""
    file.write_text(snippet.text, encoding="utf-8")
    if "HR_OPERATOR" in snippet.text:
        subprocess.run(["cc", *C_FLAGS, "-fsyntax-only", file], check=True)
        return
    library = file.with_suffix(".so")
    linking = ["-shared", "-fPIC", "-o", library, *sysconfig.get_link_flags()]
    subprocess.run(["cc", *C_FLAGS, file, *linking], check=True)
    names["call_c"](library)


def run_page(page, folder, monkeypatch):
    found = snippets(page)
    text = "".join(snippet.text for snippet in found)
    assert not re.search("https?://", text), "a snippet may reach only the test's own server"
    web.isolate(monkeypatch, folder)
    monkeypatch.chdir(folder)
    data.write(folder, text)
    with web.Server(data.as_bucket(folder)) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        names = given.names(page.stem, text)
        for snippet in found:
            file = folder / f"{page.stem}_{snippet.line}"
            if snippet.language == "python":
                run_python(snippet, names, file.with_suffix(".py"))
            elif snippet.language == "c":
                run_c(snippet, names, file.with_suffix(".c"))
            else:
                assert snippet.language == "sh", f"line {snippet.line} has no known language"
                run_shell(snippet)
