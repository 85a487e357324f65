"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io

from ineq_core.audit.model import Rows

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(rows: Rows) -> bytes:
    """The byte order mark tells Excel that this is UTF-8."""
    text = io.StringIO()
    # Quoted, a text stays one cell where the separator is a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0] if rows else rows.columns)
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if formula else value
