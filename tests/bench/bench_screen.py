"""the screen, on a trace of a million decisions, and at rest

It runs on a pseudo-terminal. A key's time ends with the last byte that it draws. Idle time is what
the scheduler counts for mlgodb and all its compilers, once a live session has stopped drawing.
"""
import os
import pathlib
import statistics
import time

import harness
import synthetic
import terminal

PAGE_DOWN, PAGE_UP = b"\x1b[6~", b"\x1b[5~"
KEYS = [b"G", b"k", PAGE_UP, b"u", b"g", b"j", PAGE_DOWN, b" ", b"\t", b"z", b"z"]
IDLE_SECONDS = 2


def processor_seconds(pid):
    folder = pathlib.Path(f"/proc/{pid}/task/{pid}")
    return (int((folder / "schedstat").read_text().split()[0]) / 1e9
            + sum(map(processor_seconds, (folder / "children").read_text().split())))


def replay(bench):
    with terminal.Terminal([bench.mlgodb, "replay", "long.trace"]) as screen:
        first = screen.first_screen()
        screen.settle(0.3)
        return first, [screen.press(key) for key in [b"j", *KEYS]]


def measure(bench):
    count = 10**4 if bench.quick else 10**6
    harness.cost(synthetic.recording_command(bench.mlgodb, "long.trace", count))
    firsts, presses = zip(*(replay(bench) for _ in range(bench.repeats)))
    os.remove("long.trace")
    each_key = [statistics.median(times) for times in zip(*presses)]
    bench.report(f"{count:,} decisions: the first screen", 1000 * min(firsts), "ms", most=100)
    bench.report("  a key press, median", 1000 * statistics.median(each_key), "ms")
    bench.report("  the slowest key", 1000 * max(each_key), "ms", most=16)

    source = str(harness.TESTS / "inputs" / "mandatory.c")
    with terminal.Terminal([bench.mlgodb, "--", "clang-22", "-O2", "-c", source]) as screen:
        screen.first_screen()
        screen.settle(IDLE_SECONDS)
        before = processor_seconds(screen.process.pid)
        time.sleep(IDLE_SECONDS)
        used = processor_seconds(screen.process.pid) - before
    bench.report(f"processor time in {IDLE_SECONDS} s of a paused session", 1000 * used, "ms",
                 most=0)
