"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io

from ineq_core.audit.model import Rows

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(rows: Rows, header: bool = True) -> bytes:
    """The byte order mark tells Excel that this is UTF-8. With no `header`, it goes on a file."""
    text = io.StringIO()
    # Quoted, a text stays one cell where the separator is a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    if header:
        writer.writerow(rows[0] if rows else rows.columns)
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue().encode("utf-8-sig" if header else "utf-8")


def _cell(value: object) -> object:
    formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if formula else value
