"""The results of `ineq gate` and `ineq plan`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ineq_core.audit.experiment import Experiment
from ineq_core.audit.model import Audit
from ineq_core.audit.plan import Need
from ineq_core.errors import counted, listing
from ineq_core.report.gate import read_gate
from ineq_core.report.terminal import figure, headline, table, text
from ineq_core.stats.rerandomise import POWER


def gate_lines(audit: Audit) -> Iterator[Text]:
    for gate in audit.gates:
        reading = read_gate(gate, audit)
        yield Text.assemble(headline(reading), " ", text(" ".join(reading.details)))


def print_gate(console: Console, audit: Audit) -> None:
    if facts := audit.facts:
        state = "ended" if facts.final else "still running"
        console.print(text(f"{audit.experiment}, audited as of {facts.as_of} ({state})"))
    for line in gate_lines(audit):
        console.print()
        console.print(line)


def print_plan(console: Console, rows: Sequence[Need], like: Experiment, units: int) -> None:
    def cells(units: int | None, days: int | None) -> str:
        needed = counted(days, "day") if days else "out of reach"
        return f"{units:,} units, {needed}" if units else ""

    first, days = rows[0], counted(like.window.days, "day")
    console.print(
        text(f"Like {like.name}, which had {counted(units, 'unit')} in {days}."), end="\n\n"
    )
    console.print(
        table(
            ["metric"],
            [f"to detect {figure(first.detect, 'g')}", "to pass the gate"],
            ([r.metric, cells(r.units, r.days), cells(r.gate_units, r.gate_days)] for r in rows),
        )
    )
    if len(rows) > 1 and first.whole_gate_units:
        whole = cells(first.whole_gate_units, first.whole_gate_days)
        console.print(f"\nTo pass the gate on every metric at once: {whole}.")
    console.print(
        f"\nEach has a chance of {POWER:.0%} at the final look, so set end_date before the start. "
        "Units count all arms, split as they were then. A pass assumes that nothing changes."
    )
    notes = defaultdict(list)
    for row in rows:
        if row.reason:
            notes[row.reason].append(row.metric)
    for note, metrics in notes.items():
        console.print()
        console.print(text(f"{listing(metrics)}: {note}"))
