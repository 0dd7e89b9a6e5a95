#!/usr/bin/env python3
"""Measures mlgodb against its speed targets, each beside a reference taken in the same run.

Run it on a quiet machine. It takes about 45 minutes and 2 GB in TMPDIR. The status is 1
if a target was missed.
"""
import argparse
import importlib
import os
import sys
import tempfile

# Each names a module, bench_NAME.py, whose docstring gives its method.
NAMES = ("run", "travel", "memory", "policy", "tune", "logs", "screen", "growth")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mlgodb", help="the program to measure")
    parser.add_argument("names", nargs="*", metavar="NAME", help="of " + ", ".join(NAMES))
    parser.add_argument("--quick", action="store_true",
                        help="try the benchmark itself on small inputs, and judge no target")
    options = parser.parse_intermixed_args()
    for name in set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark '{name}'; choose from {', '.join(NAMES)}")

    # The source tree may be read-only, and must stay clean.
    sys.dont_write_bytecode = True
    sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "support"))
    harness = importlib.import_module("harness")
    program = os.path.abspath(options.mlgodb)
    with tempfile.TemporaryDirectory(prefix="mlgodb-bench-") as folder:
        os.chdir(folder)
        for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            os.environ[variable] = folder
        bench = harness.Bench(program, options.quick)
        for name in options.names or NAMES:
            module = importlib.import_module("bench_" + name)
            print(f"\n{name}: {module.__doc__.splitlines()[0]}", flush=True)
            module.measure(bench)
    return bench.conclude()


if __name__ == "__main__":
    sys.exit(main())
