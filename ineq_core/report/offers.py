"""The fairness indices, arranged by variant and attribute."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ineq_core.audit.fairness.indices import TITLES
from ineq_core.audit.wording import Row
from ineq_core.report.formats import number, plain_tick, share, share_tick
from ineq_core.report.plot import Interval, Intervals
from ineq_core.report.privacy import shown_fairness


@dataclass(frozen=True)
class Panel:
    variant: str | None
    attribute: str
    rows: Sequence[Row]

    @property
    def summaries(self) -> list[Row]:
        return [row for row in self.rows if row["group_name"] is None]

    @property
    def verdict(self) -> str:
        verdicts = {row["verdict"] for row in self.summaries}
        return next((v for v in ("disparity", "no_evidence") if v in verdicts), "not_audited")

    @property
    def queued(self) -> bool:
        return any(row.get("queued") for row in self.rows)

    @property
    def notes(self) -> list[str]:
        notes = [row["note"] for row in self.summaries if row.get("note")]
        if any(row["hidden"] for row in self.rows):
            notes.append("Groups with too few users are not shown.")
        return list(dict.fromkeys(notes))

    @property
    def charts(self) -> dict[str, Intervals]:
        by_index = defaultdict(list)
        for row in shown_fairness(self.rows):
            if row["group_name"] is not None:
                by_index[row["index_name"]].append(row)
        return {
            TITLES[name]: Intervals.of(
                f"{'Share' if _is_rate(rows[0]) else 'Ratio'} ({name})",
                [_interval(row) for row in rows],
                share_tick if _is_rate(rows[0]) else plain_tick,
            )
            for name, rows in by_index.items()
            if any(row["value"] is not None for row in rows)
        }


def panels(fairness: Sequence[Row]) -> list[Panel]:
    """Those that put the experiment in the queue come first."""
    grouped = defaultdict(list)
    for row in fairness:
        grouped[row.get("variant"), row["attribute"]].append(row)
    found = (Panel(variant, attribute, rows) for (variant, attribute), rows in grouped.items())
    return sorted(found, key=lambda panel: (not panel.queued, panel.verdict != "disparity"))


def title(index_name: str) -> str:
    return f"{TITLES[index_name]} ({index_name})"


def _is_rate(row: Row) -> bool:
    return row["family"] == "coverage"


def _interval(row: Row) -> Interval:
    value = row["value"]
    text = row["reason"] if value is None else (share if _is_rate(row) else number)(value)
    return Interval(row["group_name"], value, row["ci_low"], row["ci_high"], row["verdict"], text)
