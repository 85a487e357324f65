"""Prints the tables of docs/method.md. Exits with 1 if a figure breaks the promise beside it."""

import sys
from itertools import product

from benchmarks.calibration import exposure
from benchmarks.calibration.bootstrap import EPSILONS, variance_ratios
from benchmarks.calibration.effects import EFFECTS, LAYOUTS, coverage, power
from benchmarks.calibration.false_alarms import DISTRIBUTIONS, SPLITS, false_alarms
from benchmarks.harness import row


def late_entry():
    for window in ("calendar", "exposure"):
        flagged, lift = exposure.flagged_within(window)
        row(f"everyone +30%, {window}", f"flagged {flagged:.1%}", f"lift {lift:.1%}")
    yield flagged <= 0.05

    row(
        "effect",
        *(f"{s}: {r}" for s in ("within", "site") for r in ("truth", "calendar", "exposure")),
    )
    errors = 0
    for effect in exposure.EFFECTS:
        found = exposure.accuracy(effect)
        row(effect, *(f"{delta:z.4f}" for delta in found.T.ravel()))
        errors += abs(found[1:] - found[0]).sum(axis=1)
    row("total error", f"calendar {errors[0]:.4f}", f"exposure {errors[1]:.4f}")
    yield errors[1] < errors[0]

    row("effect", "traffic", "site-wide coverage", "formula over rollout")
    for effect, traffic in product(exposure.EFFECTS, (1, 0.3)):
        covered, bias = exposure.coverage(effect, traffic)
        row(effect, f"{traffic:.0%}", f"{covered:.1%}", f"{bias:.2f}")
        yield 0.94 <= covered <= 0.97


def promises():
    row("ever flagged: ineq (paper) [audited]", *SPLITS)
    for distribution in DISTRIBUTIONS:
        # With fewer units, a small arm seldom has the 10 non-zero ones that a verdict needs.
        units = 50_000 if distribution == "98% zeros" else 10_000
        rates = false_alarms(distribution, units=units).values()
        row(distribution, *("{:.1%} ({:.0%}) [{:.0%}]".format(*rate) for rate in rates))
        yield all(ours <= 0.05 for ours, _, _ in rates)

    papers, ours, budgeted = power()
    row(f"power: paper {papers:.1%}", f"ineq {ours:.1%}", f"whole budget {budgeted:.1%}")
    yield abs(papers - ours) <= 0.02

    row("coverage", "strata", "traffic", "delta", "site-wide")
    for effect, layout, traffic in product(EFFECTS, LAYOUTS, (1, 0.1)):
        shares = coverage(effect, layout, traffic)
        row(effect, layout, f"{traffic:.0%}", *(f"{share:.1%}" for share in shares))
        yield min(shares) >= 0.93

    yield from late_entry()

    row("N", *map(str, EPSILONS))
    for size, (low, high) in {
        100: (0.93, 1.02),
        1000: (0.93, 1.02),
        10**4: (0.98, 1.02),
        10**5: (0.98, 1.02),
    }.items():
        ratios = variance_ratios(size)
        row(f"{size:,}", *(f"{ratio:.3f}" for ratio in ratios))
        yield low <= ratios.min() and ratios.max() <= high


sys.exit(0 if all(list(promises())) else 1)
