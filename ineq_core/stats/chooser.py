"""Finds a person's epsilon from their choices between ways for two people to share a total."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from scipy.optimize import brentq

from ineq_core.config import MAX_EPSILON
from ineq_core.errors import InputError

ANSWERS = ("a", "b", "same")
QUESTIONS = 6
# Six halvings of this range leave 0.05.
HIGHEST = 3.2
# The highest round value that metrics with zeros allow.
HIGHEST_WITH_ZEROS = 0.9


class Distribution(NamedTuple):
    """What each of two people gets."""

    richer: float
    poorer: float

    @classmethod
    def of(cls, total: float, share: float) -> Self:
        """From a total and the share that either person holds."""
        if not 0 < total < math.inf:
            raise InputError(f"A total must be a number above 0, not {total:g}.")
        if not 0 <= share <= 1:
            raise InputError(f"A share must be from 0 to 1, such as 0.9, not {share:g}.")
        return cls(total * max(share, 1 - share), total * min(share, 1 - share))

    @property
    def total(self) -> float:
        return self.richer + self.poorer

    def equivalent(self, epsilon: float) -> float:
        """The amount that, given to both, is worth as much."""
        if self.poorer == 0:
            return self.richer * 0.5 ** (1 / (1 - epsilon)) if epsilon < 1 else 0.0
        gap, power = math.log(self.poorer / self.richer), 1 - epsilon
        if power == 0:
            return self.richer * math.exp(gap / 2)
        # Taken from the amount with the larger power, this neither overflows nor cancels near 1.
        base = self.richer if power > 0 else self.poorer
        return base * math.exp(math.log1p(math.expm1(abs(power) * gap) / 2) / power)


class Question(NamedTuple):
    """Which is better: `a`, the larger total, or `b`, the more even split?"""

    number: int
    """From 1 to QUESTIONS."""
    a: Distribution
    b: Distribution


class Choice(NamedTuple):
    epsilon: float
    at_limit: bool = False
    """Every answer favoured the even split, so the person's epsilon may be higher."""

    @property
    def line(self) -> str:
        """For the project file, whose metrics may have zeros."""
        return f"epsilon: {self.epsilon if self.epsilon < 1 else HIGHEST_WITH_ZEROS:g}"

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.at_limit:
            notes.append("You always chose the more even split, so your epsilon may be higher.")
        if self.epsilon >= 1:
            notes.append(
                "An epsilon of 1 or more cannot audit a metric with zeros, and most metrics have "
                f"some, so the line has {HIGHEST_WITH_ZEROS}. A metric that is above zero for "
                f"every unit can take `epsilon: {self.epsilon:g}` among its own keys."
            )
        return notes


def next_step(answers: Sequence[str]) -> Question | Choice:
    """What follows these answers, each one of ANSWERS. Each answer halves the range."""
    low, high = 0.0, HIGHEST
    for number, answer in enumerate(answers, 1):
        if answer not in ANSWERS:
            raise InputError(f"Answer {number} is '{answer}'. Answer a, b or same.")
        if number > QUESTIONS or low == high:
            raise InputError(f"The series ends after answer {number - 1}. Leave out the rest.")
        middle = (low + high) / 2
        low, high = {"a": (low, middle), "b": (middle, high), "same": (middle, middle)}[answer]
    middle = (low + high) / 2
    if low == high or len(answers) == QUESTIONS:
        return Choice(round(middle, 2), at_limit=high == HIGHEST)
    uneven, even = Distribution(9000, 1000), Distribution(0.6, 0.4)
    total = uneven.equivalent(middle) / even.equivalent(middle)
    return Question(len(answers) + 1, uneven, Distribution(*(round(total * s) for s in even)))


def indifference(a: Distribution, b: Distribution) -> Choice:
    """The epsilon of someone to whom the two are equally good."""

    def preference(epsilon: float) -> float:
        return a.equivalent(epsilon) - b.equivalent(epsilon)

    a, b = sorted((a, b), reverse=True)
    if math.isclose(a.richer, b.richer) and math.isclose(a.poorer, b.poorer):
        raise InputError("The two are the same, so every epsilon fits. Change a total or a share.")
    if a.poorer >= b.poorer or math.isclose(a.richer, b.richer):
        raise InputError(
            "One of the two gives both people at least as much, so no epsilon makes them equally "
            "good. The more even split must give the richer person less, and the poorer more."
        )
    lowest = 1e-6
    if preference(lowest) <= 0:
        raise InputError(
            "That needs an epsilon of 0 or less, at which inequality costs nothing and cannot be "
            "audited. Give the more even split the smaller total."
        )
    if preference(MAX_EPSILON) > 0:
        raise InputError(
            f"That needs an epsilon above {MAX_EPSILON}, which is the limit. "
            "Give the more even split a larger total."
        )
    return Choice(round(brentq(preference, lowest, MAX_EPSILON, xtol=1e-12), 6))
