"""Logs and compiles of any length, made by repeating real observations.

    synthetic.py BASE COUNT    plays an inliner that asks COUNT times on a channel
"""
import itertools
import json
import os
import struct
import sys

sys.dont_write_bytecode = True
import harness  # noqa: E402
import python_reader  # noqa: E402
import refhost  # noqa: E402


def samples(advisor):
    """The header of a real stream, and the bytes of each observation and of its default."""
    with open(harness.TESTS / "models" / advisor / "observations.log", "rb") as log:
        header, *observations = python_reader.observations(log)
    return header, [
        (b"".join(struct.pack(refhost.layout(spec), *tensors[spec["name"]])
                  for spec in header["features"]),
         struct.pack("=q", refhost.plain_policy(refhost.Observation(advisor, 0, "", 0, tensors))))
        for _, tensors in observations]


def write_log(path, advisor, size):
    """Writes a training log of at least that many bytes, and returns how many decisions it has."""
    header, pairs = samples(advisor)
    features, observations = header["features"] + [header["advice"]], list(map(b"".join, pairs))
    context = b"".join(b'{"observation":%d}\n%s\n' % each for each in enumerate(observations))
    contexts = size // len(context) + 1
    with open(path, "wb") as log:
        log.write(json.dumps({"features": features}).encode() + b"\n")
        for number in range(contexts):
            log.write(b'{"context":"f%d"}\n' % number + context)
        log.flush()
        os.fsync(log.fileno())
    return contexts * len(observations)


def recording_command(mlgodb, trace, count):
    return [mlgodb, "run", "--policy", "random:1", "--channel", "channel", "--trace", trace,
            "--force", "--", sys.executable, __file__, "channel", str(count)]


def play(base, count):
    header, pairs = samples("inline")
    inbound, outbound = os.open(base + ".in", os.O_RDONLY), os.open(base + ".out", os.O_WRONLY)
    os.write(outbound, json.dumps(header).encode() + b'\n{"context":""}\n')
    for each in zip(range(int(count)), itertools.cycle(pair[0] for pair in pairs)):
        os.write(outbound, b'{"observation":%d}\n%s\n' % each)
        if len(os.read(inbound, 8)) != 8:
            sys.exit("the host has gone")


if __name__ == "__main__":
    play(*sys.argv[1:])
