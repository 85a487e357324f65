"""Finds the files behind the names that a project uses."""

import glob
import logging
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from ineq_core.reading.formats import DELIMITED, JSON, WORKBOOKS, is_hidden
from ineq_core.reading.table import Table
from ineq_core.warehouse.engine import QueryError

progress = logging.getLogger("ineq.progress")

PARSED = (*DELIMITED, ".csv.gz", ".zip", *JSON, ".jsonl.gz", ".json.gz", *WORKBOOKS)
"""What ineq's own reader opens, where DuckDB's would guess."""
SUFFIXES = (".parquet", *PARSED, ".duckdb")
NAMED = (".parquet", ".csv", ".tsv", ".csv.gz", ".jsonl")
"""These may go by their bare names."""


def is_path(source: str, suffixes: tuple[str, ...] = ()) -> bool:
    """With `suffixes`, whether it is the path of such a file."""
    if re.search(r"(^|[\s*()])from[\s('\"]", source, re.IGNORECASE):
        return False
    return source.lower().endswith(suffixes or SUFFIXES) or ("/" in source and not suffixes)


def is_parsed(path: str) -> bool:
    return path.lower().endswith(PARSED)


def locate(path: str, folder: Path) -> str:
    return path if "://" in path else str(folder / Path(path).expanduser())


def parquet_pattern(path: str) -> str:
    return f"{path}/**/*.parquet" if Path(path).is_dir() else path


def matching(pattern: str) -> list[str]:
    """The local files of a path or a pattern such as `activity/*.csv`."""
    found = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    return visible(pattern, (each for each in found if Path(each).is_file()))


def local(pattern: str, folder: Path) -> list[Path]:
    if found := matching(located := locate(pattern, folder)):
        return list(map(Path, found))
    remote = "; in a SELECT, DuckDB's read_csv() takes a URL" * ("://" in located)
    raise QueryError(f"no local file matches {located}{remote}")


def visible(pattern: str, found: Iterable[str]) -> list[str]:
    """Without the hidden files and folders that only a wildcard has reached."""
    spelt = PurePath(pattern).parts
    fixed = next((n for n, part in enumerate(spelt) if re.search(r"[*?\[]", part)), len(spelt))
    meant = is_hidden(PurePath(*spelt[fixed:]))
    return sorted(
        {each for each in found if meant or not is_hidden(PurePath(*PurePath(each).parts[fixed:]))}
    )


def tables_named(source: str, folder: Path, suffixes: Iterable[str]) -> dict[str, str]:
    """The files in the folder that a source mentions: `activity` may be activity.parquet."""
    present = {path.name.lower(): path for path in sorted(folder.iterdir())}
    found = {}
    for word in set(re.findall(r"[A-Za-z_]\w*", source)):
        candidates = (present.get(f"{word.lower()}{suffix}") for suffix in suffixes)
        if path := next(filter(None, candidates), None):
            found[word] = str(path)
    return found


def tell_notes(table: Table) -> None:
    for note in table.notes:
        progress.info(note)
