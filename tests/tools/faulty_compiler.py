#!/usr/bin/env python3
"""A stand-in compiler, for faults and for shapes that no stock build of LLVM sends.

    faulty_compiler.py BASE SCENARIO

It speaks on BASE.in and BASE.out, and prints each advice that it gets. See SCENARIOS.
"""
import json
import math
import os
import signal
import sys
import zlib

sys.dont_write_bytecode = True
from training_log import FORMATS, layout, spec  # noqa: E402


class Compiler:
    def __init__(self, base):
        self.inbound = open(base + ".in", "rb")
        self.outbound = open(base + ".out", "wb")
        self.features, self.advice, self.number = [], {}, 0

    def send(self, data):
        self.outbound.write(data)
        self.outbound.flush()

    def begin(self, features=(spec("size"),), advice=spec("choice")):
        self.features, self.advice, self.number = list(features), advice, 0
        self.send(json.dumps({"features": self.features, "advice": advice}).encode()
                  + b'\n{"context":"f"}\n')

    def observation(self):
        """Each tensor counts up from the observation's number plus one."""
        data = b'{"observation":%d}\n' % self.number
        for tensor in self.features:
            values = [self.number + 1 + i for i in range(math.prod(tensor["shape"]))]
            values = [1] * len(values) if tensor["name"] == "mask" else values
            data += layout(tensor).pack(*values)
        self.number += 1
        return data + b"\n"

    def ask(self):
        self.send(self.observation())
        data = self.inbound.read(layout(self.advice).size)
        values = layout(self.advice).unpack(data)
        print(*(values if len(values) <= 16 else ["crc", zlib.crc32(data)]), flush=True)


def one_decision(compiler):
    compiler.begin()
    compiler.ask()


def two_modules(compiler):
    for _ in range(2):
        one_decision(compiler)
        compiler.ask()


def crash(compiler):
    one_decision(compiler)
    print("about to crash", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def garbage(compiler):
    one_decision(compiler)
    compiler.send(b"this is no record\n")
    signal.pause()


def cut(compiler):
    one_decision(compiler)
    compiler.send(compiler.observation()[:-4])


def overlap(compiler):
    compiler.begin()
    compiler.send(compiler.observation() + compiler.observation())
    signal.pause()


def leave(compiler):
    one_decision(compiler)
    compiler.send(compiler.observation())


def stall(compiler):
    one_decision(compiler)
    signal.pause()


def large_advice(compiler):
    compiler.begin(advice=spec("choice", "uint8_t", 1 << 20))
    compiler.ask()
    compiler.ask()


def all_types(compiler):
    compiler.begin([spec(kind, kind, 2, 3) for kind in FORMATS], spec("choice", "float", 2))
    compiler.ask()


def wide_eviction(compiler):
    compiler.begin([spec("mask", "int64_t", 1, 65), spec("use_def_density", "float", 1, 65),
                    spec("progress", "float")], spec("index_to_evict"))
    compiler.ask()


SCENARIOS = {scenario.__name__: scenario for scenario in (
    one_decision, two_modules, crash, garbage, cut, overlap, leave, stall, large_advice, all_types,
    wide_eviction)}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in SCENARIOS:
        sys.exit(__doc__)
    SCENARIOS[sys.argv[2]](Compiler(sys.argv[1]))
