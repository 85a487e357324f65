"""`python -m benchmarks [NAME ...]`: a name is a workload, or one of the other parts."""

import sys
from importlib import import_module

from benchmarks import aggregation
from benchmarks.aggregation import ALL_WORKLOADS

PARTS = ("commands", "pages", "library")

if __name__ == "__main__":
    names = sys.argv[1:] or [*ALL_WORKLOADS, *PARTS]
    if unknown := set(names) - {*ALL_WORKLOADS, *PARTS}:
        sys.exit(
            f"Unknown: {', '.join(unknown)}. Choose from {', '.join([*ALL_WORKLOADS, *PARTS])}."
        )
    if workloads := [name for name in names if name in ALL_WORKLOADS]:
        aggregation.main(workloads)
    for part in PARTS:
        if part in names:
            print(f"\n{part}")
            import_module(f"benchmarks.{part}").main()
