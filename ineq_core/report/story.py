"""One audit of one experiment, in the order in which a reader needs it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from ineq_core.audit.dive.model import Analysis, Decile, DeepDive, Group
from ineq_core.audit.experiment import ALL
from ineq_core.audit.model import (
    GRAVITY,
    KINDS,
    Audit,
    Check,
    FairnessIndex,
    GroupLift,
    Impact,
    Row,
)
from ineq_core.errors import counted
from ineq_core.report.formats import day
from ineq_core.report.gate import read_gate
from ineq_core.report.losses import LossPanel, loss_panels
from ineq_core.report.offers import Panel, panels
from ineq_core.report.plot import direction
from ineq_core.report.wording import (
    Reading,
    as_stories,
    assumption,
    counting,
    label,
    nothing_audited,
    read_check,
    read_disparity,
    read_doubt,
    read_group,
    read_impact,
    who,
)

SERIES = ("segment", "variant", "metric", "epsilon")
MAX_LOSERS = 3
_ANSWERS = ("fail", "inconclusive", "pass")


@dataclass(frozen=True)
class Story:
    audit: Audit
    dives: Sequence[DeepDive] = ()
    history: Mapping[date, Impact] = field(default_factory=dict)
    """The focus, by the last day that each audit covered."""
    wanted: Row = field(default_factory=dict)
    """Values of SERIES that the reader chose."""

    @cached_property
    def focus(self) -> Impact | None:
        """The result that the figures are about: the reader's choice, else the gravest."""
        ranked, wanted = self.audit.ranked, self.wanted.items()
        if self.audit.verdict == "group_loss" and not wanted:
            loss = self.audit.losses[0]
            wanted = {"segment": ALL, "variant": loss.variant, "metric": loss.metric}.items()
        chosen = [each for each in ranked if all(getattr(each, k) == v for k, v in wanted)]
        return next(iter(chosen or ranked), None)

    @property
    def choice(self) -> Row:
        """What an address needs to show the same result on another day, or in a report."""
        return address_of(self.focus) if self.wanted and self.focus else {}

    @cached_property
    def whole(self) -> "Story":
        """As if the reader had chosen nothing."""
        return replace(self, wanted={}) if self.wanted else self

    @property
    def aside(self) -> tuple[str, Reading] | None:
        """The reader's choice, unless the lead is about that already."""
        if not (self.wanted and self.focus):
            return None
        alike = self._read(self.focus)[1].headline == self.lead[1].headline
        # Results at other epsilons share a headline, but not the figures under it.
        told = alike and (self.focus is self.audit.ranked[0] or not self.focus.within.audited)
        return None if told else self._read(self.focus)

    @cached_property
    def dive(self) -> DeepDive | None:
        """Into the focus, or else the nearest: at another epsilon, or from an earlier day."""
        if not (focus := self.focus):
            return None
        about = focus.segment, focus.variant, focus.metric
        dives = [d for d in self.dives if (d.segment, d.variant, d.metric) == about]
        return max(dives, key=lambda d: (d.as_of, d.epsilon == focus.epsilon), default=None)

    @property
    def dive_differs(self) -> str:
        """How the dive is not the focus's own."""
        dive, focus, facts = self.dive, self.focus, self.audit.facts
        if not (dive and focus):
            return ""
        others = {
            f"as of {day(dive.as_of)}": facts and facts.as_of != dive.as_of,
            f"at epsilon {dive.epsilon:g}": focus.epsilon != dive.epsilon,
        }
        return ", ".join(words for words, differs in others.items() if differs)

    @property
    def analysis(self) -> Analysis | None:
        """Of the focus's own dive."""
        return self.dive.analysis if self.dive and not self.dive_differs else None

    @cached_property
    def panels(self) -> list[Panel]:
        return panels(self.audit.fairness)

    @cached_property
    def loss_panels(self) -> list[LossPanel]:
        return loss_panels(self.audit.groups, self.focus)

    @property
    def counting(self) -> list[str]:
        results: list[Impact | FairnessIndex] = [*self.audit.impacts, *self.audit.fairness]
        return counting((self.audit.experiment, each) for each in results)

    @property
    def assumption(self) -> str | None:
        """Of the focus, if it is worded as good or bad."""
        return assumption(self.focus) if self.focus and self.focus.lead.flagged else None

    @property
    def movers(self) -> list[tuple[str, str, Group]]:
        """The groups with the largest clear loss and gain: each side, breakdown and group.

        Where all moved alike, some group moves most by chance. So it must also stand apart.
        """
        if not (analysis := self.analysis):
            return []
        lower, whole = analysis.lower_is_better, analysis.lift
        clear = [
            (abs(lift.value), side, breakdown.title, group)
            for breakdown in analysis.breakdowns
            for group in breakdown.groups
            if (lift := group.lift)
            and (side := direction(lift.low, lift.high, lower))
            == direction(lift.low - whole.high, lift.high - whole.low, lower)
        ]
        clear.sort(key=lambda each: each[0])
        largest = {side: (side, title, group) for _, side, title, group in clear}
        return [largest[side] for side in ("loss", "gain") if side in largest]

    @property
    def every_group_lost(self) -> bool:
        """Of those in the dive."""
        if not (analysis := self.analysis):
            return False
        lifts = [group.lift for each in analysis.breakdowns for group in each.groups]
        lower = analysis.lower_is_better
        return len(lifts) > 1 and all(
            lift and direction(lift.low, lift.high, lower) == "loss" for lift in lifts
        )

    @property
    def losing_tenths(self) -> list[Decile]:
        """The largest loss first. A fall for all alike empties the lowest, and tells nothing."""
        if not (analysis := self.analysis) or (self.focus and self.focus.follows_mean):
            return []
        lost = [
            (abs(lift.value), each)
            for each in analysis.deciles
            if (lift := each.lift)
            and direction(lift.low, lift.high, analysis.lower_is_better) == "loss"
        ]
        return [each for _, each in sorted(lost, key=lambda pair: -pair[0])]

    @property
    def overall_loss(self) -> Impact | None:
        """A result in which a treatment that fails the gate clearly made the average worse."""
        failed = {gate.variant for gate in self.audit.gates if gate.gate == "fail"}
        worse = (
            each
            for each in self.audit.ranked
            if each.variant in failed and each.segment == ALL and each.within.audited
            if direction(each.lift.low or 0, each.lift.high or 0, each.lower_is_better) == "loss"
        )
        return next(worse, None)

    @property
    def losers(self) -> list[tuple[str, GroupLift]]:
        """The clearest groups that lost, each with its name in words."""
        return [(who(group), group) for group in self.audit.losses[:MAX_LOSERS]]

    @cached_property
    def failed_checks(self) -> list[Check]:
        failed = (check for check in self.audit.checks if check.passed is False)
        return sorted(failed, key=lambda check: not check.blocking)

    @cached_property
    def readings(self) -> list[tuple[str, Reading]]:
        """Each verdict in the audit with its sentences, the gravest first."""
        found = [
            ("data_quality", read_check(check))
            for check in self.failed_checks
            if check.blocking and check.segment == ALL
        ]
        told = (each for each in self.audit.ranked if each.lead.flagged or each.segment == ALL)
        stories = as_stories((impact, self._read(impact)[1]) for impact in told)
        found += [(_kind(each), reading) for each, reading in stories if not each.follows_mean]
        review = self.audit.facts is not None
        found += [("group_loss", read_group(group, review)) for group in self.audit.losses]
        found += [
            (panel.lead.verdict, read_disparity(panel.lead))
            for panel in self.panels
            if panel.lead.queued or panel.lead.verdict != "disparity"
        ]
        following = [(_kind(each), reading) for each, reading in stories if each.follows_mean]
        return sorted(found, key=lambda each: GRAVITY.index(each[0])) + following

    @cached_property
    def gates(self) -> list[tuple[str, Reading]]:
        """Each treatment's answer to "can we ship?", with its sentences."""
        return [(gate.gate, read_gate(gate, self.audit)) for gate in self.audit.gates]

    @cached_property
    def lead(self) -> tuple[str, Reading]:
        """The first reading that bears out the audit's verdict."""
        verdict = self.audit.verdict
        if verdict == "in_doubt":
            return verdict, read_doubt(self.audit.doubt)
        if verdict == "no_evidence" and self.audit.ranked:
            return self._read(self.audit.ranked[0])
        reading = next((each for kind, each in self.readings if kind == verdict), nothing_audited())
        audited = len(self.audit.impacts) - self.unaudited
        if verdict == "not_audited" and audited:
            rest = f"{counted(audited, 'other result')} could be audited, with no flag."
            reading = replace(reading, details=(*reading.details, rest))
        return verdict, reading

    @property
    def next_step(self) -> str:
        """Where the finding is no cause for worry, the gate may still be."""
        kind, reading = self.lead
        if not self.gates or kind not in ("no_evidence", "decrease", "increase"):
            return reading.next_step
        answer, gate = min(self.gates, key=lambda each: _ANSWERS.index(each[0]))
        mixed = len({each for each, _ in self.gates}) > 1
        step = f"{gate.headline} " * mixed + gate.next_step
        if kind == "no_evidence":
            return step
        worrying = answer != "pass" and reading.tone in ("good", "neutral")
        return f"{step} " * worrying + reading.next_step

    @property
    def other_findings(self) -> list[tuple[str, Reading]]:
        """Those not told yet, one for each sentence: epsilons often repeat it."""
        distinct = {each[1].headline: each for each in self.readings if each[0] in KINDS}
        told = [self.lead[1], *(read_group(group) for _, group in self.losers)]
        return [
            each for each in distinct.values() if all(each[1].headline != t.headline for t in told)
        ]

    @property
    def unaudited(self) -> int:
        return sum(not impact.within.audited for impact in self.audit.impacts)

    def _read(self, impact: Impact) -> tuple[str, Reading]:
        return _kind(impact), read_impact(impact, review=self.audit.facts is not None)


def _kind(impact: Impact) -> str:
    return label(impact, impact.lead)


def address_of(impact: Impact) -> Row:
    return {name: getattr(impact, name) for name in SERIES}


def gravest_first(stories: Iterable[Story]) -> list[Story]:
    def gravity(story: Story) -> tuple[float, float]:
        impact = story.audit.headline.impact
        rank = len(KINDS) - 0.5 if story.audit.follows_mean else GRAVITY.index(story.audit.verdict)
        return rank, -impact.size if impact else 0

    return sorted(stories, key=gravity)
