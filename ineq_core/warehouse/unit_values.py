"""Each unit's totals, for several windows in one pass over the facts."""

from dataclasses import dataclass
from datetime import date

from ineq_core.audit.experiment import Window
from ineq_core.warehouse.engine import Engine, Shape
from ineq_core.warehouse.sources import FactSource, MetricColumn, Sources
from ineq_core.warehouse.templates import Sql

# A purchase and its refund, added as floats, can leave a hair below zero.
ROUNDING = -1e-9
# Each metric takes two of a word's bits for its faults.
MAX_METRICS_PER_VIEW = 30
WIDE_FROM = 24


@dataclass(frozen=True)
class View:
    """Some metrics over one window, each with its cap or None, and the audits that want them."""

    window: Window
    columns: list[MetricColumn]
    caps: list[float | None]
    experiment_nos: list[int]

    @property
    def opens(self) -> date:
        return self.window.first

    @property
    def closes(self) -> date:
        return self.window.closes

    @property
    def series(self) -> list[tuple[int, float]]:
        """The position of a metric and one of its epsilons, for each y."""
        return [
            (n, epsilon) for n, column in enumerate(self.columns) for epsilon in column.epsilons
        ]

    def part(self, metrics: slice) -> "View":
        return View(self.window, self.columns[metrics], self.caps[metrics], self.experiment_nos)


def keep_unit_values(
    engine: Engine, sources: Sources, views: list[View], shape: Shape = None
) -> Sql:
    """A table of unit_id and, for view v: listed_v, faults_v and x_v_<metric>."""
    columns = {column.name: column for view in views for column in view.columns}
    facts = [
        FactSource(source.rows, wanted)
        for source in sources.facts
        if (wanted := [column for column in source.columns if column.name in columns])
    ]
    # Text sorts too slowly to gain from it.
    wide = sum(len(view.columns) for view in views) >= WIDE_FROM
    return engine.keep(
        "unit_values",
        "wide" if wide and sources.integer_ids else shape,
        sources=sources,
        facts=facts,
        columns=list(columns.values()),
        views=views,
        opens=min(view.opens for view in views),
        closes=max(view.closes for view in views),
        rounding=ROUNDING,
    )
