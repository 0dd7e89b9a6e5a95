#!/usr/bin/env python3
"""Walks at random through steps, overrides and branches; checkpoints must change nothing.

    random_walk.py SEED COMPILER SOURCE [OPTION...]

Each branch must hold the same decisions and build the same object with checkpoints, without them,
and in a fresh verify. It works in the current folder, and prints a tally as JSON.
"""
import json
import pathlib
import random
import re
import subprocess
import sys

ADVISORS = ["inline", "evict", "priority"]
OUTPUTS = ("walk.o", "walk.dwo")


def mlgodb(*words):
    done = subprocess.run(["mlgodb", *words], text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"mlgodb {words} gave {done.returncode}:\n{done.stdout[-400:]}{done.stderr}")
    return done.stdout


def decisions(trace, *options):
    lines = mlgodb("dump", "--format", "jsonl", trace, *options).splitlines()
    return [json.loads(line) for line in lines]


class Walk:
    def __init__(self, seed, compiler, source, options):
        self.dice = random.Random(seed)
        self.options = ["--advisor", ",".join(ADVISORS), "--policy", f"random:{seed}",
                        "--size-cap=off", "--force", *options]
        self.command = [compiler, "-O2", "-g", "-gsplit-dwarf", "-c", source, "-o", OUTPUTS[0]]
        self.script = []

    def debug(self, trace, more, *options):
        commands = [word for line in self.script + more for word in ("--ex", line)]
        return mlgodb("--batch", *self.options, *options, "--trace", trace, *commands, "--",
                      *self.command)

    def legal_advice(self, decision):
        if decision["advisor"] == "inline":
            return [0, 1]
        if decision["advisor"] == "evict":
            return [i for i, legal in enumerate(decision["features"]["mask"]) if legal]
        return [self.dice.randrange(1 << 20) for _ in range(2)]

    def extend(self, advisor):
        """A rehearsal shows what lies on the present branch, and so which advice is legal."""
        branches = self.debug("rehearsal", ["complete", "info branches"]).count("branch ")
        choices = [d for d in decisions("rehearsal")[:-20] if d["advisor"] == advisor]
        target = self.dice.choice(choices)
        detour = self.dice.randrange(10)
        others = [a for a in self.legal_advice(target) if a != target["advice"]]
        # Asking for the projected size starts a side run, which leaves checkpoints on its way.
        self.script += ["info size", f"goto {target['index']}"]
        self.script += [f"step {detour}", f"reverse-step {detour}"] * (detour > 2)
        self.script += [f"advise {self.dice.choice(others or [target['advice']])}",
                        f"step {self.dice.randrange(1, 4)}"]
        if self.dice.randrange(3) == 0:
            self.script += [f"branch {self.dice.randrange(branches)}"]

    def play(self, name, branches, *options):
        """Finishes every branch, and gives its decisions and its object."""
        ending = ["complete", "info checkpoints"]
        for branch in range(branches):
            ending += [f"branch {branch}", f"write {name}{branch}.o"]
        printed = self.debug(name, ending, *options)
        results = [[pathlib.Path(output).read_bytes() for output in OUTPUTS]]
        for branch in range(branches):
            mlgodb("verify", name, "--branch", str(branch))
            results.append(decisions(name, "--branch", str(branch)))
            results.append(pathlib.Path(f"{name}{branch}.o").read_bytes())
        return printed, results


def main(seed, compiler, source, *options):
    walk = Walk(int(seed), compiler, source, options)
    for advisor in walk.dice.sample(ADVISORS, len(ADVISORS)) + [walk.dice.choice(ADVISORS)]:
        walk.extend(advisor)
    branches = walk.debug("rehearsal", ["info branches"]).count("branch ")
    printed, forked = walk.play("forked", branches)
    _, fresh = walk.play("fresh", branches, "--no-checkpoints")
    for one, other in zip(forked, fresh):
        if one != other:
            first = next((pair for pair in zip(one, other) if pair[0] != pair[1]), "in length")
            sys.exit(f"{walk.script}: checkpoints made a difference: {str(first)[:3000]}")
    count = re.search(r"checkpoints parked: (\d+)", printed)
    print(json.dumps({"branches": branches, "objects": len(set(forked[2::2])),
                      "stacks": sum(bool((d.get("site") or {}).get("stack")) for d in forked[1]),
                      "ranges": sum(bool(d.get("range")) for d in forked[1]),
                      "checkpoints": int(count[1]) if count else 0}))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) >= 4 else sys.exit(__doc__)
