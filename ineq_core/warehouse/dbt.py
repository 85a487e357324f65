"""Turns dbt's `ref()` and `source()` into the relations that its manifest records."""

import ast
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from ineq_core.errors import InputError, listing, suggestion

Node = dict[str, Any]

# Strings, quoted names and comments are matched only so that a call inside one is left alone.
_CALLS = re.compile(
    r"""'[^']*' | "[^"]*" | --[^\n]* | /\*.*?\*/
    | (?:\{\{-?\s*)? (?<![\w.]) (?P<call>(?:ref|source)\s*\(\s*['"][^()]*\)) (?:\s*-?\}\})?""",
    re.VERBOSE | re.DOTALL,
)
_REFERABLE = ("model", "seed", "snapshot")


class Manifest:
    """It is read at the first call, so a project that makes none needs none."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def resolve(self, sql: str) -> str:
        return _CALLS.sub(lambda m: self._relation(m["call"]) if m["call"] else m[0], sql)

    @cached_property
    def _content(self) -> Node:
        if self._path is None:
            raise InputError(
                "A source uses dbt's ref() or source(). Name the manifest in the project file: "
                "dbt: target/manifest.json"
            )
        try:
            content = json.loads(self._path.read_bytes())
        except OSError as error:
            raise InputError(
                f"Cannot read the dbt manifest {self._path}: {error.strerror}. "
                "Write it with `dbt parse`, or correct `dbt` in the project file."
            ) from None
        except ValueError:
            content = None
        if not isinstance(content, dict) or not {"metadata", "disabled", "nodes"} <= set(content):
            raise InputError(
                f"{self._path} is not a whole dbt manifest. Name target/manifest.json, "
                "or write it again with `dbt parse`."
            )
        return content

    def _relation(self, call: str) -> str:
        match _parse(call):
            case "ref", [*package, str(name)], options if len(package) < 2 and set(options) <= {
                "v",
                "version",
            }:
                node = self._model(call, name, package, next(iter(options.values()), None))
            case "source", [str(group), str(name)], options if not options:
                node = self._source(call, f"{group}.{name}")
            case _:
                raise InputError(
                    f"{call} is not understood. Write ref('model'), ref('package', 'model'), "
                    "ref('model', v=2) or source('source', 'table')."
                )
        if not node.get("relation_name"):
            raise InputError(
                f"{call} is an ephemeral model, which the warehouse does not hold. "
                "Make it a view in dbt, with materialized='view'."
            )
        return node["relation_name"]

    def _model(self, call: str, name: str, package: list[str], version: object) -> Node:
        models = [n for n in self._content["nodes"].values() if n["resource_type"] in _REFERABLE]
        named = [node for node in models if node["name"] == name]
        if not named:
            disabled = (
                n["name"] for each in (self._content["disabled"] or {}).values() for n in each
            )
            if name in disabled:
                raise InputError(f"{call} is disabled in dbt. Enable it, or name another model.")
            raise self._missing(call, suggestion(name, (node["name"] for node in models)))
        found = [
            node
            for node in named
            if package in ([], [node["package_name"]])
            and str(node.get("version"))
            == str(node.get("latest_version") if version is None else version)
        ]
        if not found:
            raise self._missing(call, f"It has {listing(node['unique_id'] for node in named)}.")
        return self._one(call, found)

    def _source(self, call: str, name: str) -> Node:
        known = [(f"{n['source_name']}.{n['name']}", n) for n in self._content["sources"].values()]
        if found := [node for each, node in known if each == name]:
            return self._one(call, found)
        raise self._missing(call, suggestion(name, (each for each, _ in known)))

    def _one(self, call: str, found: list[Node]) -> Node:
        """As in dbt, the project's own comes before a package's."""
        project = self._content["metadata"].get("project_name")
        found = [node for node in found if node["package_name"] == project] or found
        if len(found) > 1:
            packages = listing(node["package_name"] for node in found)
            raise InputError(f"{call} is in several dbt packages: {packages}. Name the package.")
        return found[0]

    def _missing(self, call: str, hint: str) -> InputError:
        return InputError(
            f"{call} is not in the dbt manifest {self._path}. {hint} If it is new, run `dbt parse`."
        )


def _parse(call: str) -> tuple[str, list[Any], dict[str | None, Any]] | None:
    try:
        parsed: Any = ast.parse(call, mode="eval").body
        return (
            parsed.func.id,
            [ast.literal_eval(argument) for argument in parsed.args],
            {option.arg: ast.literal_eval(option.value) for option in parsed.keywords},
        )
    except (SyntaxError, ValueError):
        return None
