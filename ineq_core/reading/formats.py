"""Opens a file by its extension. All but Parquet and DuckDB files come back as text."""

import csv
import gzip
import json
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TextIO

import pyarrow as pa

from ineq_core.errors import InputError, listing, suggestion
from ineq_core.reading.delimited import read_delimited
from ineq_core.reading.layout import HEAD_ROWS, below_header, find_header
from ineq_core.reading.table import Table, key

PARQUET = (".parquet", ".pq")
JSON = (".jsonl", ".ndjson", ".json")
DELIMITED = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNZIPPED_BYTES = 8 * 2**30


@dataclass(frozen=True)
class FileOptions:
    """What a file cannot always say of itself."""

    decimal: str | None = None
    """`.` or `,`. Needed only where a number such as 1,234 can be read both ways."""
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    """Needed only where several sheets, or tables of a DuckDB file, have the columns."""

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
    name = path.name.lower()
    try:
        if not path.stat().st_size and path.is_file():
            raise InputError(f"{path.name} is empty. Export it again.")
        if name.endswith(PARQUET) or path.is_dir():
            return _parquet(path, wanted, options)
        if name.endswith(WORKBOOKS):
            return _workbook(path, wanted, options)
        if name.endswith(".zip"):
            return _zipped(path, wanted, options)
        if name.endswith(".duckdb"):
            return _database(path, wanted, options)
        opener = gzip.open if name.endswith(".gz") else open
        with opener(path, "rt", encoding=options.encoding) as text:
            if name.removesuffix(".gz").endswith(JSON):
                return _json(path.name, text, options)
            return read_delimited(path.name, text, wanted, options.decimal)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {options.encoding.removesuffix('-sig').upper()} text. Save it as "
            "CSV UTF-8; `ineq compare` and `ineq fairness` also take --encoding, such as cp1252 "
            "or utf-16."
        ) from None
    except (
        OSError,
        EOFError,
        zlib.error,
        csv.Error,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        cause = cause if path.exists() else "there is no such file"
        raise InputError(f"Cannot read {path}: {cause}.") from None


def is_hidden(below: PurePath) -> bool:
    """What Spark and Arrow skip in a folder, such as `_temporary/`. `_day=1` is a partition."""
    return any(part[0] == "." or (part[0] == "_" and "=" not in part) for part in below.parts)


def _parquet(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    import pyarrow.dataset as ds

    dataset, keys = ds.dataset(path, partitioning="hive"), set(map(key, wanted))
    if not dataset.files:
        raise InputError(f"{path} holds no Parquet file. Name a file.")
    # Arrow would take the first file's types, which may be too narrow for the next.
    schemas = [dataset.schema, *(part.physical_schema for part in dataset.get_fragments())]
    used = [pa.schema([field for field in each if key(field.name) in keys]) for each in schemas]
    widest = pa.unify_schemas(used, promote_options="permissive")
    names = list(dict.fromkeys(name for each in schemas for name in each.names))
    return _typed(
        path.name, names, ds.dataset(path, widest, partitioning="hive").to_table(), options
    )


def _typed(origin: str, names: list[str], read: pa.Table, options: FileOptions) -> Table:
    unread = pa.chunked_array([], pa.null())
    cells = [read[name] if name in read.column_names else unread for name in names]
    return Table(origin, names, cells, range(1, len(read) + 1), options.decimal)


def _zipped(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(prefix="ineq-") as folder:
        shown = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not is_hidden(PurePath(member.filename))
        ]
        known = (*DELIMITED, *PARQUET, *JSON, *WORKBOOKS)
        tables = [each for each in shown if each.filename.lower().endswith(known)] or shown
        if len(tables) != 1 or tables[0].filename.lower().endswith(".zip"):
            raise InputError(
                f"{path.name} holds {listing(each.filename for each in tables) or 'nothing'}, "
                "and not one table. Unpack it, and name the file."
            )
        if tables[0].file_size > MAX_UNZIPPED_BYTES:
            raise InputError(f"{path.name} unpacks to over 8 GB, which is the limit. Use Parquet.")
        try:
            unpacked = Path(archive.extract(tables[0], folder))
        except RuntimeError:  # for a password, or a method that Python lacks
            raise InputError(f"{path.name} is encrypted or packed unusually. Unpack it.") from None
        return read_file(unpacked, wanted, options)


def _database(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    import duckdb

    keys = set(map(key, wanted))
    try:
        with duckdb.connect(path, read_only=True) as database:
            listed = database.execute('select "schema", name, column_names from (show all tables)')
            tables = {
                f"{each[0]}.{each[1]}".removeprefix("main."): each for each in listed.fetchall()
            }
            matches = {
                title: len(keys.intersection(map(key, tables[title][2])))
                for title in _sheets(path, tables, options)
            }
            schema, name, columns = tables[best := _best(path, matches)]
            quoted = ".".join('"' + part.replace('"', '""') + '"' for part in (schema, name))
            rows = pa.table(database.sql(f"from {quoted}"))
    except duckdb.Error as error:
        raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}") from None
    return _typed(f"{path.name}, table '{best}'", columns, rows, options)


def _json(origin: str, text: TextIO, options: FileOptions) -> Table:
    """An object on each line, or one list of objects."""
    content, line = text.read(), 0
    try:
        if content.lstrip().startswith("["):
            records = list(enumerate(json.loads(content), 1))
        else:
            records = []
            for line, written in enumerate(content.split("\n")):
                if written.strip():
                    records.append((line + 1, json.loads(written)))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{origin}, line {line + error.lineno} is not JSON: {error.msg}. "
            "Write an object on each line, or one list of objects."
        ) from None
    return replace(from_records(origin, records), decimal=options.decimal)


def from_records(origin: str, records: Sequence[tuple[int, object]]) -> Table:
    """Rows of JSON or YAML, by their numbers. A key that a row lacks is an empty cell."""
    rows = []
    for number, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{origin}, row {number} is not a set of columns with their values.")
        rows.append(record)
    # Rows may spell a key in different ways.
    keys = {name: key(name) for name in dict.fromkeys(name for row in rows for name in row)}
    names = {alike: name for name, alike in reversed(keys.items())}
    rows = [{keys[name]: cell for name, cell in row.items()} for row in rows]
    cells = [_text_column(row.get(alike) for row in rows) for alike in names]
    return Table(origin, list(names.values()), cells, [number for number, _ in records])


def _sheets(path: Path, names: Collection[str], options: FileOptions) -> list[str]:
    if not names:
        raise InputError(f"{path.name} is empty. Export it again.")
    if options.sheet is None:
        return list(names)
    if chosen := [name for name in names if key(name) == key(options.sheet)]:
        return chosen
    raise InputError(
        f"{path.name} has no sheet '{options.sheet}'. {suggestion(options.sheet, names)}"
    )


def _best(path: Path, matches: dict[str, int]) -> str:
    """The sheet with the most of the wanted columns. Where none has any, the first."""
    rivals = [name for name in matches if matches[name] == max(matches.values())]
    if len(rivals) > 1 and matches[rivals[0]]:
        raise InputError(
            f"Several sheets of {path.name} have these columns: {listing(rivals)}. "
            "Choose one with --sheet."
        )
    return rivals[0]


def _workbook(path: Path, wanted: Collection[str], options: FileOptions) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                False, preserve_errors=True
            )
            for name in _sheets(path, book.sheet_names, options)
        }
    except CalamineError as error:
        raise InputError(f"{path.name} is not a workbook that can be read: {error}.") from None
    headers = {
        name: find_header([list(map(_cell_text, row)) for row in rows[:HEAD_ROWS]], wanted)
        for name, rows in sheets.items()
    }
    fullest_first = sorted(headers, key=lambda name: -headers[name][1])
    best = _best(path, {name: headers[name][0] for name in fullest_first})
    _, names, header = headers[best]
    if not names:
        raise InputError(f"{path.name} is empty. Export it again.")
    grid = [_text_column(column) for column in zip(*sheets[best], strict=True)]
    origin = path.name + f", sheet '{best}'" * (len(book.sheet_names) > 1)
    return below_header(origin, grid, header, options.decimal)


def _text_column(cells: Iterable[object]) -> pa.ChunkedArray:
    return pa.chunked_array([[_cell_text(cell) for cell in cells]], pa.string())


def _cell_text(cell: object) -> str:
    if cell is None or isinstance(cell, dict | list):
        return json.dumps(cell, default=str) if cell else ""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A stored number is never ambiguous, so 1.234 must not look like thousands.
        return text + "0" * (text[-4:-3] == ".")
    return str(getattr(cell, "value", cell))
