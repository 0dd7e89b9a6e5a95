#!/usr/bin/env python3
"""Gives mlgodb each kind of standard output, and prints the kind that its compiler gets.

    stdout_kinds.py MLGODB-ARGUMENT...

It is also the launcher that looks, so that no real compiler is ever given a path under /dev.
"""
import os
import pty
import socket
import stat
import subprocess
import sys


def kind(descriptor):
    mode = os.fstat(descriptor).st_mode
    tests = {"pipe": stat.S_ISFIFO, "file": stat.S_ISREG, "socket": stat.S_ISSOCK,
             "terminal" if os.isatty(descriptor) else "device": stat.S_ISCHR}
    return next(name for name, test in tests.items() if test(mode))


def launch(words):
    if "-###" in words or "--version" in words or "mandatory.c" not in words:
        os.execvp(words[0], words)
    files = [number for number in range(2, 200)
             if os.path.isfile(f"/proc/self/fd/{number}")]
    with open("seen", "w") as seen:
        print(kind(1), *files, file=seen)


def main(arguments):
    sockets = socket.socketpair()
    for out in (os.pipe()[1], os.open("out", os.O_WRONLY | os.O_CREAT), sockets[0].fileno(),
                pty.openpty()[1], os.open(os.devnull, os.O_WRONLY)):
        subprocess.run(["mlgodb", "run", "--launcher", f"python3 '{__file__}' launch", *arguments],
                       stdout=out, check=True)
        with open("seen") as seen:
            print(seen.read(), end="")
        os.remove("seen")


if __name__ == "__main__":
    launch(sys.argv[2:]) if sys.argv[1:2] == ["launch"] else main(sys.argv[1:])
