"""Prints the tables of docs/method.md. Exits with 1 if a figure breaks the promise beside it."""

import sys
from itertools import product

from benchmarks.calibration import clusters, exposure, households, sellers
from benchmarks.calibration.bootstrap import EPSILONS, variance_ratios
from benchmarks.calibration.doubt import bad_data
from benchmarks.calibration.effects import EFFECTS, LAYOUTS, RARE_EFFECTS, coverage, power
from benchmarks.calibration.false_alarms import DISTRIBUTIONS, SPLITS, false_alarms, other_looks
from benchmarks.calibration.ledger import ledger
from benchmarks.calibration.level import follows_mean
from benchmarks.calibration.looks import budget
from benchmarks.calibration.shipping import gate_and_plan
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


def _units(distribution):
    # With fewer units, a small arm seldom has the 10 non-zero ones that a verdict needs.
    return 50_000 if distribution == "98% zeros" else 10_000


def _each_distribution(experiments, **options):
    for name in DISTRIBUTIONS:
        yield name, false_alarms(name, experiments, _units(name), **options).values()


def _ever_queued(title, experiments, **options):
    splits = ["50/50", "95/5"]
    row(f"ever queued, {title}: without history / with", *splits)
    for distribution, found in _each_distribution(experiments, splits=splits, **options):
        row(distribution, *(f"{a.queued:.1%} / {b.queued:.1%}" for a, b in found))
        yield all(each.queued <= 0.05 for pair in found for each in pair)


def no_effect():
    row("ever queued: without history / with (released; paper) [groups audited]", *SPLITS)
    cell = "{0.queued:.1%} / {1.queued:.1%} ({0.released:.1%}; {0.papers:.0%}) [{0.audited:.0%}]"
    for distribution, splits in _each_distribution(1000):
        row(distribution, *(cell.format(*rates) for rates in splits))
        yield all(each.queued <= 0.05 for rates in splits for each in rates)
    row(f"the other days' looks add at most {other_looks():.2%}")


def partial_traffic():
    yield from _ever_queued("10% traffic", 500, traffic=0.1)


def proportional():
    row("everyone -20%, ever a group_loss: without history / with", *SPLITS)
    looks = [3, 7, 14, 28, 180]
    for distribution, splits in _each_distribution(250, kept=0.8, looks=looks):
        row(distribution, *(" / ".join(f"{each.lost:.1%}" for each in two) for two in splits))
        yield all(each.lost <= 0.05 for rates in splits for each in rates)


def lower_is_better():
    """Here y grows faster than x, so heavy tails weigh more, and a group loses by a rise."""
    yield from _ever_queued("lower is better", 500, epsilon=-0.2)

    row("coverage, lower is better", "strata", "delta", "site-wide")
    for effect, layout in product(EFFECTS | RARE_EFFECTS, LAYOUTS):
        shares = coverage(effect, layout, traffic=1, units=_units(effect), epsilon=-0.2)
        row(effect, layout, *(f"{share:.1%}" for share in shares))
        yield all(0.93 <= share <= 0.97 for share in shares)


def real_households():
    row("units for 80% power", "released", "ineq", "times fewer")
    for effect, guesses, runs, promised in (
        (households.LIGHT, (42_000, 25_000), 2000, 1.7),
        (households.GROUP, (5_000_000, 25_000), 400, 100),
    ):
        released = households.units_needed(effect, True, guesses[0], runs)
        ours = households.units_needed(effect, False, guesses[1], runs)
        row(effect, f"{released:,.0f}", f"{ours:,.0f}", f"{released / ours:.2f}")
        yield released / ours >= promised

    covered = households.adjusted_coverage(10_000, households.households())
    row("adjusted coverage", *(f"{name} {share:.1%}" for name, share in covered.items()))
    yield all(0.94 <= share <= 0.97 for share in covered.values())


def effects():
    papers, ours, budgeted = power()
    row(f"power: paper {papers:.1%}", f"ineq {ours:.1%}", f"whole budget {budgeted:.1%}")
    yield abs(papers - ours) <= 0.02

    row("coverage", "strata", "traffic", "delta", "site-wide")
    for effect, layout, traffic in product(EFFECTS, LAYOUTS, (1, 0.1)):
        shares = coverage(effect, layout, traffic)
        row(effect, layout, f"{traffic:.0%}", *(f"{share:.1%}" for share in shares))
        yield min(shares) >= 0.93


def bootstrap():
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


def cluster_tests():
    yield from clusters.promises()


def sellers_side():
    yield from sellers.promises()


PARTS = [
    no_effect,
    partial_traffic,
    proportional,
    lower_is_better,
    effects,
    budget,
    gate_and_plan,
    follows_mean,
    real_households,
    late_entry,
    bad_data,
    bootstrap,
    ledger,
    cluster_tests,
    sellers_side,
]
known = {part.__name__: part for part in PARTS}
if unknown := [name for name in sys.argv[1:] if name not in known]:
    sys.exit(f"There is no part '{unknown[0]}'. Choose from: {', '.join(known)}.")
promises = [kept for name in sys.argv[1:] or known for kept in known[name]()]
sys.exit(0 if all(promises) else 1)
