"""tune's trials, with sketches and without

Without the plugin every trial is compiled whole. The two searches take turns, in one order and then
the other, each with one job and ten seconds at -Oz. The rates include the first builds and those
that confirm a gain.
"""
import json
import subprocess

import harness


def trials_a_second(bench, command, options):
    result = json.loads(subprocess.check_output(
        [bench.mlgodb, "tune", "--jobs", "1", "--budget", "0" if bench.quick else "10", "--json",
         "--no-trace", *options, "--", *command]))
    return result["trials"] / result["seconds"]


def measure(bench):
    modules = bench.modules[:1] if bench.quick else [
        harness.write_stb_module(f"{name}.c", name) for name in ("image_write", "truetype", "ds")]
    ratios = {}
    for turn, module in enumerate(modules):
        command = bench.compile(module, "-Oz")
        bench.decisions(command)  # builds the plugin
        step = -1 if turn % 2 else 1
        sketched, whole = [trials_a_second(bench, command, options)
                           for options in [[], ["--no-plugin"]][::step]][::step]
        ratios[module] = sketched / whole
    bench.report_each("trials a second, over those without the plugin", ratios, "x", least=2)
