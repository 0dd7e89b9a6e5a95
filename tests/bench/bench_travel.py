"""changing a past decision, with checkpoints and by re-execution

A --batch session compiles to the last decision. It then goes to seeded random ones, and changes
each without a pause, always from the first branch. A time runs from just before `advise` until the
next decision has been printed with its callee, or its variable. The figure is the time that 19 in
20 changes do not pass.
"""
import math
import random
import statistics
import subprocess
import sys
import time

START, END = 987654321, 987654322
NAMES = {"inline": "print callee", "evict": "print variable"}


def other_advice(decision, advisor):
    if advisor == "inline":
        return [1 - decision["advice"]]
    return [i for i, legal in enumerate(decision["features"]["mask"])
            if legal and i != decision["advice"]]


def choose_changes(decisions, advisor, count):
    dice = random.Random(1)
    open_ones = [decision for decision in decisions[:-1] if other_advice(decision, advisor)]
    return [(decision["index"], dice.choice(other_advice(decision, advisor)))
            for decision in dice.sample(open_ones, min(count, len(open_ones)))]


def latencies(bench, module, advisor, last, changes, *options):
    script = [f"goto {last}"]
    for index, advice in changes:
        script += ["branch 0", f"goto {index}", f"print {START}", f"advise {advice}",
                   NAMES[advisor], f"print {END}"]
    command = [bench.mlgodb, "--batch", "--no-trace", "--advisor", advisor, *options,
               *(word for line in script for word in ("--ex", line)), "--", *bench.compile(module)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as session:
        lines = [(time.perf_counter(), line.strip()) for line in session.stdout]
    if session.returncode:
        sys.exit(f"{command} failed: {lines[-3:]}")
    starts, ends = ([at for at, line in lines if line == str(mark)] for mark in (START, END))
    return [1000 * (end - start) for start, end in zip(starts, ends)]


def measure(bench):
    for advisor in NAMES:
        slow, middle, sooner = {}, {}, {}
        for module in bench.modules:
            decisions = bench.decisions(bench.compile(module), "--advisor", advisor)
            changes = choose_changes(decisions, advisor, 2 if bench.quick else 40)
            if not changes:
                continue
            case = bench, module, advisor, len(decisions) - 1
            times = latencies(*case, changes)
            fresh = latencies(*case, changes[:3], "--no-checkpoints")
            slow[module] = sorted(times)[math.ceil(0.95 * len(times)) - 1]
            middle[module] = statistics.median(times)
            sooner[module] = sum(fresh) / sum(times[:3])
        bench.report_each(f"{advisor}: 19 changes in 20 take at most", slow, "ms", most=100)
        bench.report_each(f"{advisor}: the median", middle, "ms")
        bench.report_each(f"{advisor}: sooner than re-execution", sooner, "x", least=20)
