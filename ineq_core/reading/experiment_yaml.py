"""The rows of a metadata source in a YAML file: listed, by name, or nested in their experiment."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ineq_core.config.yaml_file import load_yaml
from ineq_core.errors import InputError
from ineq_core.reading.formats import from_records
from ineq_core.reading.table import Table, key

YAML = (".yaml", ".yml")

Numbered = tuple[int, dict[str, Any]]


class Nesting(NamedTuple):
    """`under: {name: value}` in an experiment is a row with these two columns."""

    under: str
    name: str
    value: str


NESTED = {
    "variants": Nesting("variants", "variant", "weight"),
    "experiment_metrics": Nesting("metrics", "metric", "role"),
}


def read_yaml(path: Path, source: str) -> Table:
    """Rows are numbered by their lines."""
    content = load_yaml(path, as_text=True)
    if isinstance(content, dict) and "experiment" in map(key, content):
        content = [content]
    elif isinstance(content, dict):
        content = content.get(source, content.get("experiments", content))
    try:
        rows = list(_rows(content, NESTED.get(source)))
    except _Misplaced as misplaced:
        raise InputError(
            f"{path.name} has a bare value where a row's keys belong, near line {misplaced}. "
            "Write a list of rows, each beginning with `- experiment: NAME`."
        ) from None
    return replace(from_records(path.name, rows), decimal=".")


class _Misplaced(Exception):
    pass


def _rows(content: Any, nesting: Nesting | None) -> Iterator[Numbered]:
    if isinstance(content, dict) and nesting:
        for name, parts in content.items():
            if not _is_experiment(parts, nesting):
                content[name] = {nesting.under: parts}
    for line, row in _named(content, 1, "experiment"):
        if not nesting or not _is_experiment(row, nesting):
            yield line, row
            continue
        known = {key(name): value for name, value in row.items()}
        for own_line, part in _named(known.get(nesting.under), line, nesting.name, nesting.value):
            yield own_line, {"experiment": known.get("experiment")} | part


def _is_experiment(row: Any, nesting: Nesting) -> bool:
    return isinstance(row, dict) and bool({"startdate", nesting.under} & set(map(key, row)))


def _named(content: Any, line: int, name: str, value: str | None = None) -> Iterator[Numbered]:
    """A list of rows, or a mapping from each row's `name` to the rest of it or to its `value`."""
    line = getattr(content, "line", line)
    if isinstance(content, dict):
        pairs = [({name: each}, rest) for each, rest in content.items()]
    elif isinstance(content, list | None):
        pairs = [({}, row) for row in content or []]
    else:
        raise _Misplaced(line)
    for given, row in pairs:
        line = getattr(row, "line", line)
        if isinstance(row, dict | None):
            yield line, given | {column or "": cell for column, cell in (row or {}).items()}
        elif value and isinstance(row, str):
            yield line, given | {value if given else name: row}
        else:
            raise _Misplaced(line)
