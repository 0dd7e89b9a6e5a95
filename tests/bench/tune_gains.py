#!/usr/bin/env python3
"""Compares `mlgodb tune` with one pass of single flips, on small C modules from libstb-dev.

The pass takes the decisions in order, flips each, and keeps the flip if the object shrinks.

With --allocator it tunes the evictions of two loops instead. Each object is linked with a driver
that prints a checksum, and the two programs take turns. Their time is the least user time of all
turns, and the noise is how far the plain program's median lies above its least.

With --program it tunes mlgodb's own source as one program, at -Oz and linked, and exports the
advice. The compiler alone then builds the program with and without it, and the tuned one has to
print the same as the plain one for a trace. It needs a configured tree beside the given mlgodb.
"""

import argparse
import json
import os
import pathlib
import resource
import shlex
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

MODULES = ["stb_dxt", "stb_ds", "stb_include", "stb_sprintf", "stb_rect_pack", "stb_image_write"]
TOP = pathlib.Path(__file__).resolve().parents[2]
INPUTS = TOP / "tests" / "inputs"
LOOPS = {
    "pressure": ("unsigned long f(long *, int);", "p[0] = f(p, 1000) + i"),
    "hot_loop": ("void churn(long *, int);", "churn(p, 1000)"),
}
DRIVER = """#include <stdio.h>
%s
int main(void) {
    long p[18];
    for (int i = 0; i < 18; i++) p[i] = i * 77 + 5;
    for (int i = 0; i < 40000; i++) %s;
    for (int i = 0; i < 18; i++) printf("%%lx\\n", p[i]);
}
"""
TURNS = 9


def compile_with(mlgodb: str, options: list[str], command: list[str]) -> dict[str, Any]:
    done = subprocess.run(
        [mlgodb, *options, "--json", "--no-trace", "--", *command],
        check=True, stdout=subprocess.PIPE, text=True,
    )
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def flip_once(mlgodb: str, command: list[str]) -> int:
    best = compile_with(mlgodb, ["run"], command)
    kept: list[int] = []
    index = 0
    while index < best["decisions"]:
        flipped = " || ".join(f"index == {flip}" for flip in [*kept, index])
        policy = f"expr:({flipped}) ? !default : default"
        trial = compile_with(mlgodb, ["run", "--policy", policy], command)
        if trial["size"] < best["size"]:
            best = trial
            kept.append(index)
        index += 1
    return int(best["size"])


def measure(arguments: argparse.Namespace, module: str, folder: pathlib.Path) -> str:
    source = folder / f"{module}.c"
    source.write_text(
        f"#include <string.h>\n#define {module.upper()}_IMPLEMENTATION\n#include <stb/{module}.h>\n"
    )
    command = [arguments.compiler, arguments.level, "-w", "-c", str(source), "-o", f"{source}.o"]
    budget = arguments.budget or "60"
    tuned = compile_with(arguments.mlgodb, ["tune", "--budget", budget], command)
    plain = tuned["baseline_size"]
    flipped = flip_once(arguments.mlgodb, command)
    return (
        f"{module:<17}{tuned['decisions']:>9}{plain:>9,}{1 - flipped / plain:>10.2%}"
        f"{1 - tuned['size'] / plain:>8.2%}{tuned['trials']:>8}{tuned['seconds']:>9.1f}"
        f"{tuned['trials'] / tuned['seconds']:>10.1f}"
    )


