"""Campaigns for tests: in a company's sources, or as a table of units."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ineq_core.api.unit_fairness import audit_units
from ineq_core.config import parse_project
from ineq_core.warehouse.duckdb import DuckDBEngine
from ineq_core.warehouse.sources import Attribute
from tests.company import day


def audit_table(attributes, fairness=None, **columns):
    """The `fairness` rows of these units. `attributes` maps each name to its values."""
    settings = {"metrics": {"m": {"source": "m", "value": "m"}}, "attributes": list(attributes)}
    project = parse_project(settings | {"fairness": fairness or {}})
    arrays = {f"attribute_{n}": pa.array(values) for n, values in enumerate(attributes.values())}
    described = [
        Attribute(column, title, not pa.types.is_string(array.type))
        for (column, array), title in zip(arrays.items(), attributes, strict=True)
    ]
    with DuckDBEngine(project, {}) as engine:
        return audit_units(
            engine, engine.load("units", pa.table(arrays | columns)), described, columns
        )


def summary(rows, index_name, **equal):
    """The one matching summary row."""
    [row] = _matching(rows, index_name=index_name, **equal).itertuples()
    return row


def by_group(rows, index_name, column="value", **equal):
    found = _matching(rows, index_name=index_name, **equal)
    return dict(zip(found["group_name"], found[column], strict=True))


def _matching(rows, **equal):
    return rows[(rows[list(equal)] == pd.Series(equal)).all(axis=1)]


def evenly(size, share):
    """Exactly this share of True, spread out."""
    return np.diff(np.floor(np.arange(size + 1) * share + 1e-9)) > 0


def group(
    company, name, variant, size, reach, on=1, amount=5.0, segment=None, label=1, **attributes
):
    """New units with one label, of whom the share `reach` gets one offer. Returns their ids."""
    company.settings["attributes"] = list(attributes)
    ids = company.units([1 + n % 5 for n in range(size)], **attributes)
    company.assign(name, variant, ids, on, **({"segment": segment} if segment else {}))
    if label is not None:
        company.add("labels", experiment=name, unit_id=ids, label=label)
    reached = np.array(ids)[evenly(size, reach)].tolist()
    company.add("offers", experiment=name, unit_id=reached, day=day(max(on, 5)), amount=amount)
    return ids


def campaign(company, name, control, treatment, size=200, **options):
    """Each arm maps a country to its reach."""
    company.experiment(name)
    return {
        (variant, country): group(company, name, variant, size, reach, country=country, **options)
        for variant, reaches in (("control", control), ("treatment", treatment))
        for country, reach in reaches.items()
    }
