#!/usr/bin/env python3
"""Runs a command, and prints the highest proportional set size that it reached with all of its
descendants, in MiB, and how many processes there were then.

Forks come and go while they are read one by one, which would count shared pages twice or not at
all. So they are stopped for each sample.
"""
import collections
import contextlib
import os
import pathlib
import signal
import subprocess
import sys
import time

Sample = collections.namedtuple("Sample", "mebibytes processes")


def read(pid, name):
    with contextlib.suppress(OSError):
        return pathlib.Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def family(root):
    children = collections.defaultdict(list)
    for pid in filter(str.isdigit, os.listdir("/proc")):
        fields = read(pid, "stat").rpartition(")")[2].split()
        if fields:
            children[int(fields[1])].append(int(pid))
    found = [root]
    for pid in found:
        found += children[pid]
    return found


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def sample(root):
    send([root], signal.SIGSTOP)
    pids = family(root)
    try:
        send(pids, signal.SIGSTOP)
        lines = [line for pid in pids for line in read(pid, "smaps_rollup").splitlines()]
    finally:
        send(reversed(pids), signal.SIGCONT)
    return Sample(sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024,
                  len(pids))


def peak(command, seconds=0.02, **streams):
    """Lets the command work for that long between samples, and for at least half of the time."""
    highest = Sample(0, 0)
    with subprocess.Popen(command, **streams) as process:
        while process.poll() is None:
            began = time.monotonic()
            highest = max(highest, sample(process.pid))
            time.sleep(max(seconds, time.monotonic() - began))
    if process.returncode:
        sys.exit(f"{command} gave {process.returncode}")
    return highest


if __name__ == "__main__":
    print("peak: %.0f MiB in %d processes" % peak(sys.argv[1:]))
