"""the memory of mlgodb and all its compilers, on a module the size of SQLite

It is the sum of their proportional set sizes, taken from outside; see process_memory.py. The module
is generated. A session has settled when it draws nothing more, which is after its scout has ended.
"""
import json
import os
import pathlib
import random
import subprocess

import process_memory
import terminal

DEFAULT_BOUND = 2048
SMALL_BOUND = 1000
SILENT = dict(stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def statement(dice, number):
    field, other = dice.randrange(16), dice.randrange(16)
    value = dice.randrange(2, 999)
    near = f"f{dice.randrange(max(number - 50, 0), number)}" if number else "outside"
    return dice.choice([
        f"if (p->v[{field}] > {value}) x += {near}(p->next, x ^ {value});",
        f"if (x & {value}) p->v[{field}] = small{dice.randrange(100)}(p, x);",
        f"for (struct s *q = p; q; q = q->next) x += q->v[{field}] * {value};",
        f"if (x == p->v[{other}]) return outside(p, {value});",
        f"x = x * {value} + (p->v[{field}] >> {other}); p->v[{other}] ^= x;",
        f"switch (x & 3) {{ case 0: p->v[{field}]++; break; case 1: x -= p->v[{other}]; }}"])


def write_module(name, functions):
    dice = random.Random(1)
    lines = ["struct s { struct s *next; int v[16]; };", "int outside(struct s *, int);"]
    lines += [f"static int small{i}(struct s *p, int x) {{ return p->v[{i % 16}] * {i} + x; }}"
              for i in range(100)]
    for number in range(functions):
        lines.append(f"{'static ' * bool(number % 4)}int f{number}(struct s *p, int x) {{")
        lines += [statement(dice, number) for _ in range(dice.randrange(2, 22))]
        lines.append("return x; }")
    pathlib.Path(name).write_text("\n".join(lines) + "\n")
    return ["clang-22", "-Oz", "-w", "-c", name]


def session(command):
    """Its highest sample, and its last."""
    with terminal.Terminal(command) as screen:
        screen.first_screen()
        samples, silences = [], 0
        while silences < 20:
            silences = 0 if screen.drain(0.25) else silences + 1
            samples.append(process_memory.sample(screen.process.pid))
            # Being continued makes it draw the screen again.
            screen.drain(0.1)
        return max(samples), samples[-1]


def measure(bench):
    command = write_module("large.c", 40 if bench.quick else 4000)
    count = len(bench.decisions(command))
    bench.report(f"the plain compile ({count:,} inlining decisions)",
                 process_memory.peak(command).mebibytes, "MiB")
    going = [bench.mlgodb, "--no-trace", "--ex", f"goto {count * 3 // 4}", "--", *command]
    for bound, setting in ((DEFAULT_BOUND, ""), (SMALL_BOUND, SMALL_BOUND)):
        highest, last = session(["env", f"MLGODB_MEMORY_MIB={setting}", *going])
        bench.report("goto, three quarters through: peak", highest.mebibytes, "MiB", most=bound)
        bench.report(f"  settled, in {last.processes} processes", last.mebibytes, "MiB", most=bound)

    pathlib.Path("compile_commands.json").write_text(json.dumps([
        {"directory": os.getcwd(), "file": f"copy{i}.c",
         "arguments": write_module(f"copy{i}.c", 10 if bench.quick else 1000)} for i in range(16)]))
    for what, *words in (
            ("run, with a scout", "run", "--no-plugin", "--policy", 'expr:callee ~ "f*7"', "--",
             *command[:-1], "copy0.c"),
            ("tune -j 8", "tune", "-j", "8", "--budget", "5" if bench.quick else "90", "--",
             *command),
            ("corpus -j 16", "corpus", "compile_commands.json", "-j", "16", "--policy", "never")):
        highest = process_memory.peak(
            ["env", f"MLGODB_MEMORY_MIB={SMALL_BOUND}", bench.mlgodb, *words], 0.25, **SILENT)
        bench.report(f"{what}: peak", highest.mebibytes, "MiB", most=SMALL_BOUND)
