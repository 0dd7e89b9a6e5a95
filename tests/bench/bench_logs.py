"""logs of 1 GB, beside md5sum and a Python reader

The logs repeat real observations, and are in the page cache. Python is given a small log of the
same content, so `dump` is compared with it by the byte.
"""
import os
import sys

import harness
import python_reader
import synthetic
import terminal

DUMP_TARGETS = {"inline": 20, "evict": 10}


def first_screen(bench):
    with terminal.Terminal([bench.mlgodb, "replay", "large.log"]) as screen:
        return screen.first_screen()


def measure_log(bench, advisor):
    count = synthetic.write_log("large.log", advisor, 10**7 if bench.quick else 10**9)
    synthetic.write_log("small.log", advisor, 10**6 if bench.quick else 2 * 10**7)
    size = os.path.getsize("large.log")
    bench.report(f"{advisor}, {size / 1e6:,.0f} MB, {count:,} decisions: the first screen",
                 1000 * min(first_screen(bench) for _ in range(bench.repeats)), "ms", most=100)

    commands = {name: [bench.mlgodb, name, "large.log"] for name in ("stats", "lint")}
    # lint gives 1 for the NaN that LLVM sends to the allocator.
    md5sum, *times = bench.fastest(["md5sum", "large.log"], *commands.values(), statuses=(0, 1))
    for (name, command), seconds in zip(commands.items(), times):
        bench.report(f"  {name}, over md5sum", seconds / md5sum, "x", most=2)
        heap = harness.cost(command, (0, 1), sample_heap=True).heap
        bench.report(f"  {name}, heap", heap / 1e6, "MB", most=200)

    ours, python = bench.fastest([bench.mlgodb, "dump", "large.log"],
                                 [sys.executable, python_reader.__file__, "small.log"])
    python_rate = os.path.getsize("small.log") / python
    bench.report("  the Python reader", python_rate / 1e6, "MB/s")
    bench.report("  dump, faster than that", size / ours / python_rate, "x",
                 least=DUMP_TARGETS[advisor])
    os.remove("large.log")


def measure(bench):
    for advisor in DUMP_TARGETS:
        measure_log(bench, advisor)
