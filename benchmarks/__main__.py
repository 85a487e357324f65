"""`python -m benchmarks [NAME ...]`: a name is a workload, or one of the other parts."""

import sys
from importlib import import_module

from benchmarks import aggregation
from benchmarks.workloads import WORKLOADS

PARTS = ("commands", "pages", "library")

if __name__ == "__main__":
    names = sys.argv[1:] or [*WORKLOADS, *PARTS]
    if unknown := set(names) - {*WORKLOADS, *PARTS}:
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join([*WORKLOADS, *PARTS])}.")
    if workloads := [name for name in names if name in WORKLOADS]:
        aggregation.main(workloads)
    for part in PARTS:
        if part in names:
            print(f"\n{part}")
            import_module(f"benchmarks.{part}").main()
