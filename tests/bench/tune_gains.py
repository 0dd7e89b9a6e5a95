#!/usr/bin/env python3
"""Compares `mlgodb tune` with one pass of single flips, on small C modules from libstb-dev.

The pass takes the decisions in order, flips each, and keeps the flip if the object shrinks.
"""

import argparse
import json
import pathlib
import subprocess
import tempfile
from typing import Any

MODULES = ["stb_dxt", "stb_ds", "stb_include", "stb_sprintf", "stb_rect_pack", "stb_image_write"]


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
    tuned = compile_with(arguments.mlgodb, ["tune", "--budget", arguments.budget], command)
    plain = tuned["baseline_size"]
    flipped = flip_once(arguments.mlgodb, command)
    return (
        f"{module:<17}{tuned['decisions']:>9}{plain:>9,}{1 - flipped / plain:>10.2%}"
        f"{1 - tuned['size'] / plain:>8.2%}{tuned['trials']:>8}{tuned['seconds']:>9.1f}"
        f"{tuned['trials'] / tuned['seconds']:>10.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mlgodb")
    parser.add_argument("modules", nargs="*", default=MODULES, help="stb headers, without .h")
    parser.add_argument("--budget", default="60", help="tune's, in seconds")
    parser.add_argument("--compiler", default="clang-22")
    parser.add_argument("--level", default="-Oz")
    arguments = parser.parse_args()
    print("module           decisions  plain B  one pass    tune  trials  seconds  trials/s")
    with tempfile.TemporaryDirectory() as folder:
        for module in arguments.modules:
            print(measure(arguments, module, pathlib.Path(folder)), flush=True)


if __name__ == "__main__":
    main()
