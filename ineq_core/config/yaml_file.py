"""Reads YAML, for the project file and for metadata."""

from pathlib import Path
from typing import Any

import yaml

from ineq_core.errors import InputError

_NOT_TEXT = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class Keys(dict[Any, Any]):
    """A mapping that knows where it begins."""

    line: int


class _Loader(yaml.SafeLoader):
    def construct_keys(self, node: yaml.MappingNode) -> Keys:
        # YAML keeps only the last of two equal keys, which would drop a metric in silence.
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key '{key.value}' appears twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        keys = Keys(self.construct_mapping(node, deep=True))
        keys.line = node.start_mark.line + 1
        return keys


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_keys)


class _TextLoader(_Loader):
    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _NOT_TEXT]
        for first, resolvers in _Loader.yaml_implicit_resolvers.items()
    }


def load_yaml(path: Path, as_text: bool = False) -> Any:
    """With `as_text`, values stay as they were typed: `no`, `1.10` and `007` too."""
    try:
        with path.open("rb") as file:
            return yaml.load(file, _TextLoader if as_text else _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
