#!/usr/bin/env python3
"""A host for compiles that load the plugin, which shares no code with mlgodb.

    plugin_host.py [--lightest] [--request INDEX] ADVISOR[,ADVISOR...] COMPILER ARGS...

It answers with LLVM's own choices, or with refhost.py's under --lightest, and prints what it
counted as JSON. It leaves the records in ./records, those of the decisions in ./asked, and each
channel's stream in ./ADVISOR.out. --request asks for the instructions of one decision.
"""
import argparse
import collections
import json
import os
import struct
import sys

sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "support"))
import refhost  # noqa: E402


def carried(priority: int) -> float:
    return min(struct.unpack("f", struct.pack("f", priority))[0], 2.0**32 - 256)


class Host:
    def __init__(self, options, records, asked):
        self.options, self.records, self.asked = options, records, asked
        self.counts = collections.Counter(dict.fromkeys(
            ["inline", "evict", "priority", "inexact", "beyond", "masked", "left_out", "unasked",
             "unasked_with_choice", "checked"], 0))
        self.expected = None  # what the next record of kind "taken" must say
        self.waiting = None  # the field of an eviction that no observation has claimed

    def read(self) -> str:
        """Goes through the new records, and returns the last."""
        line = ""
        for line in self.records:
            kind, field, _ = line.split(" ", 2)
            if kind == "evict":
                self.waiting = field
            elif kind == "taken" and self.waiting is not None:
                assert field == "-", line
                self.counts["unasked"] += 1
                self.counts["unasked_with_choice"] += self.waiting != "-"
            elif kind == "taken":
                assert field == self.expected, (field, self.expected)
                self.counts["checked"] += 1
        self.waiting = None
        return line

    def evict(self, seen, field, subject):
        mask = seen.features["mask"]
        none = len(mask) - 1
        named = {candidate["position"] for candidate in subject["candidates"]}
        assert all(position in named for position in range(none) if mask[position]), subject
        self.counts["left_out"] += subject["order"] > none
        own = none if field == "-" else int(field)
        beyond = field != "-" and own >= none
        masked = not beyond and not mask[own]
        self.counts["beyond"] += beyond
        self.counts["masked"] += masked
        advice = refhost.plain_policy(seen) if self.options.lightest or beyond or masked else own
        self.expected = "-" if advice == none else str(advice)
        return advice

    def priority(self, seen, field, subject):
        assert subject["size"] == seen.features["li_size"][0], subject
        self.counts["inexact"] += carried(int(field)) != int(field)
        return refhost.plain_policy(seen) if self.options.lightest else carried(int(field))

    def answer(self, seen):
        self.counts[seen.advisor] += 1
        if seen.advisor == "inline":
            return refhost.plain_policy(seen)
        line = self.read()
        kind, field, text = line.split(" ", 2)
        assert kind == seen.advisor, line
        self.asked.write(line)
        if seen.index == self.options.request:
            open("request", "w").close()
        elif os.path.exists("request"):
            os.remove("request")
        return getattr(self, kind)(seen, field, json.loads(text))


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--lightest", action="store_true")
    parser.add_argument("--request", type=int)
    parser.add_argument("advisors")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if "lld" in os.path.basename(options.command[0]):
        refhost.spelled = lambda _, flags: ["--mllvm=" + flag for flag in flags]
    environment = dict(os.environ, MLGODB_PLUGIN_RECORDS="records", MLGODB_PLUGIN_REQUEST="request")
    with open("records", "w+") as records, open("asked", "w") as asked:
        host = Host(options, records, asked)
        result = refhost.host(options.command, options.advisors.split(","), host.answer,
                              env=environment)
        host.read()
    for advisor, stream in result.streams.items():
        with open(advisor + ".out", "wb") as file:
            file.write(stream)
    print(json.dumps(host.counts))
    return result.status


if __name__ == "__main__":
    sys.exit(main())
