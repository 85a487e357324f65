"""What leaves the warehouse for an audit of inequality."""

from dataclasses import dataclass, field
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from ineq_core.audit.strata import Design
from ineq_core.stats.sums import CROSS_NAMES, SUM_NAMES

ARM = ["experiment_no", "stratum", "arm"]
CALENDAR_NAMES = [f"calendar_{name}" for name in SUM_NAMES]
HISTORY_NAMES = [f"history_{name}" for name in SUM_NAMES]
OWN_HISTORY = [f"history_{name}" for name in CROSS_NAMES]
CALENDAR_HISTORY = [f"calendar_history_{name}" for name in CROSS_NAMES]
SHAPE_NAMES = ["largest", "ones", "fractional", "y_over_x", "log_rows", "log_rows_squared"]
GROUP_NAMES = ["n", "active", "x", "xx", "h", "hh", "xh"]
ID_NAMES = [
    "enrolled",
    "enrolled_active",
    "unlisted",
    "unlisted_active",
    "active_ids",
    "unlisted_active_ids",
]
SITE_NAMES = ["n", "active", "x", "y", "faulty", "negative", "owed"]

_KEY: dict[str, type] = {"experiment_no": int, "metric": str, "epsilon": float}
SUMS = (
    _KEY
    | {"stratum": int, "arm": int}
    | dict.fromkeys([*SUM_NAMES, *CALENDAR_NAMES, *CROSS_NAMES], float)
    | dict.fromkeys([*HISTORY_NAMES, *OWN_HISTORY, *CALENDAR_HISTORY, *SHAPE_NAMES], float)
)
GROUPS = (
    {"experiment_no": int, "metric": str, "attribute": str, "group_name": str}
    | {"stratum": int, "arm": int}
    | dict.fromkeys(GROUP_NAMES, float)
)
_BLOCK = dict.fromkeys(["stratum", "arm", "block"], int)
BLOCK_SUMS = (
    _KEY
    | _BLOCK
    | dict.fromkeys([*"nxy", "calendar_n", "calendar_x", "calendar_y"], float)
    | dict.fromkeys(["history_x", "history_y", "enrolled"], float)
)
GROUP_BLOCKS = (
    {"experiment_no": int, "metric": str, "attribute": str, "group_name": str}
    | _BLOCK
    | dict.fromkeys("nx", float)
)
RECEIVED = (
    _KEY
    | {"segment": str, "arm": int, "side": int, "block": int}
    | dict.fromkeys(["receivers", "givers", "unnamed", "negative", "active"], float)
    | dict.fromkeys(["x", "y", "x_lost", "y_lost"], float)
)
SERIES = (
    _KEY
    | dict.fromkeys(["negative", "zeroed", "invalid", "cap", "listed", "repeated"], float)
    | dict.fromkeys(ID_NAMES, float)
    | {f"site_{name}": float for name in SITE_NAMES}
    | {"error": object, "group_error": object}
)


def empty(columns: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()})


def of_own_metrics(rows: pd.DataFrame, designs: list[Design]) -> pd.DataFrame:
    """Without the rows of metrics that `experiment_metrics` does not give their experiment."""
    pairs = zip(rows["experiment_no"].tolist(), rows["metric"].tolist(), strict=True)
    return rows[np.array([designs[number].experiment.has(name) for number, name in pairs], bool)]


