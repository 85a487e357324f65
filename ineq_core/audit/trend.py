"""The whole site's index, for each week or month."""

import hashlib
import math
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple, Self, get_args

from ineq_core.audit.doubt import DAYS_RETRIED
from ineq_core.audit.experiment import Window
from ineq_core.audit.model import Estimate, Flat
from ineq_core.config import Project, Series
from ineq_core.stats.atkinson import index_and_variance
from ineq_core.stats.contrast import Z_95
from ineq_core.stats.sums import PowerSums

Grain = Literal["week", "month"]
GRAINS: tuple[Grain, ...] = get_args(Grain)


class Period(NamedTuple):
    """A week from Monday, or a calendar month."""

    grain: Grain
    first: date

    @classmethod
    def around(cls, grain: Grain, day: date) -> Self:
        return cls(grain, day - timedelta(day.weekday() if grain == "week" else day.day - 1))

    @property
    def next(self) -> Self:
        return self.around(self.grain, self.first + timedelta(7 if self.grain == "week" else 31))

    @property
    def window(self) -> Window:
        return Window(self.first, self.next.first - timedelta(1))


def periods(grain: Grain, days: Window) -> list[Period]:
    """Only whole ones: over fewer days, the same users look more unequal."""
    found, period = [], Period.around(grain, days.first)
    while period.window.last <= days.last:
        found += [period] * (period.first >= days.first)
        period = period.next
    return found


def year_to(last: date) -> Window:
    """From far enough back to hold twelve whole months."""
    month = last.replace(day=1)
    return Window(month.replace(year=month.year - 1), last)


def trended(project: Project) -> list[Series]:
    """A metric with `days` counts from an exposure, and the site has none. One with
    `measured_over` is not about `units`."""
    apart = {name for name, each in project.metrics.items() if each.days or each.measured_over}
    return [each for each in project.series if each.metric not in apart]


def definition(project: Project, metric: str) -> str:
    """Changes with whatever would change the metric's trend."""
    unused = {"epsilon", "window", "adjust"}
    settings = project.metrics[metric].model_dump_json(exclude_defaults=True, exclude=unused)
    other = project.unit_types.get(project.kind_of(metric))
    text = f"{settings} {(other or project.sources).units} {project.timezone}"
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class SiteIndex(Flat):
    period: date
    grain: Grain
    metric: str
    epsilon: float
    definition: str
    seen_to: date
    """The last day that was over when it was computed."""
    n: int | None = None
    """None, with no reason, where the source has no rows."""
    mean: float | None = None
    atkinson: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    reason: str | None = None
    """Why it has no index."""
    doubt: str | None = None
    """Why its data may not be whole."""

    @property
    def key(self) -> tuple[Period, Series]:
        return Period(self.grain, self.period), Series(self.metric, self.epsilon)

    @property
    def window(self) -> Window:
        return self.key[0].window

    @property
    def sound(self) -> bool:
        return self.atkinson is not None and not self.doubt

    def settled(self, project: Project) -> bool:
        """Whether late rows, a mended load or the project file can no longer change it."""
        whole = self.mean is not None and not self.doubt
        waited = project.late_days if whole else max(project.late_days, DAYS_RETRIED)
        current = self.definition == definition(project, self.metric)
        return current and (self.seen_to - self.window.last).days >= waited

    def since(self, earlier: Self) -> Estimate:
        """As if the two had other users. Those they share make it surer, so it errs wide."""
        now, then = (each.atkinson or 0 for each in (self, earlier))
        margin = math.hypot((self.ci_high or 0) - now, (earlier.ci_high or 0) - then)
        return Estimate(now - then, now - then - margin, now - then + margin)


def figures(sums: PowerSums | str, epsilon: float, min_units: int) -> dict[str, object]:
    """The fields of a SiteIndex that come from the site's sums, or from why there are none."""
    if isinstance(sums, str):
        return {"reason": sums}
    n = int(sums.n)
    if n < min_units:
        return {"n": n, "reason": f"Too few units: the site needs {min_units:,} in `units`."}
    found: dict[str, object] = {"n": n, "mean": float(sums.x / n)}
    if not sums.active:
        return found | {"reason": "The total is zero for everyone in `units`."}
    if epsilon >= 1 and sums.active < n:
        reason = "The site has totals of zero, and epsilon of 1 or more needs positive values."
        return found | {"reason": reason}
    index, variance = map(float, index_and_variance(sums, epsilon))
    if not math.isfinite(index + variance):
        return found | {"reason": "The index cannot be computed from these values."}
    margin = Z_95 * math.sqrt(variance)
    return found | {"atkinson": index, "ci_low": index - margin, "ci_high": index + margin}
