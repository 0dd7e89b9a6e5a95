#!/usr/bin/env python3
"""A stand-in compiler that finds its channel among its arguments, and knows no other option.

It asks twice, and writes a line for each "yes" to the file after -o. It notes each start in
$STARTS, and answers --version with $VERSION if that is set.
"""
import os
import struct
import sys

from faulty_compiler import Compiler, spec

words = sys.argv[1:]
with open(os.environ.get("STARTS", os.devnull), "a") as starts:
    print(*words, file=starts)
if "--version" in words and "VERSION" in os.environ:
    print(os.environ["VERSION"])
    sys.exit(0)
output = words[words.index("-o") + 1]
code = "start\n"
for word in words:
    if word.startswith("-inliner-interactive-channel-base="):
        compiler = Compiler(word.partition("=")[2])
        compiler.begin([spec("callee_basic_block_count"), spec("inlining_default")],
                       spec("inlining_decision"))
        for number in range(2):
            compiler.send(b'{"observation":%d}\n%s\n' % (number, struct.pack("=qq", 7, number)))
            code += "inlined\n" * struct.unpack("=q", compiler.inbound.read(8))[0]
with open(output, "w") as file:
    file.write(code)
