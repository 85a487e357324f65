"""A column as numbers. A decimal mark is never taken for a thousands mark, or the reverse."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.reading.cells import failing, is_text, matching, text
from ineq_core.reading.table import Ambiguous, Column

_TRUTHS = dict.fromkeys(["true", "yes", "t", "y"], "1") | dict.fromkeys(
    ["false", "no", "f", "n"], "0"
)
_SPACES = " \u00a0\u202f'’"
_CURRENCIES = "$€£¥"
_MARK_BY_SEPARATOR = {",": ".", ";": ","}
_SAMPLE_ROWS = 1000


def numbers(column: Column) -> pa.ChunkedArray:
    """Doubles. TRUE and FALSE are 1 and 0."""
    if not is_text(column):
        return column.cast(pa.float64(), "numbers")
    cells = _number_text(column)
    if not failing(cells, r"^-?\d+$").any():
        return cells.cast(pa.float64())
    truths = pa.array(_TRUTHS.values()).take(pc.index_in(cells, pa.array(list(_TRUTHS))))
    cells = _without_currency(pc.coalesce(truths, cells))
    point = _decimal_mark(column, cells)
    if matching(cells, unwanted := f"[{_other(point)}{_SPACES}]|^\\+").any():
        cells = pc.replace_substring_regex(cells, unwanted, "")
    return pc.replace_substring(cells, point, ".").cast(pa.float64())


def yes_or_no(column: Column) -> pa.ChunkedArray:
    """Integers that are 1 or 0."""
    values = numbers(column)
    filled = values.fill_null(0).to_numpy()
    odd = (filled != 0) & (filled != 1)
    column.refuse(odd, "is neither yes nor no. Use 1 and 0, or TRUE and FALSE.")
    return values.cast(pa.int8())


def holds_numbers(column: Column) -> bool:
    """For a column whose use is open. Codes such as 007, and long ids, are not numbers."""
    kind = column.values.type
    if not is_text(column):
        return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    # The first cells settle it for most columns of words.
    for values in (column.values[:_SAMPLE_ROWS], column.values):
        cells = _number_text(replace(column, values=values))
        if all(failing(cells, _pattern(mark)).any() for mark in ".,"):
            return False
    return not matching(cells, r"^(0\d|\d{16})").any()


def _number_text(column: Column) -> pa.ChunkedArray:
    return pc.replace_substring(pc.utf8_lower(text(column, "NA")), "−", "-")


def _without_currency(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Only the first sign goes, so that a column of several currencies is refused."""
    signed = cells.filter(matching(cells, f"[{_CURRENCIES}]"))
    if not len(signed):
        return cells
    sign = next(each for each in signed[0].as_py() if each in _CURRENCIES)
    return pc.replace_substring_regex(cells, rf"^(-?)[{sign}]\pZ?|\pZ?[{sign}]$", r"\1")


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _pattern(point: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_other(point)}{_SPACES}]\d{{3}})+)"
    return rf"^[+-]?(({whole}([{point}]\d*)?|[{point}]\d+)(e[+-]?\d+)?|nan|inf|infinity)$"


def _decimal_mark(column: Column, cells: pa.ChunkedArray) -> str:
    """The one mark under which every cell is a number."""
    misfits = {mark: failing(cells, _pattern(mark)) for mark in ".,"}
    column.refuse(
        misfits["."] & misfits[","], "is not a number. Correct the cell, or leave it empty."
    )
    mark = column.table.decimal or min(misfits, key=lambda mark: misfits[mark].sum())
    column.refuse(
        misfits[mark], f"does not fit the column's decimal mark, '{mark}'. Write all cells alike."
    )
    if column.table.decimal or misfits[_other(mark)].any():
        return mark
    # Where commas separate the cells, a point is the decimal mark.
    doubtful = matching(cells, "," if column.table.separator == "," else "[.,]")
    if not doubtful.any():
        return mark
    usual = _MARK_BY_SEPARATOR.get(column.table.separator or "")
    if usual and _marks_in_use(column) == {usual}:
        return usual
    raise Ambiguous(
        column.fault(
            doubtful,
            "may have a decimal mark or a thousands mark. Save the column without thousands "
            "marks, or with four decimals; `ineq compare` and `ineq fairness` also take --decimal.",
        )
    )


def _marks_in_use(column: Column) -> set[str]:
    """The decimal marks that the file's other columns use beyond doubt."""
    return {
        mark
        for cells in column.table.cells
        if isinstance(cells, pa.ChunkedArray) and cells.type == pa.string()
        for mark in ".,"
        if matching(cells[:_SAMPLE_ROWS], rf"^-?\d+[{mark}](\d\d?|\d{{4,}})$").any()
    }
