#!/usr/bin/env python3
"""check_ledger.py REPORT KEY FILE...

Compares one side of `mlgodb blame --json`, KEY being size or baseline_size,
with what llvm-size and llvm-nm say of those files.
"""
import collections
import json
import subprocess
import sys
from typing import Any


def lines(*command: str) -> list[list[str]]:
    output = subprocess.check_output(command, text=True)
    return [line.split() for line in output.splitlines()]


def check_sections(rows: list[Any], key: str, paths: list[str]) -> None:
    listed = [words for path in paths
              for words in lines("llvm-size-22", "-A", path)
              if len(words) == 3 and words[1].isdigit()]
    for row in rows:
        size = sum(int(words[1]) for words in listed
                   if (words[0] + ".").startswith(row["name"] + "."))
        assert row[key] == size, (row, size)


def check_functions(rows: list[Any], key: str, paths: list[str]) -> None:
    """Aliases share an address and a size, and are counted once."""
    sizes: collections.Counter[str] = collections.Counter()
    for path in paths:
        bodies: dict[tuple[str, ...], str] = {}
        places = {words[7]: words[6]
                  for words in lines("llvm-readelf-22", "-sW", path)
                  if len(words) == 8 and words[3] == "FUNC"}
        for words in lines("llvm-nm-22", "-S", "--defined-only", path):
            if words[-1] in places and int(words[1], 16):
                body = (places[words[-1]], words[0], words[1])
                bodies[body] = min(words[-1], bodies.get(body, words[-1]))
        for body, name in bodies.items():
            sizes[name] += int(body[2], 16)
    found = {row["name"]: row[key] for row in rows
             if row[key] and not row["remainder"]}
    assert found == dict(sizes), (found, sizes)


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        report = json.load(file)
    key, paths = sys.argv[2], sys.argv[3:]
    total = sum(int(lines("llvm-size-22", path)[1][0]) for path in paths)
    assert report[key] == total, (report[key], total)
    for table in "functions", "sections":
        rows = report[table]
        assert sum(row[key] for row in rows) == total, table
        assert all(row[key] >= 0 for row in rows), table
        growths = [row["size"] - row["baseline_size"] for row in rows
                   if not row["remainder"]]
        assert growths == sorted(growths, reverse=True), table
    check_sections(report["sections"], key, paths)
    check_functions(report["functions"], key, paths)


if __name__ == "__main__":
    main()
