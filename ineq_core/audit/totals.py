"""What leaves the warehouse for an audit of inequality."""

from dataclasses import dataclass

import pandas as pd

from ineq_core.audit.strata import Design


@dataclass(frozen=True)
class Totals:
    """In every table, `experiment_no` is a position in `designs`."""

    designs: list[Design]

    units: pd.DataFrame
    """experiment_no, stratum, arm, n, moved. Crossovers have the stratum and arm -1."""

    sums: pd.DataFrame
    """experiment_no, metric, epsilon, stratum, arm and the power sums, for arms that have units."""

    series: pd.DataFrame
    """experiment_no, metric, epsilon, and:

    - negative, invalid: the analysed units with such a total
    - error: why the metric's SQL failed; cap: the cap that was applied
    - site_n, site_active, site_x, site_y, site_faulty: over `units` and the analysed units
    - listed, repeated: the units in `units` (missing without that source); those in it twice
    """

    days: pd.DataFrame
    """metric, day, logged, complete: the rows of each metric's source, and those with an id."""

    conflicts: dict[str, int]
    """For each attribute, the units whose rows in `units` disagree on it."""
