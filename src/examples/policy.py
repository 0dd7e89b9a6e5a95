#!/usr/bin/env python3
"""An example policy for all three advisors.

    mlgodb run --policy 'exec:python3 policy.py' -- clang-22 -Oz -c a.c

It reads one decision per line and writes one line of advice. See mlgodb-policies(7).
"""

import json
import sys
from typing import Any


def advise(decision: dict[str, Any]) -> float:
    features = decision["features"]
    if decision["advisor"] == "inline":
        # A callee's last call costs nothing to inline; otherwise do as LLVM would.
        return 1 if features["callee_users"] == 1 else decision["default"] or 0
    if decision["advisor"] == "evict":
        # Only positions that the mask allows are legal. float() also reads "nan" and "inf".
        legal = [position for position, allowed in enumerate(features["mask"]) if allowed]
        return min(legal, key=lambda position: float(features["liverange_size"][position]))
    return float(features["li_size"])


def main() -> None:
    for line in sys.stdin:
        # Without the flush, the reply would wait in a buffer, and the compiler with it.
        print(json.dumps(advise(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
