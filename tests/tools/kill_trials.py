#!/usr/bin/env python3
"""Kills mlgodb or its compilers at seeded random moments, and checks what is left.

    kill_trials.py COUNT

It works in the current folder, which holds mandatory.c, and prints a tally as JSON.
"""
import collections
import concurrent.futures
import contextlib
import ctypes
import json
import os
import pathlib
import random
import signal
import stat
import subprocess
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
PATIENCE = 120
CALLS = 60
SOURCE = "int sink(int); int f(int x) { return sink(x) + 1; }\n" + "".join(
    f"int g{i}(int x) {{ return f(x); }}\n" for i in range(CALLS))
# The compiler itself says which advice reached it, in a file that outlasts mlgodb.
WITNESS = """#!/bin/sh
case "$*" in
*-###*) exec "$@" ;;
*channel-base*) exec "$@" -mllvm -interactive-model-runner-echo-reply 2>>answered ;;
esac
exec "$@"
"""


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.001)


def descendants(pid):
    children = []
    with contextlib.suppress(OSError):
        children = pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [found for child in map(int, children) for found in (child, *descendants(child))]


def is_compiler(pid):
    with contextlib.suppress(OSError):
        return "clang" in os.path.basename(os.readlink(f"/proc/{pid}/exe"))
    return False


def all_have_ended():
    """Orphans come to this process, so having no child means that nothing is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


class Trial:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.folder = pathlib.Path(f"trial{seed}").absolute()
        self.scratch = self.folder / "tmp"
        self.scratch.mkdir(parents=True)
        self.environment = {**os.environ, "TMPDIR": str(self.scratch)}
        self.by_hand = seed % 2
        self.advice = [self.dice.randrange(2) for _ in range(CALLS - 1)]

    def start(self):
        """By hand there are side runs and checkpoints; under a policy, a separate cc1."""
        (self.folder / "calls.c").write_text(SOURCE)
        (self.folder / "witness").write_text(WITNESS)
        (self.folder / "script").write_text("".join(
            f"print callee\nadvise {advice}\nprint {advice}\n" for advice in self.advice))
        options = (["--batch", "-x", "script"] if self.by_hand else
                   ["run", "--policy", "random:1", "--size-cap=off", "--launcher", "sh witness"])
        command = ["clang-22", "-O1", "-c", "calls.c"]
        command += [] if self.by_hand else ["-fno-integrated-cc1"]
        with open(self.folder / "answered", "a") as out:
            return subprocess.Popen(["mlgodb", *options, "--trace", "t", "--", *command], umask=0,
                                    cwd=self.folder, env=self.environment, stdout=out,
                                    stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))

    def answered(self):
        words = (self.folder / "answered").read_text().split()
        return [int(word) for word in words if word in ("0", "1")]

    def check_privacy(self):
        fifos = 0
        for folder in self.scratch.glob("mlgodb*"):
            with contextlib.suppress(FileNotFoundError):
                for mode in (path.lstat().st_mode for path in (folder, *folder.iterdir())):
                    assert stat.S_ISREG(mode) or not mode & 0o077, f"{folder} is not private"
                    fifos += stat.S_ISFIFO(mode)
        return fifos

    def mlgodb(self, *words):
        return subprocess.run(["mlgodb", *words], cwd=self.folder, env=self.environment, text=True,
                              capture_output=True, timeout=PATIENCE, check=True).stdout

    def check_trace(self):
        answered, lines = self.answered(), []
        if answered:
            lines = self.mlgodb("dump", "--format", "jsonl", "t").splitlines()
            recorded = [json.loads(line)["advice"] for line in lines]
            assert recorded[:len(answered)] == answered, "an answered decision was lost"
        return {"midway": 0 < len(answered) < CALLS - 1,
                "with_plugin": any('"stack":[' in line for line in lines)}

    def check_scratch(self, had_no_warning):
        stale = any(self.scratch.glob("mlgodb*"))
        assert had_no_warning or not stale, "scratch was left behind"
        if stale:
            self.mlgodb("run", "--no-trace", "--", "clang-22", "-O2", "-c", "../mandatory.c")
            assert not any(self.scratch.glob("mlgodb*")), "stale scratch was not cleared"
        return stale

    def run(self):
        number = self.dice.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
        progress = self.dice.choice([0, 1, self.dice.randrange(CALLS // 2)])
        host = self.start()
        wait_until(lambda: len(self.answered()) >= progress or host.poll() is not None, "it began")
        time.sleep(self.dice.random() * (0.002 if progress else 0.1))
        fifos = self.check_privacy()
        compilers = list(filter(is_compiler, descendants(host.pid)))
        if compilers and self.dice.randrange(3) == 0:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.dice.choice(compilers), number)
        else:
            host.send_signal(number)
        status = host.wait(PATIENCE)
        assert status >= 0 or status == -number, f"mlgodb died of signal {-status}"
        wait_until(all_have_ended, "every process had ended")
        return {"trials": 1, "fifos": fifos, "several_compilers": len(compilers) > 1,
                **self.check_trace(),
                "stale": self.check_scratch(status == -signal.SIGKILL)}


def run_trial(seed):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        return Trial(seed).run()
    except (AssertionError, subprocess.SubprocessError) as failure:
        raise SystemExit(f"seed {seed}: {failure}") from failure
    finally:
        for pid in descendants(os.getpid()):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def main(count):
    tally = collections.Counter()
    # Much of a trial is a guardian's wait between SIGTERM and SIGKILL.
    with concurrent.futures.ProcessPoolExecutor(4) as pool:
        for result in pool.map(run_trial, range(count)):
            tally.update({name: int(value) for name, value in result.items()})
    print(json.dumps(tally))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
