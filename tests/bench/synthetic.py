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
import python_host  # noqa: E402


def samples(advisor):
    """The features of a real log, and the bytes of its observations."""
    with open(harness.TESTS / "models" / advisor / "observations.log", "rb") as log:
        stream = python_host.observations(log)
        features = next(stream)["features"]
        return features, [
            b"".join(struct.pack(python_host.refhost.layout(spec), *tensors[spec["name"]])
                     for spec in features) for _, tensors in stream]


def write_log(path, advisor, size):
    """Writes a log of at least that many bytes, and returns how many decisions it has."""
    features, observations = samples(advisor)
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
    features, observations = samples("inline")
    advice = {"name": "inlining_decision", "type": "int64_t", "port": 0, "shape": [1]}
    if features[-1]["name"] == advice["name"]:
        features, observations = features[:-1], [each[:-8] for each in observations]
    inbound, outbound = os.open(base + ".in", os.O_RDONLY), os.open(base + ".out", os.O_WRONLY)
    header = json.dumps({"features": features, "advice": advice})
    os.write(outbound, header.encode() + b'\n{"context":""}\n')
    for each in zip(range(int(count)), itertools.cycle(observations)):
        os.write(outbound, b'{"observation":%d}\n%s\n' % each)
        if len(os.read(inbound, 8)) != 8:
            sys.exit("the host has gone")


if __name__ == "__main__":
    play(*sys.argv[1:])
