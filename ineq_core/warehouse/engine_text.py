"""Which of an engine's words may leave the warehouse.

An error of a statement that reads rows may quote a cell, and what ineq says reaches views, pages,
logs and the team's chat. So such an error is told in ineq's words: its kind and its column.
"""

from collections.abc import Iterable

OWN_WORDS = "ineq: "
"""Begins a message that ineq has the engine raise, which quotes no cell."""

# The classes of SQLSTATE that are about the statement, the session or the machine.
_ABOUT_NO_ROW = ("08", "0A", "25", "28", "3D", "3F", "40", "42", "53", "54", "55", "57", "58")
_KINDS = {
    "21": "a subquery returns more than one row",
    "22003": "a number is out of range",
    "22007": "a value is not a date or a time",
    "22008": "a date or a time is out of range",
    "22012": "division by zero",
    "22018": "a value is not of the type to which it is cast",
    "2201E": "a logarithm of zero or less",
    "2201F": "a power or a root that does not exist",
    "22P02": "a value is not of the type to which it is cast",
    "22": "a value cannot be used",
    "P0": "a function raised an error",
}


def quotes_no_row(message: str, state: str) -> bool:
    return state[:2] in _ABOUT_NO_ROW or message.startswith(OWN_WORDS)


def told(message: str, state: str, places: Iterable[str]) -> str:
    """What may be said of a failure with this SQLSTATE. `places` are the columns to blame."""
    if quotes_no_row(message, state):
        return message.removeprefix(OWN_WORDS)
    unknown = f"the engine failed on a row{f' (SQLSTATE {state})' * bool(state)}"
    kind = _KINDS.get(state) or _KINDS.get(state[:2], unknown)
    where = " and ".join(places)
    return f"{kind}, in {where}" if where else kind
