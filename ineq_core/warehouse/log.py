"""The assignment log of some experiments, each row with its period."""

from datetime import date, datetime, time

import pyarrow as pa

from ineq_core.audit.experiment import Experiment
from ineq_core.warehouse.engine import Engine, Fetched
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql

PERIODS_PER_AUDIT = 1024
# Every row of the log is compared with this many ramps, at most. Others go in further rows.
PERIODS_PER_ROW = 4


class Log:
    """Reads the rows where they are."""

    def __init__(
        self,
        engine: Engine,
        sources: Sources,
        experiments: dict[int, Experiment],
        guarded: bool = True,
    ) -> None:
        """If `guarded`, at some cost, a bad value in another experiment's rows fails nothing."""
        self.engine, self.sources, self.experiments = engine, sources, experiments
        most = max((len(each.ramps) for each in experiments.values()), default=0)
        ramps = min(most, PERIODS_PER_ROW - 1)
        names = sorted({each.name for each in experiments.values()})
        self.periods = engine.load(self._periods([f"ramp_{n}" for n in range(ramps)]))
        self.rows = engine.subquery(
            "exposures",
            sources=sources,
            periods=self.periods,
            ramps=ramps,
            continued=most > ramps,
            names=engine.names(names) if guarded and names else None,
        )

    def _periods(self, ramp_columns: list[str]) -> pa.Table:
        """The bounds have the type of `assigned_at`, so that no row is converted."""
        kind = self.sources.assigned_at_kind
        zone = self.engine.project.timezone if kind == "timestamptz" else None
        moment = pa.date32() if kind == "date" else pa.timestamp("us", "UTC" if zone else None)

        def midnight(day: date | None) -> date | None:
            return day if day is None or kind == "date" else datetime.combine(day, time(), zone)

        rows = []
        for experiment_no, experiment in self.experiments.items():
            bounds = [midnight(day) for day in (None, *experiment.ramps, experiment.window.closes)]
            for phase in range(0, len(bounds) - 1, PERIODS_PER_ROW):
                opens, *ramps, closes = bounds[phase : phase + PERIODS_PER_ROW + 1]
                rows.append(
                    {
                        "experiment_no": experiment_no,
                        "period": experiment_no * PERIODS_PER_AUDIT + phase,
                        "experiment": experiment.name,
                        "opens": opens,
                        "closes": closes,
                        **dict(zip(ramp_columns, ramps, strict=False)),
                    }
                )
        columns = {"experiment_no": pa.int32(), "period": pa.int32(), "experiment": pa.string()}
        bounds_columns = dict.fromkeys(["opens", "closes", *ramp_columns], moment)
        return pa.Table.from_pylist(rows, pa.schema(columns | bounds_columns))

    def census(self, limit: int) -> Fetched:
        return self.engine.fetch("census", log=self.rows, bundled=False, limit=limit)

    def fold(self, slots: Sql, words: int) -> list[Sql]:
        """Tables of fold.sql, with no unit and word in two of them."""
        shared = {"log": self.rows, "slots": slots, "only_word": Sql("0") if words == 1 else None}
        return [self.engine.keep("fold", "selective", bundled=False, **shared)]
