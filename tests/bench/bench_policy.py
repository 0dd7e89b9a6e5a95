"""a policy that reads call sites, and a model

The model's time is that of `eval` on a log, less that of `eval` under the policy `never`.
"""
import os

import harness
import synthetic


def measure(bench):
    command = bench.compiles["inline"]
    plain, reading = bench.fastest(
        command, [bench.mlgodb, "run", "--policy", 'expr:callee ~ "*vector*"', "--", *command])
    bench.report('expr:callee ~ "*vector*", over a plain compile', reading / plain, "x", most=10)

    count = synthetic.write_log("model.log", "inline", (2 if bench.quick else 50) << 20)
    model, constant = bench.fastest(
        *([bench.mlgodb, "eval", "model.log", "--policy", policy]
          for policy in (f"model:{harness.TESTS}/models/inline", "never")))
    bench.report("the inliner's model, for each decision", (model - constant) / count * 1e6, "us",
                 most=20)
    os.remove("model.log")
