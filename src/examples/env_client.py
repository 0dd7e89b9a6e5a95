#!/usr/bin/env python3
"""An example client of `mlgodb env`, which plays one episode with a rule of its own.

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


def main() -> None:
    environment = Environment()
    try:
        step = environment.reset(sys.argv[1:])
        while step["step_type"] != "last":
            step = environment.step(int(step["obs"]["cost_estimate"] < 100))
    except RuntimeError as error:
        sys.exit(f"env_client: {error}")
    finally:
        environment.close()
    print(json.dumps({key: step[key] for key in ("score_policy", "score_default", "reward")}))


if __name__ == "__main__":
    main()
