"""What the API's functions take."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd

from ineq_core.errors import InputError
from ineq_core.reading.formats import FileOptions, read_file
from ineq_core.reading.table import Table, from_frame


class ArrowStream(Protocol):
    """A Polars DataFrame, an Arrow table, a DuckDB relation and so on."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data: TypeAlias = str | PathLike[str] | pd.DataFrame | ArrowStream | dict[str, Any]
Settings: TypeAlias = Mapping[str, Any]


def open_table(
    data: Data, origin: str, wanted: Iterable[str | None], options: FileOptions | None
) -> Table:
    if isinstance(data, str | PathLike):
        names = [name for name in wanted if name]
        table = read_file(Path(data).expanduser(), names, options or FileOptions())
    else:
        table = from_frame(data, origin)
    if not len(table):
        raise InputError(f"{table.origin} has no rows of data.")
    return table


def title(data: Data) -> str:
    """The name that results carry: the file's, without its extensions."""
    if isinstance(data, str | PathLike):
        path = Path(data)
        return (
            Path(path.stem).stem if path.name.lower().endswith((".gz", ".csv.zip")) else path.stem
        )
    return "data"


def several(names: str | Iterable[str], what: str) -> list[str]:
    listed = [names] if isinstance(names, str) else list(map(str, names))
    if not listed:
        raise InputError(f"Name at least one {what}.")
    return listed
