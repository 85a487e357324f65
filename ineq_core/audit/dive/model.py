"""A deep dive as it is stored and shown. Shares and lifts are fractions: 0.05 is 5%."""

from datetime import date
from typing import Literal

from ineq_core.audit.model import Arms as Arms
from ineq_core.audit.model import Part


class Change(Part):
    """An estimate with its unadjusted 95% interval."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return not self.low <= 0 <= self.high


class Lorenz(Part):
    """The share of the total that the least active units hold. All lists run from 0 to 1."""

    units: list[float]
    control: list[float]
    treatment: list[float]

    @property
    def difference(self) -> list[float]:
        """Below zero where the least active hold less under treatment."""
        return [t - c for c, t in zip(self.control, self.treatment, strict=True)]


class Decile(Part):
    """A tenth of each arm by its own outcome, so not the same units in both."""

    number: int
    """From 1, the least active, to 10."""
    mean: Arms[float]
    lift: Change | None
    """None where control's mean is zero."""


class Group(Part):
    name: str
    units: Arms[int]
    share: float
    """Of the comparison's units."""
    mean: Arms[float]
    lift: Change | None
    """None where control's mean is zero."""


class Breakdown(Part):
    """The units by one attribute, or by their activity before the experiment."""

    title: str
    kind: Literal["attribute", "before"]
    groups: list[Group]
    """Those that are large enough to show."""
    between: Arms[float] | None
    """The index if every unit had its group's mean."""
    within: Arms[float] | None
    """The rest of the index."""
    note: str | None = None
    """What is left out, or why there is nothing to show."""


class Explanation(Part):
    """A group without which much of the change is gone. Exploratory: found by searching."""

    breakdown: str
    """The title of a breakdown."""
    group: str
    lift: Change | None
    delta_without: float
    explained: float
    """1 - delta_without / delta, at most 1."""


class AtEpsilon(Part):
    epsilon: float
    delta: Change
    equivalent_lift: float
    """The change in the equally distributed equivalent: the lift, net of the inequality cost."""


class Influence(Part):
    """The comparison without the one extreme unit that supports its delta most."""

    arm: Literal["control", "treatment"]
    extreme: Literal["highest", "lowest"]
    delta_without: Change
    drives: bool


class Analysis(Part):
    units: Arms[int]
    mean: Arms[float]
    lift: Change
    atkinson: Arms[float]
    delta: Change
    gini: Arms[float]
    zeros: Arms[float]
    top_1: Arms[float] | None
    """The share of the total that the top 1% hold. None if they are too few units to show."""
    top_10: Arms[float] | None
    lorenz: Lorenz
    deciles: list[Decile]
    """Empty if a tenth is too few units to show."""
    breakdowns: list[Breakdown]
    explanations: list[Explanation]
    """The best first. Empty if no group stands out."""
    epsilons: list[AtEpsilon]
    break_even_epsilon: float | None
    """Where `equivalent_lift` first changes sign, if it does."""
    highest_epsilon: float | None = None
    """Where the search for it ended. Dives stored by 0.1.0 do not say."""
    influence: Influence | None
    """None if no unit can be left out."""
    lower_is_better: bool = False


class DeepDive(Part):
    """One treatment against control, on one metric. It has an analysis or a problem."""

    experiment: str
    as_of: date
    segment: str
    variant: str
    metric: str
    epsilon: float
    analysis: Analysis | None = None
    problem: str | None = None
    summary: list[str] = []
    """What the analysis found, in plain sentences."""
    notes: list[str] = []
    """What qualifies it, and why a part is missing."""
