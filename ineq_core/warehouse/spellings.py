"""A source may spell an experiment's name in another letter case, or with spaces around it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from ineq_core.audit.experiment import plain
from ineq_core.warehouse.catalogue import read_catalogue
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.sources import Sources


def declared_names(engine: Engine, sources: Sources) -> list[str]:
    return read_catalogue(engine, sources).names if sources.catalogue else []


def other_spellings(found: Iterable[str], declared: Collection[str]) -> dict[str, list[str]]:
    """For a declared name, those of the `found` that mean it and no other."""
    alike, spellings = defaultdict(list), defaultdict(list)
    for name in set(declared):
        alike[plain(name)].append(name)
    for spelling in sorted(set(found) - set(declared)):
        if len(names := alike[plain(spelling)]) == 1:
            spellings[names[0]].append(spelling)
    return dict(spellings)
