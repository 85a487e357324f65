"""Finds the files behind the names that a project uses on DuckDB and Spark."""

import re
from pathlib import Path

SUFFIXES = (".parquet", ".csv", ".tsv", ".csv.gz")


def is_path(source: str) -> bool:
    return not re.search(r"\bfrom\b", source, re.IGNORECASE) and (
        "/" in source or source.lower().endswith(SUFFIXES)
    )


def is_csv(path: str) -> bool:
    return path.lower().endswith(SUFFIXES[1:])


def locate(path: str, folder: Path) -> str:
    return path if "://" in path else str(folder / Path(path).expanduser())


def tables_named(source: str, folder: Path) -> dict[str, str]:
    """The files in the folder that a source mentions: `activity` may be activity.parquet."""
    present = {path.name.lower(): path for path in sorted(folder.iterdir())}
    found = {}
    for word in set(re.findall(r"[A-Za-z_]\w*", source)):
        candidates = (present.get(f"{word.lower()}{suffix}") for suffix in SUFFIXES)
        if path := next(filter(None, candidates), None):
            found[word] = str(path)
    return found
