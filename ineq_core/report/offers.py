"""The fairness indices, arranged by variant and attribute."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ineq_core.audit.fairness.indices import COVERAGE, TITLES
from ineq_core.audit.model import FairnessIndex
from ineq_core.report.formats import number, plain_tick, share, share_tick
from ineq_core.report.plot import Interval, Intervals
from ineq_core.report.privacy import may_name


@dataclass(frozen=True)
class Panel:
    variant: str
    attribute: str
    rows: Sequence[FairnessIndex]

    @property
    def summaries(self) -> list[FairnessIndex]:
        return [row for row in self.rows if row.group_name is None]

    @property
    def groups(self) -> list[FairnessIndex]:
        """Those that may be shown."""
        return [row for row in self.rows if row.group_name is not None and may_name(row)]

    @property
    def lead(self) -> FairnessIndex:
        """The summary that speaks for the panel."""
        order = ("disparity", "no_evidence", "not_audited")
        return min(self.summaries, key=lambda row: (not row.queued, order.index(row.verdict)))

    @property
    def notes(self) -> list[str]:
        notes = [row.note for row in self.summaries if row.note]
        if any(row.hidden for row in self.rows):
            notes.append(f"Groups with too few {self.lead.users} are not shown.")
        return list(dict.fromkeys(notes))

    @property
    def charts(self) -> dict[str, Intervals]:
        by_index = defaultdict(list)
        for row in self.groups:
            by_index[row.index_name].append(row)
        return {
            TITLES[name]: Intervals.of(
                f"Share of these {rows[0].users}"
                if _is_rate(rows[0])
                else "Relative to everyone, at 1",
                [_interval(row) for row in rows],
                share_tick if _is_rate(rows[0]) else plain_tick,
            )
            for name, rows in by_index.items()
            if any(row.value is not None for row in rows)
        }


def panels(fairness: Sequence[FairnessIndex]) -> list[Panel]:
    """Those that put the experiment in the queue come first."""
    grouped = defaultdict(list)
    for row in fairness:
        grouped[row.variant, row.attribute].append(row)
    found = (Panel(variant, attribute, rows) for (variant, attribute), rows in grouped.items())
    return sorted(
        found, key=lambda panel: (not panel.lead.queued, panel.lead.verdict != "disparity")
    )


def title(index_name: str) -> str:
    return f"{TITLES[index_name]} ({index_name})"


def _is_rate(row: FairnessIndex) -> bool:
    return row.family == COVERAGE


def _interval(row: FairnessIndex) -> Interval:
    value = row.value
    text = str(row.reason) if value is None else (share if _is_rate(row) else number)(value)
    return Interval(str(row.group_name), value, row.ci_low, row.ci_high, row.verdict, text)