@dataclass(frozen=True)
class Totals:
    """In every table, `experiment_no` is a position in `designs`."""

    designs: list[Design]

    units: pd.DataFrame
    """experiment_no, stratum, arm, n, moved. Crossovers have the stratum and arm -1."""

    sums: pd.DataFrame
    """A row for each series and each arm that has units, with the columns of SUMS:

    - the power sums of the units that count, each from the day on which it begins to
    - calendar_*: those of all the arm's units, over the whole window
    - history_*: those of the counted units' history; zeros where it is not used
    - *_with_*: the `CrossSums` of the first with the calendar's, and of both with the history's
    - largest; ones and fractional, the units whose x is 1 or no whole number; y_over_x, Σ y/x
    - log_rows, log_rows_squared: of the rows behind each unit's mean, maximum or ratio
    """

    series: pd.DataFrame
    """experiment_no, metric, epsilon, and:

    - negative, invalid: the analysed units with such a total; zeroed: negative, but counted as 0
    - error: why the metric's SQL failed; cap: the cap that was applied
    - group_error: why the attributes could not be read
    - site_n, site_active, site_x, site_y, site_faulty: over `units` and the analysed units
    - listed, repeated: the units in `units` (missing without that source); those in it twice
    - enrolled, enrolled_active: the analysed units; those with anything in the calendar window
    - unlisted, unlisted_active: those of these two that `units` lacks
    - active_ids, unlisted_active_ids: all ids with anything in it; those that `units` lacks
    """

    enrolment: pd.DataFrame | None = None
    """`units` by entry day. This and the rest are known only of sums made from sources."""

    days: pd.DataFrame | None = None
    """Each metric's source by day: see `coverage.DAYS`."""

    conflicts: dict[str, int] = field(default_factory=dict)
    """For each attribute, the units whose rows in `units` disagree on it."""

    groups: pd.DataFrame = field(default_factory=lambda: empty(GROUPS))
    """The sums of each group's totals x and histories h, with the columns of GROUPS."""

    loads: pd.DataFrame | None = None
    """See `coverage.LOADS`."""

    id_shapes: pd.DataFrame | None = None
    """See `id_match.SHAPES`."""

    blocks: pd.DataFrame = field(default_factory=lambda: empty(BLOCK_SUMS))
    """Where clusters were randomised, the totals of each block of them. See `stats.clusters`."""

    group_blocks: pd.DataFrame = field(default_factory=lambda: empty(GROUP_BLOCKS))
    """The same for each group."""

    received: pd.DataFrame = field(default_factory=lambda: empty(RECEIVED))
    """For metrics with `measured_over`, the rows of receivers/sums.sql for each `side` of each
    comparison, with its receivers, its givers in an arm, and the share that has no receiver."""

    @classmethod
    def of_sums(cls, designs: list[Design], sums: pd.DataFrame, site: pd.DataFrame | None) -> Self:
        """From power sums of usable values, made elsewhere. Those of `site` have no arm.

        Unless `sums` has the calendar's too, all units are taken to have entered together.
        Their history and the columns of SHAPE_NAMES are optional too.
        """
        if CALENDAR_NAMES[0] not in sums:
            cross = [
                sums[min(a + b, b + a)] - sums[a] * sums[b] / sums["n"]
                for a, b in product("xy", "xy")
            ]
            sums = sums.assign(
                **{f"calendar_{name}": sums[name] for name in SUM_NAMES},
                **dict(zip(CROSS_NAMES, cross, strict=True)),
            )
        if HISTORY_NAMES[0] not in sums:
            sums = sums.assign(**dict.fromkeys([*HISTORY_NAMES, *OWN_HISTORY], 0.0))
        if CALENDAR_HISTORY[0] not in sums:
            own = (sums[name] for name in OWN_HISTORY)
            sums = sums.assign(**dict(zip(CALENDAR_HISTORY, own, strict=True)))
        sums = sums.reindex(columns=list(SUMS)).reset_index(drop=True)
        series = sums[list(_KEY)].drop_duplicates()
        if site is not None:
            totals = site.set_index(list(_KEY)).add_prefix("site_")
            series = series.join(totals.assign(listed=totals["site_n"]), on=list(_KEY))
        usable = dict.fromkeys(["negative", "zeroed", "invalid", "repeated", "site_faulty"], 0.0)
        series = series.reindex(columns=list(SERIES), fill_value=np.nan).assign(**usable)
        units = sums.drop_duplicates(ARM)[ARM].assign(n=sums["calendar_n"], moved=0).astype(int)
        return cls(designs, units, sums, series)
