"""The groups of an audit, as charts and in sum."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ineq_core.audit.groups import reading_order
from ineq_core.audit.model import GroupLift, Impact
from ineq_core.errors import counted
from ineq_core.report.formats import percent, percent_tick
from ineq_core.report.plot import Interval, Intervals
from ineq_core.report.wording import who

MAX_PANELS = 3


@dataclass(frozen=True)
class LossPanel:
    """All the groups, in one treatment and metric."""

    variant: str
    metric: str
    groups: Sequence[GroupLift]

    @property
    def lost(self) -> bool:
        return any(group.lost for group in self.groups)

    @property
    def charts(self) -> dict[str, Intervals]:
        """By attribute. They share one scale, so that noise does not look like an effect."""
        rows = defaultdict(list)
        for group in sorted(self.groups, key=lambda g: (g.attribute, reading_order(g.group_name))):
            rows[group.attribute].append(_interval(group))
        everyone = [row for each in rows.values() for row in each]
        scale = Intervals.of(f"Change in {self.metric}", everyone, percent_tick).x
        return {
            attribute: Intervals(scale, each)
            for attribute, each in rows.items()
            if any(row.value is not None for row in each)
        }


def loss_panels(groups: Sequence[GroupLift], focus: Impact | None) -> list[LossPanel]:
    """Those with the clearest losses, and that of the result which the page is about."""
    lost = list(dict.fromkeys((group.variant, group.metric) for group in groups if group.lost))
    keys = dict.fromkeys([*lost[:MAX_PANELS], *([(focus.variant, focus.metric)] if focus else [])])
    panels = (LossPanel(*key, [g for g in groups if (g.variant, g.metric) == key]) for key in keys)
    return [panel for panel in panels if panel.charts]


def sensitivity(groups: Sequence[GroupLift]) -> str:
    """How small a loss these tests could have detected."""
    sizes = {group.detectable_loss: group for group in groups if group.detectable_loss}
    if not sizes:
        return "No group was tested for a loss."
    # A loss that was found was not missed.
    least = min(sizes)
    most = max((size for size, group in sizes.items() if not group.lost), default=least)
    if least >= 1:
        return "The groups are too small for a loss of any size to be detected reliably."
    smallest = f"The smallest loss of a group that could have been detected is {least:.1%}."
    if most == least:
        return smallest
    hardest = f"it is {most:.1%}" if most < 1 else "any loss could have been missed"
    return f"{smallest} For {who(sizes[most])}, in {sizes[most].metric}, {hardest}."


def coverage(groups: Sequence[GroupLift]) -> list[str]:
    """What the tests of the groups could see, and what they could not."""
    unaudited = Counter(group.reason for group in groups if not group.audited)
    return [
        sensitivity(groups),
        *(
            f"Not audited, in {count:,} of {counted(len(groups), 'result')} for groups: {reason}"
            for reason, count in unaudited.items()
        ),
    ]


def _interval(group: GroupLift) -> Interval:
    text = "not audited" if group.lift is None else percent(group.lift)
    shape = "group_loss" if group.lost else "no_evidence"
    return Interval(group.group_name, group.lift, group.ci_low, group.ci_high, shape, text)
