"""changing a decision, with checkpoints and by re-execution

A --batch session goes to the decision, and changes it without a pause.
The time runs from just before `advise` until the next decision's callee has been printed, and is
the median of several sessions.
"""
import statistics
import subprocess
import sys
import time

MARK = 987654321


def latency(bench, preparation, advice, options):
    script = [*preparation, f"print {MARK}", f"advise {advice}", "print callee"]
    command = [bench.mlgodb, "--batch", "--no-trace", *options,
               *(word for line in script for word in ("--ex", line)),
               "--", *bench.compile(bench.modules[0])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as session:
        lines = [(time.perf_counter(), line.strip()) for line in session.stdout]
    if session.returncode:
        sys.exit(f"{command} failed: {lines[-3:]}")
    times = [at for at, line in lines if not line.startswith("mlgodb:")]
    return times[-1] - next(at for at, line in lines if line == str(MARK))


def measure(bench):
    decisions = bench.decisions(bench.compile(bench.modules[0]))
    index = 1 if bench.quick else 4000
    advice = 1 - decisions[index]["advice"]
    arrive = [f"goto {index}"]
    cases = {f"changing decision {index:,} in the past": [f"goto {len(decisions) - 1}", *arrive],
             f"overriding decision {index:,} at the frontier": arrive}
    for name, preparation in cases.items():
        forked, fresh = (
            statistics.median(latency(bench, preparation, advice, options)
                              for _ in range(bench.repeats))
            for options in ([], ["--no-checkpoints"]))
        bench.report(name, forked * 1000, "ms", most=100)
        bench.report("  by re-execution", fresh * 1000, "ms")
        bench.report("  sooner than re-execution", fresh / forked, "x", least=20)
