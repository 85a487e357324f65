"""An index as read in one arm: its values, its summary, and each group's gap to the others."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from ineq_core.audit.fairness.indices import Index, Shape
from ineq_core.audit.fairness.tables import Arm
from ineq_core.stats.fairness import gaps
from ineq_core.stats.fairness.estimates import Estimate, deviation, divergence
from ineq_core.stats.fairness.samples import Mask, Sample
from ineq_core.stats.sums import Floats


class Reading(ABC):
    """Gaps and their p-values have a row for each compared group and a column for each question."""

    def __init__(self, arm: Arm, measures: list[str], fewest: int, among: Mask | None) -> None:
        self.arm = arm
        self.n = np.min([arm.tallies[measure].n for measure in measures], axis=0)
        self.large = self.n >= fewest
        self.compared = self.large & arm.table.named if among is None else among

    @property
    def comparable(self) -> bool:
        return self.compared.sum() >= 2

    @cached_property
    def gap(self) -> Floats:
        """On the scale of the minimum size."""
        return gaps.gap(self.terms)

    @cached_property
    def p_value(self) -> Floats:
        return gaps.p_value(self.terms)

    @property
    def tests(self) -> int:
        """Two groups are each other's others, and so make one test."""
        groups, questions = self.gap.shape
        return int((groups if groups > 2 else 1) * questions)

    def wider_p_value(self, control: "Reading", change: Estimate | None) -> Floats:
        return gaps.wider_p_value(self.terms, control.terms)

    @cached_property
    @abstractmethod
    def terms(self) -> list[gaps.Term]: ...

    @cached_property
    @abstractmethod
    def summary(self) -> Estimate: ...

    @property
    @abstractmethod
    def worse_off(self) -> Mask: ...

    @abstractmethod
    def figures(self, group: int, question: int) -> tuple[str, str]:
        """A group's figure, and that of the others."""

    @abstractmethod
    def phrase(self, group: int, question: int) -> str: ...


class IndexReading(Reading):
    def __init__(self, index: Index, arm: Arm, fewest: int, among: Mask | None) -> None:
        super().__init__(arm, list(index.terms), fewest, among)
        self.index = index
        self._tallies = [(weight, arm.tallies[name]) for name, weight in index.terms.items()]
        self._level = self._tallies[0][1].overall.mean[0] if index.relative else 1.0

    @property
    def all_zero(self) -> bool:
        """A share of everyone's mean does not exist then."""
        return bool(self._level == 0)

    @property
    def comparable(self) -> bool:
        return super().comparable and not self.all_zero

    @cached_property
    def groups(self) -> Estimate:
        """Every group's value, also of those that are not compared."""
        value = self._combined([tally.sample.mean for _, tally in self._tallies]) / self._level
        alike = self._combined([tally.overall.mean for _, tally in self._tallies]) / self._level
        draws = self._combined([tally.draws for _, tally in self._tallies])
        if self.index.relative:
            weight = self._tallies[0][1].weight
            draws /= (draws @ weight / weight.sum())[:, None]
        return Estimate(value, np.broadcast_to(alike, value.shape), draws, draws)

    @cached_property
    def summary(self) -> Estimate:
        noise_variance = sum(
            weight**2 * tally.pooled(self.compared).variance / tally.sample.size[self.compared]
            for weight, tally in self._tallies
        )
        return deviation(
            self.groups.value[self.compared],
            self.groups.low_draws[:, self.compared],
            np.asarray(noise_variance) / self._level**2,
        )

    @cached_property
    def terms(self) -> list[gaps.Term]:
        def one_question(sample: Sample) -> Sample:
            return Sample(*(part[:, None] for part in sample[:4]), sample.scores)  # type: ignore[call-arg]

        return [
            gaps.Term(
                weight,
                one_question(tally.only(self.compared).sample),
                one_question(tally.others(self.compared).sample),
            )
            for weight, tally in self._tallies
        ]

    @cached_property
    def gap(self) -> Floats:
        return gaps.gap(self.terms) / self._level

    @property
    def worse_off(self) -> Mask:
        return self.gap[:, 0] > 0 if self.index.is_error else self.gap[:, 0] < 0

    def wider_p_value(self, control: Reading, change: Estimate | None) -> Floats:
        if self.index.relative:
            return gaps.wider_ratio_p_value(self.terms[0], control.terms[0])
        return super().wider_p_value(control, change)

    def figures(self, group: int, question: int) -> tuple[str, str]:
        own, others = (
            float(self._combined([side.mean[group, question] for side in sides]))
            for sides in ([t.own for t in self.terms], [t.others for t in self.terms])
        )
        say = _amount if self.index.relative else _rate
        return say(own), say(others)

    def phrase(self, group: int, question: int) -> str:
        return self.index.phrase.format(*self.figures(group, question))

    def _combined(self, means: list[Floats]) -> Floats:
        parts = zip(self.index.terms.values(), means, strict=True)
        return np.asarray(self.index.offset + sum(weight * mean for weight, mean in parts))


