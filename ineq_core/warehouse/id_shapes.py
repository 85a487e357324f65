"""What the sources' ids look like, which tells why they do not match."""

from contextlib import suppress

import pandas as pd

from ineq_core.audit.experiment import Window
from ineq_core.audit.id_match import BY_CHANCE, SHAPES
from ineq_core.warehouse.engine import BadData, Kind
from ineq_core.warehouse.entries import Entries
from ineq_core.warehouse.templates import Sql, union

SAMPLE = 20_000


def id_shapes(entries: Entries, series: pd.DataFrame, days: pd.DataFrame) -> pd.DataFrame:
    """Has the columns of SHAPES. It has no rows where the ids' types or `units` vouch for them."""
    engine, sources = entries.engine, entries.sources
    unlisted = series["unlisted_active_ids"] > BY_CHANCE * series["active_ids"]
    unlisted |= series["unlisted"] > BY_CHANCE * series["enrolled"]
    unsure = sources.ids_are_text and (unlisted.any() or series["listed"].isna().any())
    if not (entries.tables and sources.catalogue and (unsure or "float" in sources.id_kinds)):
        return pd.DataFrame(columns=SHAPES)
    as_text = engine.subquery(
        "unit_id", id="unit_id", kind="text" if sources.ids_are_text else "fraction_as_text"
    )

    def shapes(rows: Sql, kind: Kind, **sample: object) -> pd.DataFrame:
        options = {"sample": None, "window": None, "floats": kind == "float", **sample}
        return engine.select("id_shapes", rows=rows, as_text=as_text, **options)

    found = [shapes(union(entries.tables), sources.log_id_kind).assign(metric="")]
    for source in sources.all_facts:
        own = days[days["metric"] == source.columns[0].title].sort_values("day", ascending=False)
        # The newest days, since a change of the ids lasts.
        newest = own["day"][own["complete"].cumsum() - own["complete"] < SAMPLE]
        if len(newest):
            with suppress(BadData):
                window = Window(newest.min(), newest.max())
                sampled = shapes(source.rows, source.id_kind, sample=2 * SAMPLE, window=window)
                found += [sampled.assign(metric=column.title) for column in source.columns]
    return pd.concat(found, ignore_index=True)[SHAPES]
