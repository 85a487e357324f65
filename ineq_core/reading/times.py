"""A column of text as dates or times. Day and month are never guessed."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.reading.cells import failing, text
from ineq_core.reading.table import Ambiguous, Column

_ISO_TYPES = (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"))
# The day, as a pattern and as the formats that it may stand for.
_DAYS = {
    r"\d{4}-\d\d?-\d\d?": ["%Y-%m-%d"],
    r"\d{4}/\d\d?/\d\d?": ["%Y/%m/%d"],
    r"\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"\d\d?/\d\d?/\d{4}": ["%d/%m/%Y", "%m/%d/%Y"],
    r"\d\d?-\d\d?-\d{4}": ["%d-%m-%Y", "%m-%d-%Y"],
    r"\d\d? [A-Za-z]{3} \d{4}": ["%d %b %Y"],
}
DAY = f"^({'|'.join(_DAYS)})"
_ZONE = r"\d:\d\d.*(Z|[+-]\d\d(:?\d\d)?)$"
_FIX = "Write it as YYYY-MM-DD."


def times(column: Column) -> pa.ChunkedArray:
    """Dates, local times, or instants where the cells have an offset."""
    cells = text(column, "NA")
    for kind in _ISO_TYPES:
        with suppress(pa.ArrowInvalid):
            return cells.cast(kind)
    column.refuse(failing(cells, DAY), f"is not a date. {_FIX}")
    clocks = pc.replace_substring_regex(cells, DAY, "")
    clocks = pc.replace_substring_regex(clocks, r" ?(UTC|GMT)$", "Z")
    cells = pc.binary_join_element_wise(_iso_days(column, cells), clocks, "")
    if not failing(clocks, "^$").any():
        return cells.cast(pa.date32())
    local = failing(cells, _ZONE)
    zoned = bool(local.sum() < len(cells) - cells.null_count)
    if zoned:
        column.refuse(local, "has no offset from UTC, as other cells do. Write all cells alike.")
    parsed = pd.to_datetime(cells.to_pandas(), format="ISO8601", errors="coerce", utc=zoned)
    column.refuse(
        parsed.isna().to_numpy() & cells.is_valid().to_numpy(),
        "is not a time. Write it as YYYY-MM-DD HH:MM:SS.",
    )
    kind = pa.timestamp("us", "UTC" if zoned else None)
    return pa.chunked_array([pa.array(parsed).cast(kind, safe=False)])


def _iso_days(column: Column, cells: pa.ChunkedArray) -> pa.Array:
    """The days under the one format that fits them all."""
    coded = (
        pc.replace_substring_regex(cells, f"{DAY}.*", r"\1").combine_chunks().dictionary_encode()
    )
    days = coded.dictionary.to_pandas()

    def in_rows(among_days: np.ndarray) -> np.ndarray:
        return pa.array(among_days).take(coded.indices).fill_null(False).to_numpy(False)

    readings = [
        pd.to_datetime(days, format=layout, errors="coerce")
        for layouts in _DAYS.values()
        for layout in layouts
    ]
    best, second, *_ = sorted(readings, key=lambda reading: reading.isna().sum())
    column.refuse(in_rows(best.isna().to_numpy()), f"is not a date like the others. {_FIX}")
    if second.notna().all() and (differing := (best != second).to_numpy()).any():
        raise Ambiguous(
            column.fault(in_rows(differing), f"may have the day or the month first. {_FIX}")
        )
    return pa.array(best.dt.strftime("%Y-%m-%d").tolist(), pa.string()).take(coded.indices)
