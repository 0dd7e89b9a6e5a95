"""time and heap at ten times the decisions

A stand-in compiler repeats real observations, as many as regex.cpp has, then ten and a hundred
times that. The second step shows growth that the cost of starting would hide in the first. A tenth
is allowed for noise.
"""
import harness
import synthetic

MOST_GROWTH = 11


def costs(bench, count):
    commands = {"run": synthetic.recording_command(bench.mlgodb, "growth.trace", count),
                **{name: [bench.mlgodb, name, "growth.trace"] for name in ("dump", "stats")}}
    return {name: min(harness.cost(command, sample_heap=True) for _ in range(bench.repeats))
            for name, command in commands.items()}


def measure(bench):
    counts = [(100 if bench.quick else 5381) * factor for factor in (1, 10, 100)]
    measured = [costs(bench, count) for count in counts]
    for count, small, large in zip(counts, measured, measured[1:]):
        for name in small:
            bench.report(f"{name}, from {count:,} to {10 * count:,} decisions: time",
                         large[name].seconds / small[name].seconds, "x", most=MOST_GROWTH)
        bench.report(f"  the heap of run, which comes to {large['run'].heap / 1e6:.1f} MB",
                     large["run"].heap / small["run"].heap, "x", most=MOST_GROWTH)
