"""Writes a module for each dependency of an easyconfig, which stands for this machine's own copy.

Building the real ones, from GCC up, would take a day. Takes the easyconfig and the modules' folder.
Runs in a virtual environment with EasyBuild, which is also what the Python module gives.
"""

import runpy
import shutil
import sys
from pathlib import Path

from easybuild.tools.filetools import convert_name

EASYCONFIGS = Path(sys.prefix, "easybuild", "easyconfigs")
CONSTANTS = {"SYSTEM": {"name": "system"}, "SOURCELOWER_TAR_GZ": ""}


def read(easyconfig):
    return runpy.run_path(str(easyconfig), CONSTANTS)


def path_of(name, release):
    return EASYCONFIGS / name[0].lower() / name / f"{name}-{release}.eb"


def write_module(folder, name, version, release, loads=()):
    roots = {"Python": Path(sys.prefix), "CUDA": Path(shutil.which("nvcc")).resolve().parents[1]}
    lines = [f'load("{module}")' for module in loads]
    root = roots.get(name, folder.parent)
    lines.append(f'setenv("EBROOT{convert_name(name, upper=True)}", "{root}")')
    lines.append(f'setenv("EBVERSION{convert_name(name, upper=True)}", "{version}")')
    lines.append(f'prepend_path("PATH", "{root}/bin")')
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / f"{release}.lua").write_text("\n".join(lines) + "\n")
    return f"{name}/{release}"


def write_toolchain(folder, name, version):
    """Gives the endings that the names of its modules may have."""
    parts = read(path_of(name, version))["dependencies"]
    # EasyBuild asks this program for the libraries that must not be linked.
    (folder.parent / "bin").mkdir(parents=True)
    (folder.parent / "bin" / "flexiblas").symlink_to(shutil.which("true"))
    gcc = dict(part[:2] for part in parts)["GCC"]
    loads = [write_module(folder, "GCCcore", gcc, gcc)]
    loads += [write_module(folder, part, number, number) for part, number, *_ in parts]
    write_module(folder, name, version, version, loads)
    return [f"-{name}-{version}", f"-GCCcore-{gcc}", ""]


def main(easyconfig, folder):
    settings = read(easyconfig)
    endings = write_toolchain(folder, **settings["toolchain"])
    for name, version, *_ in settings["builddependencies"] + settings["dependencies"]:
        known = [ending for ending in endings if path_of(name, version + ending).exists()]
        if not known and name != "TensorFlow":
            sys.exit(f"EasyBuild has no easyconfig for {name} {version} in this toolchain")
        write_module(folder, name, version, version + (known or endings)[0])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
