"""Writes the seeds, and runs the fuzz targets with libFuzzer or with the replay program."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .seeds import SEEDS

MUTATIONS = {
    "jpeg": 6000,
    "shards": 20000,
    "files": 10000,
    "serialized": 10000,
    "readers": 2000,
    "operators": 5000,
}
LONGEST_INPUT = {"jpeg": 8192, "shards": 8192, "files": 4200, "serialized": 8192}
LONGEST_SCENE = 1 << 15
SECONDS_FOR_AN_INPUT = 10

# A request for too much memory must be refused, and so is no finding by itself.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=128:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
}
ROW = "{:<11}{:>8}{:>12}{:>10}{:>10}"


def write_seeds(target, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as workshop:
        os.chdir(workshop)
        for number, seed in enumerate(SEEDS[target]()):
            (folder / f"{number:04}").write_bytes(seed)
        os.chdir(home)
    return sorted(folder.iterdir())


def run(command, **options):
    """A target that crashes leaves its scratch folder behind, so that lies in one of ours."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**SANITIZER_OPTIONS, **os.environ, "TMPDIR": scratch}
        return subprocess.run(command, env=environment, **options).returncode == 0


def replay(programs, target):
    folder = programs / target
    seeds = write_seeds(target, folder / "seeds")
    print(f"{target}: ", end="", flush=True)
    latest = folder / "latest"
    has_passed = run([programs / "replay", target, str(MUTATIONS[target]), latest, *seeds])
    if not has_passed:
        print(f"FAILED. The last input is {latest}")
    return has_passed


def _last_number(pattern, log):
    return (re.findall(pattern, log) or ["0"])[-1]


def fuzz(programs, target, seconds):
    """It stops at the first finding. The corpus stays, so the next run goes on from this one."""
    folder = programs / target
    write_seeds(target, folder / "seeds")
    (folder / "corpus").mkdir(exist_ok=True)
    options = {
        "max_total_time": seconds,
        "max_len": LONGEST_INPUT.get(target, LONGEST_SCENE),
        "timeout": SECONDS_FOR_AN_INPUT,
        "malloc_limit_mb": 2**31 - 1,
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
        "entropic": 0,  # with so many edges, its bookkeeping would take most of the time
        "mutate_depth": 3,
        "print_funcs": 0,
    }
    command = [programs / "fuzzer", f"--target={target}", folder / "corpus", folder / "seeds"]
    command += [f"-{name}={value}" for name, value in options.items()]
    started = time.monotonic()
    with open(folder / "log", "w+", errors="replace") as file:
        has_passed = run(command, stdout=file, stderr=file)
        file.seek(0)
        log = file.read()
    executions = _last_number(r"number_of_executed_units: (\d+)", log)
    edges = _last_number(r" cov: (\d+)", log)
    row = ROW.format(target, round(time.monotonic() - started), executions, edges, 1 - has_passed)
    print(row if has_passed else f"{row}  see {folder / 'log'}", flush=True)
    return has_passed


def main():
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder that has the program")
    parser.add_argument("targets", nargs="*", default=list(SEEDS), help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=int, help="of libFuzzer, for each target; else a replay")
    arguments = parser.parse_args()
    for unknown in set(arguments.targets) - SEEDS.keys():
        parser.error(f"there is no target {unknown}; there are {', '.join(SEEDS)}")
    programs = arguments.build.resolve() / "tests" / "fuzz"
    if arguments.seconds is None:
        verdicts = [replay(programs, target) for target in arguments.targets]
    else:
        print(ROW.format("target", "seconds", "executions", "edges", "findings"), flush=True)
        verdicts = [fuzz(programs, target, arguments.seconds) for target in arguments.targets]
    sys.exit(not all(verdicts))


main()
