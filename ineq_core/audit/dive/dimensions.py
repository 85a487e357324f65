"""What a deep dive breaks its units down by."""

from dataclasses import dataclass
from typing import Literal, Self

from ineq_core.config.fairness import AttributeSettings


@dataclass(frozen=True)
class Dimension:
    title: str
    kind: Literal["attribute", "before"]
    settings: AttributeSettings | None = None

    @classmethod
    def before(cls, metric: str, days: int) -> Self:
        span = "day" if days == 1 else f"{days} days"
        return cls(f"{metric} in the {span} before", "before")
