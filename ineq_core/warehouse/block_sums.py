"""Turns rows that are also grouped by block into `Totals.blocks` and `Totals.group_blocks`."""

import numpy as np
import pandas as pd

from ineq_core.audit.totals import ARM, BLOCK_SUMS, GROUP_BLOCKS
from ineq_core.warehouse.batch_sums import BatchSums, Columns, WideRows, as_frame, as_long

ENDINGS = ("n", "x", "y", "cx", "cy", "hx", "hy", "present")
"""Those of the columns of power_sums.sql that are wanted for each block."""
_BLOCK = [*ARM, "block"]


def combine(batches: list[BatchSums], clustered: list[int]) -> list[pd.DataFrame]:
    """Of the `clustered` experiments. A block's rows from all shares are added up."""
    blocks = as_frame([_blocks(batch) for batch in batches if batch.blocks], BLOCK_SUMS)
    groups = as_frame(
        [part for batch in batches for part in _groups(batch)], GROUP_BLOCKS | {"epsilon": float}
    )
    first = groups["epsilon"] == groups.groupby("metric")["epsilon"].transform("min")
    return [
        rows[rows["experiment_no"].isin(clustered)].groupby(keys, as_index=False).sum()
        for rows, keys in (
            (blocks, [*_BLOCK, "metric", "epsilon"]),
            (groups[first].drop(columns="epsilon"), [*_BLOCK, "metric", "attribute", "group_name"]),
        )
    ]


def _keys(rows: WideRows) -> Columns:
    return dict(zip(_BLOCK, rows.key(*_BLOCK).T, strict=True))


def _blocks(batch: BatchSums) -> Columns:
    rows = WideRows(batch.blocks, batch.series)
    sums = {name: rows[name] * rows.key("counted") for name in "nxy"}
    sums |= {f"calendar_{name}": rows.over_calendar(name) for name in "nxy"}
    sums |= {f"history_{name}": rows[f"h{name}"] * rows.key("counted") for name in "xy"}
    return as_long(_keys(rows), sums | {"enrolled": rows["n"]}, batch)


def _groups(batch: BatchSums) -> list[Columns]:
    parts = []
    for title, grouping, fetched in batch.group_blocks:
        rows = WideRows([fetched], batch.series)
        numbers = rows.key("experiment_no", f"{grouping.column}_group").tolist()
        names = np.array([grouping.of(no).name(group) for no, group in numbers], object)
        keys = _keys(rows) | {"attribute": np.full(len(names), title, object), "group_name": names}
        sums = {name: rows[name] * rows.key("counted") for name in "nx"}
        parts.append(as_long(keys, sums, batch))
    return parts
