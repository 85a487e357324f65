"""Failures that a person can act on. The CLI prints them without a traceback."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class IneqError(Exception):
    """Something outside the user's input failed, such as the database."""

    exit_status = 1

    def __str__(self) -> str:
        return printable(super().__str__())


class InputError(IneqError, ValueError):
    """The configuration, an argument or the shape of a source is wrong."""

    exit_status = 2


def printable(text: str) -> str:
    """Names come from the warehouse, and must not steer a terminal. Lines stay lines."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists the first few."""
    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(wrong.casefold(), names, n=1):
        return f"Did you mean '{names[nearest[0]]}'?"
    return f"Found: {listing(names.values(), limit=12) or 'nothing'}."


def listing(items: Iterable[str], limit: int = 5, separator: str = ", ") -> str:
    """The first few items in one line, and how many more there are."""
    items = list(items)
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return separator.join(items[:limit]) + more


def plural_of(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if re.search("(s|x|ch|sh)$", noun) else "s")


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or plural_of(noun)}"
