"""What the benchmarks share: inputs, timing, and the report."""
import collections
import contextlib
import json
import os
import pathlib
import select
import statistics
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


def write_stb_module(name, *libraries):
    """A module that holds those libraries of libstb-dev."""
    pathlib.Path(name).write_text("".join(
        f"#define STB_{library.upper()}_IMPLEMENTATION\n#include <stb/stb_{library}.h>\n"
        for library in libraries))
    return os.path.abspath(name)


class Bench:
    def __init__(self, mlgodb, quick):
        self.mlgodb, self.quick = mlgodb, quick
        self.repeats = 1 if quick else 5
        self.verdicts = collections.Counter()
        self.modules = [str(TESTS / "inputs" / name) for name in (
            ("reader.c", "pressure.c") if quick else ("regex.cpp", "image.c"))]
        if not quick:
            self.modules.append(write_stb_module("truetype.c", "truetype"))

    @staticmethod
    def compile(module, *options):
        return ["clang++-22" if module.endswith(".cpp") else "clang-22", "-O2", "-w", "-c", module,
                *options]

    def decisions(self, command, *options):
        """Those of a run with these options."""
        cost([self.mlgodb, "run", "--force", "--trace", "last.trace", *options, "--", *command])
        return self.read("last.trace")

    def read(self, trace):
        lines = subprocess.check_output([self.mlgodb, "dump", "--format", "jsonl", trace])
        return [json.loads(line) for line in lines.splitlines()]

    def fastest(self, *commands, statuses=(0,)):
        """The least time of each. They take turns, so that a slow spell touches all alike."""
        rounds = [[cost(command, statuses).seconds for command in commands]
                  for _ in range(self.repeats)]
        return [min(times) for times in zip(*rounds)]

    def ratios(self, reference, *contenders):
        """The time of each contender over that of the reference.

        A machine's speed drifts, so they take turns, in one order and then the other, and each
        ratio is the median of the rounds' own.
        """
        rounds = []
        for turn in range(self.repeats):
            step = -1 if turn % 2 else 1
            times = [cost(command).seconds for command in [reference, *contenders][::step]][::step]
            rounds.append([seconds / times[0] for seconds in times[1:]])
        return [statistics.median(ratios) for ratios in zip(*rounds)]

    def report_each(self, what, values, unit, most=None, least=None):
        """Takes a value for each module, and gives the worst first."""
        print(f"  {what}", flush=True)
        for module in sorted(values, key=values.get, reverse=least is None):
            self.report(f"  {os.path.basename(module)}", values[module], unit, most, least)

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
