"""`python -m benchmarks [NAME ...]`"""

import sys
from functools import partial
from importlib import import_module

from benchmarks import aggregation, nights
from benchmarks.harness import row
from benchmarks.night import Night
from benchmarks.workloads import WORKLOADS, Workload

# Nothing was tuned on this one.
OTHER_NIGHT = Night(
    seed=7, units=150_000, experiments=80, finished=50, metrics=6, days=120, windows=40
)
TABLE = {
    "night": partial(nights.night, Night(), ["postgres", "run", "duckdb"]),
    "spark-night": partial(nights.night, Night(), ["spark"]),
    "other-night": partial(nights.night, OTHER_NIGHT, ["postgres", "duckdb"]),
    "one-day": partial(nights.one_day, Workload(one_day=True)),
    **{name: partial(aggregation.shape, name) for name in WORKLOADS},
    "growth": aggregation.growth,
}
PARTS = ("commands", "pages", "library")

if __name__ == "__main__":
    names = sys.argv[1:] or [*TABLE, *PARTS]
    if unknown := set(names) - {*TABLE, *PARTS}:
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join([*TABLE, *PARTS])}.")
    for name in names:
        print(f"\n{name}")
        if name in TABLE:
            row("", "ineq", "plain plan", "ratio", "target", "")
            TABLE[name]()
        else:
            import_module(f"benchmarks.{name}").main()
