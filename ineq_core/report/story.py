"""One audit of one experiment, in the order in which a reader needs it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ineq_core.audit.dive.model import DeepDive, Group
from ineq_core.audit.experiment import ALL
from ineq_core.audit.wording import Reading, Row, read_check, read_disparity, read_impact
from ineq_core.report.plot import direction

SERIES = ("segment", "variant", "metric", "epsilon")
VERDICTS = ("increase", "decrease", "no_evidence", "not_audited")
GRAVITY = ("data_quality", "increase", "disparity", "decrease", "not_audited", "no_evidence")


def verdict_of(row: Row) -> str:
    """The graver of an impact's two verdicts."""
    return min(row["verdict"], row.get("sitewide_verdict") or "not_audited", key=VERDICTS.index)


def size_of(row: Row) -> float:
    return abs(row.get("sitewide_delta") or row["delta"] or 0)


@dataclass(frozen=True)
class Story:
    name: str | None
    impacts: Sequence[Row] = ()
    checks: Sequence[Row] = ()
    fairness: Sequence[Row] = ()
    audit: Row | None = None
    """Its row of `audits`. A lone file has none."""
    dives: Sequence[DeepDive] = ()
    history: Sequence[Row] = ()
    """The focus, on each audited day."""
    wanted: Row = field(default_factory=dict)
    """Values of SERIES that the reader chose."""

    @cached_property
    def ranked(self) -> list[Row]:
        return sorted(
            self.impacts,
            key=lambda row: (VERDICTS.index(verdict_of(row)), row["segment"] != ALL, -size_of(row)),
        )

    @cached_property
    def focus(self) -> Row | None:
        """The result that the figures are about: the reader's choice, else the gravest."""
        chosen = [row for row in self.ranked if self.wanted.items() <= row.items()]
        return next(iter(chosen or self.ranked), None)

    @cached_property
    def dive(self) -> DeepDive | None:
        about = self.focus and [self.focus[key] for key in SERIES[:3]]
        return next((d for d in self.dives if [d.segment, d.variant, d.metric] == about), None)

    @property
    def movers(self) -> list[tuple[str, str, Group]]:
        """The groups with the largest clear loss and gain: each side, breakdown and group."""
        breakdowns = self.dive.analysis.breakdowns if self.dive and self.dive.analysis else []
        clear = [
            (abs(lift.value), direction(lift.low, lift.high), breakdown.title, group)
            for breakdown in breakdowns
            for group in breakdown.groups
            if (lift := group.lift) and len(breakdown.groups) > 1
        ]
        clear.sort(key=lambda each: each[0])
        largest = {side: (side, title, group) for _, side, title, group in clear}
        return [largest[side] for side in ("loss", "gain") if side in largest]

    @cached_property
    def failed_checks(self) -> list[Row]:
        failed = (row for row in self.checks if row["passed"] is False)
        return sorted(failed, key=lambda row: row.get("severity") != "blocking")

    @cached_property
    def findings(self) -> list[tuple[str, Reading]]:
        """Each kind or verdict with its sentences, the gravest first. Never empty."""
        found = [
            ("data_quality", read_check(row))
            for row in self.failed_checks
            if row.get("severity") == "blocking" and row["segment"] == ALL
        ]
        found += [self._read(row) for row in self.ranked if verdict_of(row) in VERDICTS[:2]]
        disparities = {
            (row["variant"], row["attribute"]): row
            for row in reversed(self.fairness)
            # With no impacts there is no control either, so every disparity is news.
            if row.get("queued") or (not self.impacts and row["verdict"] == "disparity")
        }
        found += [("disparity", read_disparity(row)) for row in reversed(disparities.values())]
        return sorted(found, key=lambda each: GRAVITY.index(each[0])) or [self._unflagged()]

    @property
    def kind(self) -> str:
        return self.findings[0][0]

    @property
    def lead(self) -> tuple[str, Reading]:
        chosen = self.wanted and self.kind != "data_quality"
        return self._read(self.focus) if chosen and self.focus else self.findings[0]

    @property
    def other_findings(self) -> list[tuple[str, Reading]]:
        """One for each sentence: epsilons often repeat it."""
        told = ("no_evidence", "not_audited")
        distinct = {each[1].headline: each for each in self.findings if each[0] not in told}
        return [each for headline, each in distinct.items() if headline != self.lead[1].headline]

    @property
    def unaudited(self) -> int:
        return sum(row["verdict"] == "not_audited" for row in self.impacts)

    @property
    def headline(self) -> Row:
        """Its line in a list, as in the table `headlines`."""
        row = self.ranked[0] if self.ranked and verdict_of(self.ranked[0]) != "not_audited" else {}
        verdict = verdict_of(row) if row else None
        columns = (*SERIES, "lift", "delta", "verdict", "sitewide_delta", "sitewide_verdict")
        return {name: row.get(name) for name in columns} | {
            "experiment": self.name,
            "owner": self.audit and self.audit["owner"],
            "description": self.audit and self.audit["description"],
            "kind": self.kind,
            "direction": verdict,
            "sitewide": verdict != row.get("verdict"),
        }

    def _read(self, row: Row) -> tuple[str, Reading]:
        return verdict_of(row), read_impact(row, review=self.audit is not None)

    def _unflagged(self) -> tuple[str, Reading]:
        if self.ranked:
            return self._read(self.ranked[0])
        if any(row["verdict"] == "no_evidence" for row in self.fairness):
            headline = "There is no evidence that the groups are treated differently."
            return "no_evidence", Reading("neutral", headline, (), "Nothing to do.")
        return "not_audited", Reading(
            "unknown",
            "Nothing could be audited.",
            ("This is not a pass.",),
            "Deal with the causes below, then audit again.",
        )


def gravest_first(stories: Iterable[Story]) -> list[Story]:
    return sorted(stories, key=lambda story: (GRAVITY.index(story.kind), -size_of(story.headline)))