class ShapeReading(Reading):
    """Asks of each bin's edge how many are at or below it, and of each inner bin who is in it."""

    def __init__(self, shape: Shape, arm: Arm, fewest: int, among: Mask | None) -> None:
        super().__init__(arm, [shape.measure], fewest, among)
        self.shape = shape
        self._tally, self._ranges = arm.tallies[shape.measure], arm.table.ranges(shape.measure)
        last = len(self._ranges) - 1
        self._spans = [(0, k) for k in range(max(last, 1))] + [(k, k) for k in range(1, last)]

    @cached_property
    def _sides(self) -> list[Sample]:
        sides = self._tally.only(self.compared), self._tally.others(self.compared)
        return [self.arm.table.binned(self.shape.measure, side.sample) for side in sides]

    @cached_property
    def summary(self) -> Estimate:
        return divergence(self._sides[0], self._tally.seed)

    @cached_property
    def terms(self) -> list[gaps.Term]:
        first, last = np.array(self._spans).T
        bins = np.arange(len(self._ranges))[:, None]
        inside = (bins >= first) & (bins <= last)
        own, others = (
            Sample.of_rates(side.size[:, None], (side.shares @ inside).round(12))
            for side in self._sides
        )
        return [gaps.Term(1.0, own, others)]

    @property
    def worse_off(self) -> Mask:
        own, others = self._sides
        return own.mean < others.mean

    def wider_p_value(self, control: Reading, change: Estimate | None) -> Floats:
        """Doubling every offer moves the gaps to other bins, so the divergence must grow too."""
        if change is None:
            return np.full(self.gap.shape, np.nan)
        grown = ndtr(-(change.low_draws.mean() - 1e-9) / change.low_draws.std())
        return np.maximum(super().wider_p_value(control, change), grown)

    def figures(self, group: int, question: int) -> tuple[str, str]:
        _, own, others = self.terms[0]
        return _rate(own.mean[group, question]), _rate(others.mean[group, question])

    def phrase(self, group: int, question: int) -> str:
        first, last = self._spans[question]
        low, high = _amount(self._ranges[first][0]), _amount(self._ranges[last][1])
        span = low if low == high else f"{low} to {high}" if first else f"at most {high}"
        own, others = self.figures(group, question)
        return self.shape.phrase.format(own, span, others)


class Reader:
    """Reads one index in any arm, over any groups, and does no reading twice."""

    def __init__(self, definition: Index | Shape, fewest: int) -> None:
        self.definition, self.fewest = definition, fewest
        self._done: dict[tuple[Arm, bytes], Reading] = {}

    def read(self, arm: Arm, among: Mask | None = None) -> Reading:
        """By default, over the groups that are large enough in this arm."""
        reading = (
            IndexReading(self.definition, arm, self.fewest, among)
            if isinstance(self.definition, Index)
            else ShapeReading(self.definition, arm, self.fewest, among)
        )
        return self._done.setdefault((arm, reading.compared.tobytes()), reading)


def _rate(value: float) -> str:
    return f"{value:.1%}"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}" if value >= 10 else f"{value:.3g}"
