#!/usr/bin/env python3
"""An independent reader and writer of training logs, to check mlgodb against.

    training_log.py FILE    prints it in the form of LLVM's log_reader.py

The reader is as strict as ml-compiler-opt's: one header, and with a score an outcome of the same
number after every observation. Import it to read or write logs.
"""
import collections
import json
import math
import struct
import sys

FORMATS = {"float": "f", "double": "d", "int8_t": "b", "uint8_t": "B", "int16_t": "h",
           "uint16_t": "H", "int32_t": "i", "uint32_t": "I", "int64_t": "q", "uint64_t": "Q"}

Record = collections.namedtuple("Record", "context number features score")


def spec(name, element="int64_t", *shape):
    return {"name": name, "type": element, "port": 0, "shape": list(shape) or [1]}


def layout(tensor):
    return struct.Struct(f"={math.prod(tensor['shape'])}{FORMATS[tensor['type']]}")


def read_tensor(file, tensor):
    return list(layout(tensor).unpack(file.read(layout(tensor).size)))


def read(path):
    """The header and the records. Each value is a list."""
    records, context = [], None
    with open(path, "rb") as file:
        header = json.loads(file.readline() or "{}")
        while line := file.readline():
            event = json.loads(line)
            if "context" in event:
                context = event["context"]
                continue
            features = {t["name"]: read_tensor(file, t) for t in header["features"]}
            assert file.read(1) == b"\n"
            score = None
            if "score" in header:
                assert json.loads(file.readline()) == {"outcome": event["observation"]}
                score = read_tensor(file, header["score"])
                assert file.read(1) == b"\n"
            records.append(Record(context, event["observation"], features, score))
    return header, records


def json_line(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def pack(tensor, value):
    return layout(tensor).pack(*(value if isinstance(value, list) else [value]))


def write(path, header, records):
    """A value is a list or one number."""
    with open(path, "wb") as file:
        file.write(json_line(header))
        context = None
        for record in records:
            if record.context != context:
                context = record.context
                file.write(json_line({"context": context}))
            file.write(json_line({"observation": record.number}))
            file.write(b"".join(pack(t, record.features[t["name"]]) for t in header["features"]))
            file.write(b"\n")
            if "score" in header:
                file.write(json_line({"outcome": record.number}))
                file.write(pack(header["score"], record.score) + b"\n")


def write_rows(path, specs, rows, context=""):
    """A log of one context; each row has a value for each spec."""
    names = [tensor["name"] for tensor in specs]
    write(path, {"features": specs},
          (Record(context, i, dict(zip(names, row)), None) for i, row in enumerate(rows)))


def main(path):
    header, records = read(path)
    context = None
    for record in records:
        if record.context != context:
            context = record.context
            print(f"context: {context}")
        print(f"observation: {record.number}")
        score = {header["score"]["name"]: record.score} if record.score else {}
        for name, values in [*record.features.items(), *score.items()]:
            print(f"{name}: {','.join(map(str, values))}")


if __name__ == "__main__":
    main(sys.argv[1])
