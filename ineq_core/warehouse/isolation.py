"""Keeps one bad value from stopping everything that shares a statement with it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ineq_core.warehouse.engine import BadData

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each failure costs a scan. Past this many, the fault is taken to be the whole source's.
MAX_FAILURES = 64


def isolating(
    work: Callable[[list[Item]], Result],
    items: Sequence[Item],
    give_up: Callable[[list[Item], BadData], Result],
) -> list[Result]:
    """Does the items together, and halves them while a bad value fails them. Keeps their order."""
    results, failures = [], 0
    waiting = [list(items)] if items else []
    while waiting:
        some = waiting.pop()
        try:
            results.append(work(some))
        except BadData as error:
            failures += 1
            if len(some) == 1 or failures > MAX_FAILURES:
                results.append(give_up(some, error))
            else:
                waiting += [some[len(some) // 2 :], some[: len(some) // 2]]
    return results
