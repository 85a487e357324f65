"""What every face leaves out, since it describes too few units."""

from collections.abc import Iterable

from ineq_core.audit.model import FairnessIndex, Row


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


def may_name(index: FairnessIndex) -> bool:
    """Even the name of a tiny group can point to a person, so uncounted groups go too."""
    return index.group_name is None or (index.n is not None and not index.hidden)
