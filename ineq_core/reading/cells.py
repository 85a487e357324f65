"""A column as text, labels or ids. An empty cell is null in all of them."""

import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.reading.table import Column, Mask

# How R and databases export a missing value. As a label, NA may be North America.
_NULLS = ["", "NULL", "null", "\\N"]
_STRINGS = (pa.string(), pa.large_string())
_ROUNDED_ID = "is an id that was rounded, so different units may share it. Export ids as text."
WHOLE_NUMBER = r"^-?(0|[1-9]\d{0,17})$"


def is_text(column: Column) -> bool:
    kind = column.values.type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (*_STRINGS, pa.string_view())


def text(column: Column, *also_null: str) -> pa.ChunkedArray:
    if column.values.type == pa.uuid():
        values = pa.chunked_array([[v and str(v) for v in column.values.to_pylist()]], pa.string())
    else:
        values = pc.utf8_trim_whitespace(column.cast(pa.string(), "text"))
    return pc.if_else(pc.is_in(values, pa.array([*_NULLS, *also_null])), None, values)


def matching(values: pa.ChunkedArray, pattern: str) -> Mask:
    return pc.match_substring_regex(values, pattern).fill_null(False).to_numpy()


def failing(values: pa.ChunkedArray, pattern: str) -> Mask:
    """The cells that are filled and do not match."""
    return ~pc.match_substring_regex(values, pattern).fill_null(True).to_numpy()


def empty(values: pa.ChunkedArray | pa.Array) -> Mask:
    return np.asarray(values.is_null())


def label(spelling: str) -> str:
    """Without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", spelling).replace("\0", "").split())


def spellings(column: Column) -> pa.DictionaryArray:
    values = column.values if column.values.type in _STRINGS else text(column)
    coded = values.dictionary_encode().combine_chunks()
    found = text(replace(column, values=pa.chunked_array([coded.dictionary])))
    return _renamed(coded, [label(each or "") or None for each in found.to_pylist()])


def labels(column: Column, apart: tuple[str, ...] = ()) -> pa.DictionaryArray:
    """Spellings that differ only in letter case become the commonest one, unless kept `apart`."""
    coded = spellings(column)
    found = coded.dictionary.to_pylist()
    rows = np.bincount(coded.indices.drop_null().to_numpy(), minlength=len(found))
    commonest = {_folded(each): each for _, each in sorted(zip(rows.tolist(), found, strict=True))}
    return _renamed(coded, [each if each in apart else commonest[_folded(each)] for each in found])


def _renamed(coded: pa.DictionaryArray, names: list[str | None]) -> pa.DictionaryArray:
    recoded = pa.array(names, pa.string()).dictionary_encode()
    return pa.DictionaryArray.from_arrays(recoded.indices.take(coded.indices), recoded.dictionary)


def _folded(spelling: str) -> str:
    return unicodedata.normalize("NFKC", spelling).casefold()


def ids(column: Column) -> pa.ChunkedArray:
    """Integers where that loses nothing, and otherwise text: 007 is not 7."""
    if pa.types.is_signed_integer(column.values.type):
        return column.values.cast(pa.int64())
    if pa.types.is_floating(column.values.type):
        values = column.values.to_numpy()
        exact = 2.0 ** (np.finfo(values.dtype).nmant + 1)
        column.refuse(np.abs(values) > exact, _ROUNDED_ID)
        if not (values % 1 > 0).any():
            return pa.chunked_array([pa.array(values, pa.int64(), from_pandas=True)])
    cells = text(column)
    if failing(cells, WHOLE_NUMBER).any():
        column.refuse(matching(cells, r"^\d([.,]\d+)?[eE]\+\d+$"), _ROUNDED_ID)
        cells = pc.replace_substring_regex(cells, r"^(-?\d+)[.,]0$", r"\1")
        if failing(cells, WHOLE_NUMBER).any():
            return cells
    return cells.cast(pa.int64())