def run_program(program: pathlib.Path) -> tuple[bytes, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    output = subprocess.check_output([program])
    return output, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def measure_loop(arguments: argparse.Namespace, loop: str, folder: pathlib.Path) -> str:
    compiler = [arguments.compiler, "-O2"]
    command = [*compiler, "-w", "-Dmain=own_main", "-c", str(INPUTS / f"{loop}.c"), "-o"]
    subprocess.run([*command, folder / "plain.o"], check=True)
    options = ["tune", "--objective", "allocation", "--budget", arguments.budget or "20"]
    tuned = compile_with(arguments.mlgodb, options, [*command, str(folder / "tuned.o")])
    (folder / "driver.c").write_text(DRIVER % LOOPS[loop])
    for name in ("plain", "tuned"):
        subprocess.run([*compiler, "driver.c", f"{name}.o", "-o", name], check=True, cwd=folder)
    turns = [(run_program(folder / "plain"), run_program(folder / "tuned")) for _ in range(TURNS)]
    if any(plain[0] != other[0] for plain, other in turns):
        raise SystemExit(f"{loop}: the tuned program prints another result")
    plain_times = [plain[1] for plain, _ in turns]
    least = min(plain_times)
    return (
        f"{loop:<10}{tuned['baseline_size']:>12,.1f}{tuned['reward']:>8.1%}{tuned['trials']:>8}"
        f"{least:>9.3f}{min(other[1] for _, other in turns) / least - 1:>+12.1%}"
        f"{statistics.median(plain_times) / least - 1:>7.1%}"
    )


def make_expands(tree: pathlib.Path, text: str) -> list[str]:
    rule = f"expand: ; $(info {text})"
    printed = subprocess.check_output(
        ["make", "-s", "--no-print-directory", "--eval", rule, "expand"], cwd=tree, text=True)
    return shlex.split(printed.splitlines()[-1])


def measure_program(arguments: argparse.Namespace, folder: pathlib.Path) -> str:
    tree = pathlib.Path(arguments.mlgodb).resolve().parent
    flags = make_expands(tree, "$(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CPPFLAGS) -std=gnu17")
    libraries = make_expands(tree, "$(LIBRARIES_LIBS) $(LIBS)")
    link = [arguments.compiler, "-fuse-ld=lld", "-Wl,--gc-sections", *libraries]
    sources = [path for path in sorted(TOP.glob("src/**/*.c")) if path.parent.name != "preload"]
    objects = [str(folder / f"{number}.o") for number in range(len(sources))]
    commands = [
        [arguments.compiler, arguments.level, "-w", *flags, "-c", str(source), "-o", output]
        for source, output in zip(sources, objects)
    ]
    (folder / "compile_commands.json").write_text(json.dumps([
        {"directory": str(tree), "file": str(source), "arguments": command}
        for source, command in zip(sources, commands)
    ]))

    def ask(*words: str) -> Any:
        return json.loads(subprocess.check_output([tree / "mlgodb", *words, "--json"], cwd=folder))

    def build(more: list[str]) -> tuple[int, bytes]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda words: subprocess.check_call(words + more, cwd=tree), commands))
        subprocess.check_call([*link, *objects, "-o", folder / "program"])
        sizes = subprocess.check_output(["size", folder / "program"], text=True)
        dump = [folder / "program", "dump", TOP / "tests" / "data" / "version-1.trace"]
        return int(sizes.splitlines()[1].split()[0]), subprocess.check_output(dump)

    tuned = ask("tune", "--corpus", ".", "--out", "tuned", "--exportable",
                "--link", shlex.join(link), "--budget", arguments.budget or "600")
    exported = ask("export", "tuned", "--format", "replay", "-o", "replay.txt")
    plain, expected = build([])
    size, printed = build(exported["flags"])
    if (plain, size) != (tuned["linked_baseline_size"], tuned["linked_size"]):
        raise SystemExit(f"the compiler alone gives {size} B against {plain} B, unlike tune")
    if printed != expected:
        raise SystemExit("the tuned program prints another result")
    return (
        f"{len(sources):>7}{plain:>10,}{size:>10,}{1 - size / plain:>8.2%}"
        f"{exported['overrides']:>11}{tuned['trials']:>8}{tuned['seconds']:>9.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mlgodb")
    parser.add_argument("modules", nargs="*", default=MODULES, help="stb headers, without .h")
    parser.add_argument("--budget", help="in seconds (default 60; allocator 20; program 600)")
    parser.add_argument("--program", action="store_true", help="tune mlgodb's own source, linked")
    parser.add_argument("--allocator", action="store_true", help="tune evictions, not inlining")
    parser.add_argument("--compiler", default="clang-22")
    parser.add_argument("--level", default="-Oz")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.program:
            print("modules   plain B   tuned B    gain  overrides  trials  seconds")
            print(measure_program(arguments, pathlib.Path(folder)))
            return
        if arguments.allocator:
            print("loop       plain score    gain  trials  plain s  tuned time  noise")
            for loop in LOOPS:
                print(measure_loop(arguments, loop, pathlib.Path(folder)), flush=True)
            return
        print("module           decisions  plain B  one pass    tune  trials  seconds  trials/s")
        for module in arguments.modules:
            print(measure(arguments, module, pathlib.Path(folder)), flush=True)


if __name__ == "__main__":
    main()
