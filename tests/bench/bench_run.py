"""hosting a compile, beside the floor

The floor is the same compile with no host, no remarks and no plugin: it reads the same advice from
a regular file, and writes its observations to another. Times are by the wall clock. `run` records
a trace, and names every site, register and variable.
"""
import collections
import os
import pathlib
import shlex
import struct
import sys

import refhost
from harness import cost

TARGET = 1.15


def floor_command(command, advisor, decisions):
    advice = [decision["advice"] for decision in decisions]
    pathlib.Path(advisor + ".in").write_bytes(struct.pack(f"={len(advice)}q", *advice))
    flags = [flag.format(advisor) for flag in refhost.FLAGS[advisor]]
    flags += refhost.WITH_DEFAULT if advisor == "inline" else []
    return command + refhost.spelled(command[0], flags)


def over_floor(bench, command, advisor, *options):
    options = ["--advisor", advisor, *options]
    decisions = bench.decisions(command, *options)
    if advisor == "inline" and not all(decision["site"] for decision in decisions):
        sys.exit(f"{command} left sites without a name")
    return bench.ratios(floor_command(command, advisor, decisions),
                        [bench.mlgodb, "run", *options, "--", *command])[0]


def measure_paths(bench):
    figures = collections.defaultdict(dict)
    for module in bench.modules:
        source = bench.compile(module)
        cost([*source, "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "raw.bc"])
        cost([*source, "-emit-llvm", "-o", "optimised.bc"])
        for what, *path in (
                ("inliner, clang", source, "inline"),
                ("inliner, opt", ["opt-22", "-O2", "raw.bc", "-o", "out.bc"], "inline"),
                ("eviction, clang", source, "evict"),
                ("eviction, clang -g", [*source, "-g"], "evict"),
                ("eviction, llc", ["llc-22", "-O2", "-filetype=obj", "optimised.bc"], "evict"),
                ("inliner, clang, --no-plugin", source, "inline", "--no-plugin")):
            figures[what][module] = over_floor(bench, *path)
    for what, values in figures.items():
        bench.report_each(f"{what}: run over the floor", values, "x",
                          most=None if "--no-plugin" in what else TARGET)


def measure_spinning(bench):
    """Where no core is spare, being allowed to spin must cost nothing."""
    cores = os.sched_getaffinity(0)
    busy, single = {}, {}
    for module in bench.modules:
        run = [bench.mlgodb, "run", "--", *bench.compile(module, "-o", "/dev/null")]
        jobs = [f"job{number}" for number in range(len(cores))]
        pathlib.Path("jobs.mk").write_text(
            f"all: {' '.join(jobs)}\n{' '.join(jobs)}:\n\t{shlex.join(run)}\n")
        for figures, command in ((busy, ["make", "-j", "-f", "jobs.mk"]),
                                 (single, ["taskset", "-c", str(min(cores)), *run])):
            figures[module] = bench.ratios(["env", "MLGODB_NO_SPIN=1", *command], command)[0]
    bench.report_each("make -j on every core, over the same with MLGODB_NO_SPIN", busy, "x",
                      most=1.05)
    bench.report_each("run on one core, over the same with MLGODB_NO_SPIN", single, "x", most=1.05)


def measure_audit(bench):
    figures = {}
    for module in bench.modules:
        command = bench.compile(module)
        figures[module] = bench.ratios(command, [bench.mlgodb, "run", "--audit", "--", *command])[0]
    bench.report_each("run --audit, over the plain compile", figures, "x", most=3)


def measure(bench):
    measure_paths(bench)
    measure_spinning(bench)
    measure_audit(bench)
