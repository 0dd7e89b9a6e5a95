#!/usr/bin/env python3
"""An example client of `mlgodb env`, which plays a rule of its own after either first answer.

    python3 env_client.py clang-22 -Oz -c a.c

See mlgodb-corpus(1) for the protocol.
"""

import json
import subprocess
import sys
from typing import Any

TimeStep = dict[str, Any]


class Environment:
    """`options` go to `mlgodb env`, for instance "--corpus", PATH."""

    def __init__(self, *options: str) -> None:
        self.server = subprocess.Popen(
            ["mlgodb", "env", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def reset(self, module_or_command: str | list[str]) -> TimeStep:
        return self.request({"reset": module_or_command})

    def step(self, advice: float) -> TimeStep:
        return self.request({"step": advice})

    def snapshot(self) -> int:
        return int(self.request({"snapshot": True})["snapshot"])

    def restore(self, snapshot: int) -> TimeStep:
        return self.request({"restore": snapshot})

    def modules(self) -> list[str]:
        return list(self.request({"modules": True})["modules"])

    def spec(self) -> dict[str, Any]:
        return dict(self.request({"spec": True})["spec"])

    def request(self, message: dict[str, Any]) -> TimeStep:
        assert self.server.stdin and self.server.stdout
        print(json.dumps(message), file=self.server.stdin, flush=True)
        line = self.server.stdout.readline()
        reply: TimeStep = json.loads(line) if line else {"error": "mlgodb has ended"}
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply

    def close(self) -> None:
        self.server.communicate()


def play(environment: Environment, step: TimeStep) -> TimeStep:
    while step["step_type"] != "last":
        step = environment.step(int(step["obs"]["cost_estimate"] < 100))
    return step


def look_ahead(environment: Environment) -> TimeStep:
    """Tries both answers to the waiting decision, and returns the end of the better episode."""
    snapshot = environment.snapshot()
    ends = []
    for advice in (0, 1):
        environment.restore(snapshot)
        ends.append(play(environment, environment.step(advice)))
    return max(ends, key=lambda end: float(end["reward"]["default"]))


def main() -> None:
    environment = Environment()
    try:
        step = environment.reset(sys.argv[1:])
        if step["step_type"] != "last":
            step = look_ahead(environment)
    except RuntimeError as error:
        sys.exit(f"env_client: {error}")
    finally:
        environment.close()
    print(json.dumps({key: step[key] for key in ("score_policy", "score_default", "reward")}))


if __name__ == "__main__":
    main()
