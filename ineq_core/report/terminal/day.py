"""A day's audits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ineq_core.audit.experiment import ALL
from ineq_core.audit.model import KINDS, Audit, Effect, Impact
from ineq_core.errors import listing
from ineq_core.report.terminal import Cell, figure, judged, table
from ineq_core.report.wording import counting, label, one_line, read_group

MAX_ROWS = 60
MAX_NOTES = 12


def print_audits(console: Console, audits: Sequence[Audit], as_of: date) -> None:
    if not audits:
        console.print(f"No experiment is due as of {as_of}. For past ones, use `ineq backfill`.")
        return
    rows = [(audit.experiment, impact) for audit in audits for impact in _listed(audit)]
    rows.sort(key=lambda row: (row[0], row[1].variant, row[1].metric, row[1].epsilon))
    shown = sorted(rows, key=_urgency)[:MAX_ROWS] if len(rows) > MAX_ROWS else rows
    console.print(_table(shown))
    if len(shown) < len(rows):
        console.print(f"{len(rows) - len(shown):,} more rows: see --json or `ineq serve`.")
    for note in (*_notes(audits), *_gates(audits), *counting(rows)):
        console.print(f"\n{one_line(note)}", soft_wrap=True)
    kinds = queued(audit.verdict for audit in audits)
    console.print(f"\nExperiments as of {as_of}: {len(audits):,}. {kinds}")


def queued(verdicts: Iterable[str]) -> str:
    kinds = Counter(verdicts)
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS if kinds[kind])
    return f"Queued for review: {counts or 'none'}."


def _gates(audits: Sequence[Audit]) -> Iterator[str]:
    passing = [
        audit.experiment + f" ({gate.variant})" * (len(audit.gates) > 1)
        for audit in audits
        for gate in audit.gates
        if gate.gate == "pass"
    ]
    if passing:
        yield f"Passing the gate: {listing(passing, MAX_NOTES)}."


def _listed(audit: Audit) -> list[Impact]:
    return [impact for impact in audit.impacts if impact.segment == ALL or impact.lead.flagged]


def _urgency(row: tuple[str, Impact]) -> tuple[bool, bool, float]:
    _, impact = row
    return not impact.lead.flagged, impact.within.audited, -impact.size


def _table(rows: list[tuple[str, Impact]]) -> Table:
    several_variants = len({(name, impact.variant) for name, impact in rows}) > len(dict(rows))
    several_epsilons = len({impact.epsilon for _, impact in rows}) > 1

    def cells() -> Iterator[list[Cell]]:
        previous = None
        for experiment, impact in rows:
            name = experiment + f": {impact.variant}" * several_variants
            metric = impact.metric + f" ε={impact.epsilon:g}" * several_epsilons
            yield [
                "" if name == previous else name,
                metric + f" in {impact.segment}" * (impact.segment != ALL),
                figure(impact.lift.value, "+.1%"),
                _effect(impact, impact.within),
                _effect(impact, impact.sitewide),
            ]
            previous = name

    figures = ["mean", "inequality", "site-wide"]
    made = table(["experiment", "metric", *figures], [], cells(), unbroken=figures)
    made.columns[2].justify = "right"
    return made


def _effect(impact: Impact, effect: Effect) -> Text:
    verdict = label(impact, effect)
    return judged(verdict, f"{figure(effect.value, '+.4f'):>7} {judged(verdict)}")


def _notes(audits: Sequence[Audit]) -> list[str]:
    """Losses, disparities, failed checks and reasons for no verdict, with their experiments."""
    found = []
    for audit in audits:
        found += [(-1, read_group(group).headline, audit.experiment) for group in audit.losses[:2]]
        disparities = [f"A disparity in offers. {i.reason}" for i in audit.fairness if i.queued]
        found += [(0, note, audit.experiment) for note in disparities[:1]]
        for check in audit.checks:
            if not check.passed and check.segment == ALL:
                outcome = "has no result" if check.passed is None else "failed"
                note = f"The {check.check_name} check {outcome}. {check.detail.splitlines()[0]}"
                found.append((1 if check.blocking else 2, note, audit.experiment))
        following = listing({impact.metric: None for impact in audit.ranked if impact.follows_mean})
        if following:
            found.append((2, f"Inequality in {following} only follows the mean.", audit.experiment))
        unaudited = [impact.sitewide for impact in _listed(audit) if not impact.sitewide.audited]
        found += [(3, str(effect.reason), audit.experiment) for effect in unaudited]
    affected: dict[str, dict[str, None]] = defaultdict(dict)
    for _, note, experiment in sorted(found, key=lambda each: each[0]):
        affected[note][experiment] = None
    notes = [f"{listing(names, 3)}: {note}" for note, names in affected.items()]
    more = [f"{len(notes) - MAX_NOTES:,} more notes are in the views."] * (len(notes) > MAX_NOTES)
    return notes[:MAX_NOTES] + more
