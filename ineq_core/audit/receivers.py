"""Metrics with `measured_over`. The checks take the givers, and the index the receivers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit.cluster_variance import with_t
from ineq_core.audit.comparisons import COMPARISON, compared_strata
from ineq_core.audit.obstacles import Reasons
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import Totals
from ineq_core.config import Project
from ineq_core.errors import counted, plural_of
from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.contrast import Strata
from ineq_core.stats.receivers import FREEDOM, jackknifed
from ineq_core.stats.sums import Floats, PowerSums

_KEYS = [*COMPARISON, "metric", "epsilon"]
# Past these shares, what is left out would decide the result.
_MOST_UNNAMED, _MOST_NEGATIVE = 0.05, 0.01


def cuts_of(designs: list[Design], units: pd.DataFrame) -> pd.DataFrame:
    """For each numbered `comparison`, its strata and the arm on each `side`: the share of its units
    that is `kept`, so that both sides have about as many `givers`."""
    strata = compared_strata(designs, units).query("usable")
    strata = strata.assign(
        comparison=strata.groupby(COMPARISON).ngroup(),
        givers=strata[["n_control", "n_treatment"]].min(axis=1),
    )
    sides = (
        strata.assign(side=side, kept=strata["givers"] / strata[n])
        for side, n in ((0, "n_control"), (strata["arm"], "n_treatment"))
    )
    return pd.concat(sides)[["comparison", *COMPARISON, "stratum", "side", "kept", "givers"]]


class Received(NamedTuple):
    """The comparisons of some impacts, over their receivers."""

    sizes: pd.DataFrame
    """Indexed as those impacts: receivers, givers, unnamed, negative and fewest_active."""
    strata: Strata
    lost: list[Floats]
    """For each arm, what Σx and Σy lose on average without one block."""

    @classmethod
    def of(cls, rows: pd.DataFrame, totals: Totals) -> "Received":
        found = rows[_KEYS].reset_index(names="row").merge(totals.received)
        sizes = found.groupby("row")[["receivers", "givers", "unnamed"]].first()
        place = sizes.index.get_indexer(found["row"])
        names = ["active", "x", "y", "negative", "x_lost", "y_lost"]
        sums = np.zeros((2, len(sizes), BLOCKS, len(names)))
        sums[found["side"].clip(upper=1), place, found["block"]] = found[names]
        n, (active, x, y, negative) = sizes["receivers"].to_numpy(), sums[..., :4].sum(axis=2).T
        arms = (
            jackknifed(PowerSums(n, active[:, k], x[:, k], y[:, k], 0, 0, 0), sums[k, ..., 4:])
            for k in (0, 1)
        )
        sizes = sizes.assign(
            negative=negative.max(axis=1).round(), fewest_active=active.min(axis=1).round()
        )
        lost = list(sums[..., 4:].mean(axis=2))
        return cls(sizes, Strata(np.arange(len(n)), n, *arms), lost)


def over_receivers(
    rows: pd.DataFrame, sizes: pd.DataFrame, figures: pd.DataFrame, totals: Totals, project: Project
) -> pd.DataFrame:
    """Impacts of such metrics, with the receivers' `figures` in place of the givers'."""
    nouns = rows["metric"].map(lambda metric: project.metrics[metric].receiver)
    shown, thresholds = rows["delta"].notna(), project.thresholds
    rows = rows.assign(**figures.reindex(rows.index).where(shown, axis=0), **sizes, noun=nouns)
    rows[[name for name in rows if name.startswith("sitewide_")]] = np.nan
    rows = with_t(rows.assign(freedom=float(FREEDOM)))
    reasons, numbers = Reasons(rows), rows[list(figures)]
    clustered = rows["experiment_no"].map(lambda number: bool(totals.designs[number].clusters))
    reasons.add(
        clustered,
        "A metric with measured_over needs units that were randomised one by one, and this "
        "experiment has clusters. Leave it out in `experiment_metrics`.",
        numbers,
    )
    reasons.add(rows["obstacle"].notna(), lambda some: some["obstacle"])
    reasons.add(
        rows["receivers"].isna(),
        "The column of measured_over cannot be read. Guard its source against bad rows.",
    )
    reasons.add(
        rows["unnamed"] > _MOST_UNNAMED,
        lambda some: [
            f"{row.unnamed:.0%} of its total has no {row.noun}. Fill in the column of "
            "measured_over, or leave those rows out of its source."
            for row in some.itertuples()
        ],
        numbers,
    )
    strict = rows["metric"].map(lambda name: project.metrics[name].negative_as_zero is False)
    reasons.add(
        rows["negative"] > _MOST_NEGATIVE * rows["receivers"] * ~strict,
        lambda some: [
            f"The total is negative for {counted(row.negative, row.noun)}. To count those as 0, "
            "set the metric's negative_as_zero."
            for row in some.itertuples()
        ],
        numbers,
    )
    reasons.add(
        (rows["receivers"] < thresholds.min_group_units)
        | (rows["fewest_active"] < thresholds.min_active_units),
        lambda some: [
            f"Too few {plural_of(noun)} got anything: it needs {thresholds.min_group_units:,} "
            f"in all, and {thresholds.min_active_units:,} from each arm."
            for noun in some["noun"]
        ],
    )
    reasons.add(~np.isfinite(rows["delta"] + rows["std_error"]), "The index cannot be computed.")
    notes = [
        " ".join(filter(None, (_note(row) if np.isfinite(row.delta) else None, row.note))) or None
        for row in rows.itertuples()
    ]
    no_site = nouns.map(plural_of).map(
        "Each arm brings {} only a part of the traffic, and their index at full traffic is "
        "another one.".format
    )
    receivers = rows["receivers"].fillna(0).astype(int)
    return rows.assign(
        obstacle=reasons.text,
        sitewide_obstacle=no_site,
        listed=np.nan,
        giver_type=rows["unit_type"],
        unit_type=nouns,
        note=notes,
        n_control=receivers,
        n_treatment=receivers,
    )


def _note(row: Any) -> str:
    return (
        f"Over the {counted(row.receivers, row.noun)} that got anything, from about "
        f"{counted(row.givers, row.unit_type)} of each arm."
    )
