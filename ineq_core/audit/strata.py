"""Matches the labels in an assignment log to an experiment's arms and strata."""

from collections import Counter
from datetime import date
from typing import NamedTuple, Self

from pydantic import BaseModel

from ineq_core.audit.experiment import ALL, MISSING, Experiment, Window, declared_name, plain
from ineq_core.config import WindowRule
from ineq_core.errors import counted, listing

OTHER = "(other)"
MAX_SEGMENTS = 1000
MAX_LABELS = 20_000


class Label(NamedTuple):
    """One spelling in the log, in one phase, with its rows and those that have an id and a time."""

    phase: int
    variant: str
    segment: str
    logged: int
    complete: int
    units: int = 0


class Stratum(NamedTuple):
    """A segment, for as long as its weights stay the same."""

    segment: str
    since: date | None
    shares: tuple[float, ...]

    @property
    def title(self) -> str:
        return stratum_title(self.segment, self.since)


def stratum_title(segment: str, since: date | None) -> str:
    parts = [f"segment '{segment}'"] * (segment != ALL) + [f"the phase from {since}"] * bool(since)
    return ", ".join(parts) or "the first phase"


class Slot(NamedTuple):
    label: Label
    arm: int
    stratum: int


class EntryBalance(NamedTuple):
    p_value: float
    failure: str | None
    """How the arms' entry days differ, if they do beyond chance."""


class ClusterCount(NamedTuple):
    """Crossovers have the stratum and the arm -1."""

    stratum: int
    arm: int
    n: int
    moved: int


class Design(BaseModel, frozen=True):
    """An experiment together with what its log holds."""

    experiment: Experiment
    strata: list[Stratum] = []
    slots: list[Slot] = []
    undeclared: list[Label] = []
    incomplete_rows: int = 0
    too_early_rows: int = 0
    """From before `assigned_from`."""
    number: int = 0
    """Its `experiment_no` in the run that found it."""
    units: int = 0
    """Those that are analysed."""
    overridden_units: int = 0
    """Those that were in another arm before the start."""
    first_assigned: date | None = None
    """The day of its earliest assignment that counts."""
    balance: EntryBalance | None = None
    """None if nobody entered after the first day."""
    clusters: list[ClusterCount] = []
    """Empty where each unit was randomised by itself."""

    def rule(self, setting: WindowRule) -> WindowRule:
        """Counting from exposure compares like with like only if the arms entered alike."""
        return "calendar" if self.balance and self.balance.failure else setting

    @property
    def history_closes(self) -> Window:
        """The days before which its units' histories end: at their assignment, or at the start.

        For a restart, that of its first run: later days may hold the effect.
        """
        last = self.experiment.first_start or self.experiment.start
        return Window(min(self.first_assigned or last, last), last)

    def counts_from_entry(self, setting: WindowRule) -> bool:
        """Whether any unit's days are not the window's."""
        return self.balance is not None and self.rule(setting) == "exposure"

    @property
    def analysed_clusters(self) -> int:
        return sum(each.n for each in self.clusters if each.arm >= 0)

    @property
    def segments(self) -> list[str]:
        return sorted({stratum.segment for stratum in self.strata} - {ALL})

    @classmethod
    def broken(cls, experiment: Experiment, problem: str) -> Self:
        return cls(experiment=experiment.model_copy(update={"problem": problem}))

    @classmethod
    def of(cls, experiment: Experiment, labels: list[Label], min_group_units: int = 0) -> Self:
        """Segments under `min_group_units` are pooled, since a name can be a person's."""
        incomplete = sum(label.logged - label.complete for label in labels)
        too_many = len(labels) > MAX_LABELS
        labels = sorted(label for label in labels if label.complete)
        segments = _segment_names(experiment, labels)
        if too_many or len(set(segments.values())) > MAX_SEGMENTS:
            return cls.broken(
                experiment,
                f"Its assignments hold more than {MAX_SEGMENTS:,} segments, or {MAX_LABELS:,} "
                "combinations of phase, variant and segment. Check those two columns.",
            )
        sizes: Counter[str] = Counter()
        for label in labels:
            sizes[segments[label.segment]] += label.units
        small = {name for name, units in sizes.items() if units < min_group_units} - {ALL, MISSING}
        strata = {
            (segment, phase): _stratum(experiment, segment, phase, pooled=segment in small)
            for segment, phase in {(segments[label.segment], label.phase) for label in labels}
        }
        placed, undeclared = [], []
        for label in labels:
            variant = declared_name(label.variant, experiment.variants)
            if variant and (stratum := strata[segments[label.segment], label.phase]):
                placed.append((label, experiment.variants.index(variant), stratum))
            else:
                undeclared.append(label)
        if undeclared and experiment.campaign:
            return cls.broken(
                experiment,
                "With one variant it is a campaign, yet its log also has "
                f"{describe(undeclared, min_group_units)}. Declare all its variants.",
            )
        if undeclared and not placed:
            return cls.broken(
                experiment,
                f"None of its assignments matches `variants`: the log has "
                f"{describe(undeclared, min_group_units)}.",
            )
        found = sorted(
            {s for _, _, s in placed}, key=lambda s: (s.segment, s.since or date.min, s.shares)
        )
        number = {stratum: position for position, stratum in enumerate(found)}
        return cls(
            experiment=experiment,
            strata=found,
            slots=[Slot(label, arm, number[stratum]) for label, arm, stratum in placed],
            undeclared=undeclared,
            incomplete_rows=incomplete,
        )


def describe(labels: list[Label], min_group_units: int) -> str:
    """A spelling that few units have may be any stray value, and is not quoted."""
    rows: Counter[str] = Counter()
    units: Counter[tuple[str, str | None]] = Counter()
    for label in labels:
        units.update(
            {(label.variant, label.segment): label.units, (label.variant, None): label.units}
        )
    for label in labels:
        name = f"spellings that under {min_group_units:,} units have"
        if units[label.variant, None] >= min_group_units:
            named = label.segment and units[label.variant, label.segment] >= min_group_units
            segment = f" in segment '{label.segment}'" if named else " in small segments"
            name = f"'{label.variant}'{segment if label.segment else ''}"
        rows[name] += label.complete
    return listing(f"{name} ({counted(count, 'row')})" for name, count in rows.most_common())


def _segment_names(experiment: Experiment, labels: list[Label]) -> dict[str, str]:
    """Each logged segment under its declared name, or else its commonest spelling."""
    rows: Counter[str] = Counter()
    for label in labels:
        rows[label.segment] += label.complete
    if not any(map(plain, rows)):
        return dict.fromkeys(rows, ALL)
    commonest = {plain(spelling): spelling.strip() for spelling, _ in reversed(rows.most_common())}
    commonest |= {"": MISSING, ALL: MISSING}
    return {
        spelling: declared_name(spelling, experiment.declared_segments)
        or commonest[plain(spelling)]
        for spelling in rows
    }


def _stratum(experiment: Experiment, segment: str, phase: int, pooled: bool) -> Stratum | None:
    shares = experiment.shares(segment, phase)
    while phase and experiment.shares(segment, phase - 1) == shares:
        phase -= 1
    since = experiment.ramps[phase - 1] if phase else None
    return Stratum(OTHER if pooled else segment, since, shares) if shares else None
