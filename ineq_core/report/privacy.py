"""What pages, reports and exports leave out, since it describes too few units."""

from collections.abc import Iterable

from ineq_core.audit.wording import Row


def shown_impacts(rows: Iterable[Row], min_group_units: int) -> list[Row]:
    """A tiny arm keeps its counts and its reason, and loses its numbers."""

    def masked(row: Row) -> Row:
        smallest = min(row["n_control"], row["n_treatment"])
        if smallest >= min_group_units or row["verdict"] != "not_audited":
            return row
        return {
            name: None if isinstance(value, float) and name != "epsilon" else value
            for name, value in row.items()
        }

    return [masked(row) for row in rows]


def shown_fairness(rows: Iterable[Row]) -> list[Row]:
    """Even the name of a tiny group can point to a person, so uncounted groups go too."""
    return [
        row
        for row in rows
        if row.get("group_name") is None or (row["n"] is not None and not row["hidden"])
    ]
