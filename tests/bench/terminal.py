"""Runs mlgodb on a pseudo-terminal, and times what it draws."""
import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time

ROWS, COLUMNS = 50, 160
PATIENCE = 120


class Terminal:
    def __init__(self, command):
        self.screen, far_end = os.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True,
            env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(far_end)
        self.drawn = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        os.close(self.screen)
        self.process.wait(PATIENCE)

    def read(self, seconds):
        if not select.select([self.screen], [], [], seconds)[0]:
            return False
        try:
            self.drawn += os.read(self.screen, 1 << 16)
        except OSError:
            sys.exit(f"{self.process.args} ended early: {self.drawn[-500:]}")
        return True

    def first_screen(self):
        """Seconds from the start until the bar of keys, which is the last line, has been drawn."""
        while b"help" not in self.drawn:
            if not self.read(PATIENCE):
                sys.exit(f"{self.process.args} drew no screen: {self.drawn[-500:]}")
        return time.perf_counter() - self.started

    def settle(self, quiet):
        """Waits until nothing is drawn for that long. Gives the time of the last byte, if any."""
        last = None
        while self.read(quiet):
            last = time.perf_counter()
        return last

    def drain(self, seconds):
        """Reads for that long, and says whether anything was drawn."""
        before, end = len(self.drawn), time.perf_counter() + seconds
        while time.perf_counter() < end and self.read(max(end - time.perf_counter(), 0)):
            pass
        return len(self.drawn) > before

    def press(self, key):
        """Seconds from the key to the last byte that it draws."""
        pressed = time.perf_counter()
        os.write(self.screen, key)
        if not self.read(PATIENCE):
            sys.exit(f"the key {key} drew nothing")
        first = time.perf_counter()
        return (self.settle(0.05) or first) - pressed
