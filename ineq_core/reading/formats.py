"""Opens CSV, TSV, Parquet and workbooks. All but Parquet come back as text."""

import csv
import gzip
import io
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ineq_core.errors import InputError, listing, suggestion
from ineq_core.reading.layout import HEAD_ROWS, below_header, find_header
from ineq_core.reading.table import Table, key

_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_CHARACTERS = 100_000
_ROWS_AT_A_TIME = 250_000


@dataclass(frozen=True)
class FileOptions:
    """What a file cannot always say of itself."""

    decimal: str | None = None
    """`.` or `,`. Needed only where a number such as 1,234 can be read both ways."""
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    """Needed only where several sheets have the columns."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is '{self.decimal}'. Give '.' or ','.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(
                f"'{self.encoding}' is not an encoding. Try utf-8, utf-16 or cp1252."
            ) from None


def read_file(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    """`wanted` are names that the header may hold. They tell it from a title."""
    suffix = path.suffix.lower()
    try:
        if path.is_file() and not path.stat().st_size:
            raise InputError(f"{path.name} is empty. Export it again.")
        if suffix in (".parquet", ".pq"):
            return _parquet(path, wanted, options)
        if suffix in _WORKBOOKS:
            return _workbook(path, wanted, options)
        return _delimited(path, wanted, options)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {options.encoding.removesuffix('-sig').upper()} text. Save it as "
            "CSV UTF-8; `ineq compare` and `ineq fairness` also take --encoding, such as cp1252 "
            "or utf-16."
        ) from None
    except pd.errors.ParserError as error:
        cause = str(error).strip().rpartition("error: ")[2]
        raise InputError(
            f"{path.name} is not a regular table: {cause}. "
            "Close every quote, and quote the cells that hold the separator."
        ) from None
    except (OSError, EOFError, zlib.error, csv.Error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        cause = cause if path.exists() else "there is no such file"
        raise InputError(f"Cannot read {path}: {cause}.") from None


def _parquet(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    import pyarrow.parquet as pq

    dataset, keys = pq.ParquetDataset(path), set(map(key, wanted))
    names = dataset.schema.names
    table = dataset.read([name for name in names if key(name) in keys])
    unread = pa.chunked_array([], pa.null())
    cells = [table[name] if key(name) in keys else unread for name in names]
    return Table(path.name, names, cells, range(1, len(table) + 1), options.decimal)


def _delimited(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=options.encoding) as text:
        start = text.read(_HEAD_CHARACTERS)
        heads = {mark: _head(start, mark) for mark in _SEPARATORS}
        headers = {mark: find_header(head, wanted) for mark, head in heads.items()}
        separator = max(headers, key=lambda mark: headers[mark][:2])
        _, names, header = headers[separator]
        if not names:
            raise InputError(f"{path.name} is empty. Export it again.")
        # The spare column catches rows that are longer than the header.
        width = max(map(len, heads[separator])) + 1
        text.seek(0)
        parts = pd.read_csv(
            text,
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=_ROWS_AT_A_TIME,
        )
        chunks = [[pa.array(part[n], pa.string()) for n in range(width)] for part in parts]
    grid = [pa.chunked_array(column) for column in zip(*chunks, strict=True)]
    table = below_header(path.name, grid, header, options.decimal, separator)
    for spare in table.cells[len(heads[separator][header]) :]:
        if (overflowing := pc.not_equal(spare, "").to_numpy()).any():
            raise InputError(
                f"{path.name} has more cells than its header in {table.places(overflowing)}. "
                f"Quote the cells that hold {separator!r}."
            )
    return table


def _head(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, HEAD_ROWS))


def _workbook(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                False, preserve_errors=True
            )
            for name in book.sheet_names
            if options.sheet is None or key(name) == key(options.sheet)
        }
    except CalamineError as error:
        raise InputError(f"{path.name} is not a workbook that can be read: {error}.") from None
    if not sheets:
        given = options.sheet or ""
        raise InputError(
            f"{path.name} has no sheet '{given}'. {suggestion(given, book.sheet_names)}"
        )
    headers = {
        name: find_header([list(map(_cell_text, row)) for row in rows[:HEAD_ROWS]], wanted)
        for name, rows in sheets.items()
    }
    best = max(headers, key=lambda name: headers[name][:2])
    matches, names, header = headers[best]
    if not names:
        raise InputError(f"{path.name} is empty. Export it again.")
    rivals = [name for name in headers if headers[name][0] == matches]
    if matches and len(rivals) > 1:
        raise InputError(
            f"Several sheets of {path.name} have these columns: {listing(rivals)}. "
            "Choose one with --sheet."
        )
    grid = [
        pa.chunked_array([[_cell_text(cell) for cell in column]], pa.string())
        for column in zip(*sheets[best], strict=True)
    ]
    origin = path.name + f", sheet '{best}'" * (len(book.sheet_names) > 1)
    return below_header(origin, grid, header, options.decimal)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A stored number is never ambiguous, so 1.234 must not look like thousands.
        return text + "0" * (text[-4:-3] == ".")
    return str(getattr(cell, "value", cell))
