"""a policy that reads call sites, and a model

The model's time is that of `eval` on a log, less that of `eval` under the policy `never`.
"""
import os

import harness
import synthetic
from bench_run import over_floor


def measure(bench):
    options = ["--policy", 'expr:inlining_default && !(callee ~ "*get*")']
    figures = {module: over_floor(bench, bench.compile(module), "inline", *options)
               for module in bench.modules}
    bench.report_each("a policy that reads sites, over the floor of its advice", figures, "x",
                      most=1.2)

    count = synthetic.write_log("model.log", "inline", (2 if bench.quick else 50) << 20)
    model, constant = bench.fastest(
        *([bench.mlgodb, "eval", "model.log", "--policy", policy]
          for policy in (f"model:{harness.TESTS}/models/inline", "never")))
    bench.report("the inliner's model, for each decision", (model - constant) / count * 1e6, "us",
                 most=20)
    os.remove("model.log")
