"""What the benchmarks share: inputs, timing, and the report."""
import collections
import contextlib
import json
import os
import pathlib
import select
import subprocess
import sys
import tempfile
import time

TESTS = pathlib.Path(__file__).absolute().parent.parent
SAMPLE_SECONDS = 0.005

Cost = collections.namedtuple("Cost", "seconds heap")


def heap_of(pid):
    """Resident bytes that no file backs, so that a mapped log does not count."""
    with contextlib.suppress(OSError):
        for line in pathlib.Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("RssAnon:"):
                return int(line.split()[1]) * 1024
    return 0


def cost(command, statuses=(0,), sample_heap=False):
    """Runs a command with its output thrown away, for its wall time and its highest heap."""
    with tempfile.TemporaryFile() as errors:
        started, heap = time.perf_counter(), 0
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   stderr=errors)
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], SAMPLE_SECONDS if sample_heap else None)[0]:
            heap = max(heap, heap_of(process.pid))
        seconds = time.perf_counter() - started
        os.close(ended)
        if process.wait() not in statuses:
            errors.seek(0)
            sys.exit(f"{command} gave {process.returncode}:\n{errors.read()[-2000:].decode()}")
    return Cost(seconds, heap)


class Bench:
    def __init__(self, mlgodb, quick):
        self.mlgodb, self.quick = mlgodb, quick
        self.repeats = 1 if quick else 3
        self.verdicts = collections.Counter()
        inlined, evicted = ("mandatory.c", "pressure.c") if quick else ("regex.cpp", "image.c")
        self.compiles = {
            "inline": ["clang-22" if quick else "clang++-22", "-O2", "-c",
                       str(TESTS / "inputs" / inlined)],
            "evict": ["clang-22", "-O2", "-c", str(TESTS / "inputs" / evicted)],
        }
        self.recorded = {}

    def decisions(self, advisor):
        """Those of the advisor's compile under the default policy, without the plugin."""
        if advisor not in self.recorded:
            trace = advisor + ".trace"
            cost([self.mlgodb, "run", "--advisor", advisor, "--no-plugin", "--trace", trace, "--",
                  *self.compiles[advisor]])
            self.recorded[advisor] = self.read(trace)
        return self.recorded[advisor]

    def read(self, trace):
        lines = subprocess.check_output([self.mlgodb, "dump", "--format", "jsonl", trace])
        return [json.loads(line) for line in lines.splitlines()]

    def fastest(self, *commands, statuses=(0,)):
        """The least time of each. They take turns, so that a slow spell touches all alike."""
        rounds = [[cost(command, statuses).seconds for command in commands]
                  for _ in range(self.repeats)]
        return [min(times) for times in zip(*rounds)]

    def report(self, what, value, unit, most=None, least=None):
        line = f"  {what:<62}{value:>10.2f} {unit:<5}"
        if most is not None or least is not None:
            met = value <= most if least is None else value >= least
            verdict = "not judged" if self.quick else "met" if met else "MISSED"
            self.verdicts[verdict] += 1
            line += f"at most {most}" if least is None else f"at least {least}"
            line += f": {verdict}"
        print(line.rstrip(), flush=True)

    def conclude(self):
        print("\ntargets:", ", ".join(f"{n} {verdict}" for verdict, n in self.verdicts.items()))
        return 1 if self.verdicts["MISSED"] else 0
