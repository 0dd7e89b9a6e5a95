"""A reader of logs in Python, which prints every tensor as LLVM's own scripts do."""
import json
import os
import struct
import sys

sys.dont_write_bytecode = True
sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "support"))
import refhost  # noqa: E402


def print_observation(number, features):
    print(f"observation: {number}")
    for name, values in features.items():
        print(f"{name}: {','.join(str(value) for value in values)}")


def observations(log):
    """Gives the header, then each observation's number and tensors."""
    header = json.loads(log.readline())
    yield header
    layouts = {spec["name"]: struct.Struct(refhost.layout(spec)) for spec in header["features"]}
    while line := log.readline():
        event = json.loads(line)
        if "observation" in event:
            yield event["observation"], {name: layout.unpack(log.read(layout.size))
                                         for name, layout in layouts.items()}
            log.readline()
        elif "outcome" in event:
            log.read(struct.calcsize(refhost.layout(header["score"])) + 1)


def main(path):
    with open(path, "rb") as log:
        stream = observations(log)
        next(stream)
        for number, features in stream:
            print_observation(number, features)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
