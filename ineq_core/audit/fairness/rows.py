"""The rows of one index in one arm, before the error budget is spent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ineq_core.audit.experiment import MISSING
from ineq_core.audit.fairness.comparison import Comparison
from ineq_core.audit.fairness.indices import EMPTY
from ineq_core.audit.fairness.readings import IndexReading, Reader, Reading
from ineq_core.audit.fairness.tables import Arm
from ineq_core.errors import counted
from ineq_core.stats.fairness.estimates import Estimate
from ineq_core.stats.fairness.samples import Mask
from ineq_core.stats.sums import Floats

Row = dict[str, Any]

# Among gaps that are this sure, the widest is named; a noisy small group must not win by luck.
_SURE = 0.001
_TYPICAL = "It is served like most groups; the gap comes from those that are not."


class IndexRows:
    def __init__(self, reader: Reader, arm: Arm, attribute: str, min_gap: float) -> None:
        self.reader, self.attribute = reader, attribute
        self.reading = reading = reader.read(arm)
        self.min_gap, self.fewest = min_gap, reader.fewest
        self.names = reading.arm.table.groups
        self.compared = np.flatnonzero(reading.compared) if reading.comparable else np.arange(0)
        self.summary: Row = {"n": int(reading.n[reading.compared].sum())}
        self.groups: list[Row] = []
        if isinstance(reading, IndexReading):
            self.groups = self._group_rows(reading)
        if reading.comparable:
            self._summarise()
        else:
            self.summary["obstacle"] = self._not_comparable

    @property
    def _not_comparable(self) -> str:
        if isinstance(self.reading, IndexReading) and self.reading.all_zero:
            return "All values are 0, so no group has a share of everyone's mean."
        return f"Fewer than two groups have the {self.fewest} units that this index needs."

    @property
    def _too_narrow(self) -> str:
        return f"The gap is under the minimum size, {self.min_gap:g}."

    @property
    def _wide(self) -> Mask:
        return np.abs(self.reading.gap) >= self.min_gap

    @property
    def _p_value(self) -> Floats:
        """Those of the gaps that reach the minimum size."""
        return np.where(self._wide, self.reading.p_value, np.nan)

    def left_out(self) -> Iterator[str]:
        """Notes on what stays out of the summary. A small group's name may point to a person."""
        units, small = self.reading.arm.tallies["units"].n, 0
        for name, n, large in zip(self.names, units, self.reading.large, strict=True):
            if n and name == MISSING:
                yield f"Left out: {counted(n, 'unit')} without the attribute."
            elif n and not large:
                small += 1
        if small:
            yield f"Left out, with a denominator under {self.fewest}: {counted(small, 'group')}."

    def compare(self, comparison: Comparison) -> None:
        """Adds the change against control, and the test of whether the disparity has widened."""
        reading = self.reading
        if comparison.no_offers_p_value is not None:
            self.summary |= {
                "change_p_value": np.maximum(
                    comparison.no_offers_p_value, self.summary.get("p_value", np.nan)
                ),
                "if_queued": "Control makes no offers."
                if not comparison.control.makes_offers
                else "Control makes next to no offers.",
            }
            return
        arms = comparison.treatment, comparison.control
        treated, untreated = (self.reader.read(arm, reading.compared) for arm in arms)
        both = treated.large & untreated.large
        change = None
        if (both & reading.compared).sum() >= 2:
            after, before = (self.reader.read(arm, both & reading.compared).summary for arm in arms)
            change = after.minus(before)
            self.summary |= _changes(before, change)[0]
        if isinstance(treated, IndexReading) and isinstance(untreated, IndexReading):
            changes = _changes(untreated.groups, treated.groups.minus(untreated.groups))
            for group in np.flatnonzero(both):
                self.groups[group] |= changes[group]
        # A spread that has clearly shrunk is not blamed, even if one group's gap has grown.
        if reading.comparable and not self.summary.get("change_ci_high", 0) < 0:
            self._test_widening(treated, untreated, change)

    def _test_widening(self, treated: Reading, untreated: Reading, change: Estimate | None) -> None:
        wider = treated.wider_p_value(untreated, change)
        if self.groups:
            for row, group in enumerate(self.compared):
                self.groups[group]["change_p_value"] = wider[row, 0]
        both = np.maximum(self._p_value, wider) * self.reading.tests
        if np.isnan(both).all():
            return
        row, question = _foremost(both, self.reading.gap, self.reading.worse_off)
        group = self.compared[row]
        sentence = f"The gap of '{self.names[group]}' is wider than in control"
        if untreated.large[group] and untreated.n[self.compared].sum() >= (
            untreated.n[group] + self.fewest
        ):
            after, before = (each.figures(row, question) for each in (treated, untreated))
            sentence += ": {} against {}, where control has {} against {}".format(*after, *before)
        self.summary["change_p_value"] = min(1.0, np.nanmin(both))
        self.summary["if_queued"] = f"{sentence}."

    def _group_rows(self, reading: IndexReading) -> list[Row]:
        rows = _values(reading.groups)
        for group, row in enumerate(rows):
            n = int(reading.n[group])
            row |= {"group_name": self.names[group], "n": n, "hidden": n < self.fewest}
            if n == 0:
                empty = (
                    name for name in reading.index.terms if not reading.arm.tallies[name].n[group]
                )
                row["obstacle"] = EMPTY[next(empty)]
            elif n < self.fewest:
                row["obstacle"] = f"Under {self.fewest} units, so it stays out of the summaries."
            elif not reading.compared[group]:
                row["obstacle"] = "Units without the attribute stay out of the summaries."
            elif not reading.comparable:
                row["obstacle"] = self._not_comparable
        values = reading.groups.value[self.compared]
        for position, group in enumerate(self.compared.tolist()):
            p_value, wide = reading.p_value[position, 0], self._wide[position, 0]
            # One badly served group puts every other group above its others.
            typical = abs(values[position] - np.median(values)) < self.min_gap / 2
            excused = wide and typical and not reading.worse_off[position]
            rows[group] |= {
                "p_value": p_value,
                "p_among_groups": p_value * reading.tests,
                "excuse": _TYPICAL if excused else None if wide else self._too_narrow,
                "if_flagged": self._sentence(position, 0, "stands apart"),
            }
        return rows

    def _summarise(self) -> None:
        reading, p_value = self.reading, self._p_value
        self.summary |= _values(reading.summary)[0]
        sizeable = not np.isnan(p_value).all()
        p_value = p_value if sizeable else reading.p_value
        if np.isnan(p_value).all():
            return
        p_value, worse_off = p_value * reading.tests, reading.worse_off
        apart = _foremost(p_value, reading.gap, worse_off)
        of_worse_off = np.where(worse_off[:, None], np.nan_to_num(p_value, nan=np.inf), np.nan)
        worst = _foremost(of_worse_off, reading.gap, worse_off) if worse_off.any() else apart
        is_error = isinstance(reading, IndexReading) and reading.index.is_error
        sentences = [self._sentence(*worst, "is misjudged most" if is_error else "is served worst")]
        if apart[0] != worst[0] and len(worse_off) > 2:
            sentences.append(self._sentence(*apart, "stands apart"))
        self.summary |= {
            "p_value": min(1.0, np.nanmin(p_value)),
            "excuse": None if sizeable else self._too_narrow,
            "worst_group": self.names[self.compared[worst[0]]],
            "if_flagged": " ".join(sentences),
        }

    def _sentence(self, row: int, question: int, verb: str) -> str:
        name, phrase = self.names[self.compared[row]], self.reading.phrase(row, question)
        return f"By {self.attribute}, '{name}' {verb}: {phrase} in the other groups."


def _foremost(p_value: Floats, gap: Floats, worse_off: Mask) -> tuple[int, int]:
    """The group and question to name: the surest, and among the sure a worse-off and wide one."""
    loses = np.broadcast_to(worse_off[:, None], gap.shape)
    keys = -np.abs(gap), ~loses, np.maximum(p_value, _SURE)
    return divmod(int(np.lexsort([key.ravel() for key in keys])[0]), gap.shape[1])


def _values(estimate: Estimate) -> list[Row]:
    low, high = estimate.interval
    return _records(value=estimate.value, ci_low=low, ci_high=high, noise=estimate.noise)


def _changes(control: Estimate, change: Estimate) -> list[Row]:
    low, high = change.interval
    return _records(
        value_control=control.value, change=change.value, change_ci_low=low, change_ci_high=high
    )


def _records(**columns: Floats) -> list[Row]:
    lists = [np.atleast_1d(column).tolist() for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]
