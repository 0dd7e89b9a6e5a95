"""hosting a compile, beside the floor and a Python host

The floor is the same compile with no host: it reads the same advice from a regular file, and writes
its observations to another. For the inliner it also writes the remarks that name the sites. Each
time is the least of several, by the wall clock.
"""
import os
import pathlib
import struct
import sys

import python_host
import refhost
from harness import cost


def floor_command(bench, advisor, decisions):
    advice = [decision["advice"] for decision in decisions]
    pathlib.Path(advisor + ".in").write_bytes(struct.pack(f"={len(advice)}q", *advice))
    flags = [flag.format(advisor) for flag in refhost.FLAGS[advisor]]
    flags += refhost.WITH_DEFAULT if advisor == "inline" else []
    return bench.compiles[advisor] + refhost.spelled("clang", flags)


def measure_plugin(bench):
    """Without -g a second compile names the variables. LLVM's choices ask fewer questions."""
    run = [bench.mlgodb, "run", "--advisor", "evict"]
    command = bench.compiles["evict"]
    cost([*run, "--trace", "plugin.trace", "--", *command])
    decisions = bench.read("plugin.trace")
    floor = floor_command(bench, "evict", decisions)
    bare, ours, bare_debug, ours_debug = bench.fastest(
        floor, [*run, "--", *command], [*floor, "-g"], [*run, "--", *command, "-g"])
    bench.report(f"with the plugin, {len(decisions):,} decisions: the floor", bare, "s")
    bench.report("  run, over the floor", ours / bare, "x", most=1.15)
    bench.report("  the same with -g", ours_debug / bare_debug, "x", most=1.15)


def measure_inliner_plugin(bench):
    """The audit is set beside the plain compile, which has no advisor at all."""
    command = bench.compiles["inline"]
    run = [bench.mlgodb, "run", "--advisor", "inline"]
    cost([*run, "--", *command])
    floor = floor_command(bench, "inline", bench.decisions("inline"))
    plain, bare, ours, audit = bench.fastest(
        command, floor, [*run, "--", *command], [*run, "--audit", "--", *command])
    bench.report("the inliner with the plugin: the floor without remarks", bare, "s")
    bench.report("  run, over that floor", ours / bare, "x", most=1.15)
    bench.report("  run --audit, over the plain compile", audit / plain, "x", most=3)


def measure(bench):
    remarks = ["-Xclang", "-opt-record-file", "-Xclang", "remarks.yaml",
               "-Xclang", "-opt-record-passes", "-Xclang", "inline"]
    for advisor, command in bench.compiles.items():
        floor = floor_command(bench, advisor, bench.decisions(advisor))
        floors = [floor, floor + remarks] if advisor == "inline" else [floor]
        ours, python, *bare = bench.fastest(
            [bench.mlgodb, "run", "--advisor", advisor, "--no-plugin", "--", *command],
            [sys.executable, python_host.__file__, "host", advisor, *command], *floors)
        decisions = bench.decisions(advisor)
        name = os.path.basename(command[-1])
        bench.report(f"{name}, {len(decisions):,} decisions of {advisor}: the floor", bare[-1], "s")
        bench.report("  run, over the floor", ours / bare[-1], "x", most=1.15)
        if advisor == "inline":
            named = sum(decision["site"] is not None for decision in decisions)
            bench.report("  run, over the floor without remarks", ours / bare[0], "x")
            bench.report("  sites named", 100 * named / len(decisions), "%", least=100)
        bench.report("  a printing Python host, over the floor", python / bare[0], "x")
    measure_plugin(bench)
    measure_inliner_plugin(bench)
