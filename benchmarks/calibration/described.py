"""Audits simulated sums of units that have a history and attributes."""

from dataclasses import replace
from datetime import timedelta
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.calibration.audit import START, judged, project_of, terms
from ineq_core.audit.experiment import Experiment
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import GROUP_NAMES, HISTORY_NAMES, OWN_HISTORY, Totals
from ineq_core.stats.sums import SUM_NAMES

_PAIRS = list(product("xy", "xy"))
TERMS = [*SUM_NAMES, *HISTORY_NAMES, *OWN_HISTORY]
_OF_GROUPS = ["n", "active", "x", "xx", "history_x", "history_xx", OWN_HISTORY[0]]
GROUP_TERMS = [TERMS.index(name) for name in _OF_GROUPS]
"""Where GROUP_NAMES are among TERMS."""


def terms_with_history(x, history, epsilon):
    """Each unit's TERMS, along a new first axis. The cross products are not centred yet."""
    own, earlier = terms(x, epsilon), terms(history, epsilon)
    cross = [own[SUM_NAMES.index(a)] * earlier[SUM_NAMES.index(b)] for a, b in _PAIRS]
    return np.concatenate([own, earlier, cross])


def audit_described(
    sums, site, strata, epsilon, day, end, groups=None, names=(), adjust=True, traffic=1.0
):
    """`sums` is experiment × TERMS × metric × stratum × arm, and `site` lacks the last two.

    `groups` has GROUP_NAMES in place of TERMS, and a last axis of `names`: (attribute, group).
    """
    metrics = [f"m{number}" for number in range(sums.shape[2])]
    project, epsilon = project_of(metrics, epsilon), abs(epsilon)
    as_of, end = (START + timedelta(number - 1) for number in (day, end))
    experiment = Experiment(
        name="simulated",
        as_of=as_of,
        start=START,
        end=end,
        variants=["control", "treatment"],
        traffic=traffic,
    )
    series = {"experiment_no": range(len(sums)), "metric": metrics}
    cells = series | {"stratum": range(len(strata)), "arm": range(2)}
    arms = _table(sums, cells, TERMS).query("n > 0").assign(epsilon=epsilon)
    for name, (a, b) in zip(OWN_HISTORY, _PAIRS, strict=True):
        arms[name] -= arms[a] * arms[f"history_{b}"] / arms["n"]
    totals = Totals.of_sums(
        [Design(experiment=experiment, strata=strata)] * len(sums),
        arms if adjust else arms.drop(columns=[*HISTORY_NAMES, *OWN_HISTORY]),
        _table(site, series, TERMS)[[*series, *SUM_NAMES]].assign(epsilon=epsilon),
    )
    if groups is not None:
        rows = _table(groups, cells | {"group": range(len(names))}, GROUP_NAMES).query("n > 0")
        named = pd.DataFrame(names, columns=["attribute", "group_name"])
        rows = rows.join(named, "group").drop(columns="group")
        totals = replace(totals, groups=rows if adjust else rows.assign(h=0.0, hh=0.0, xh=0.0))
    return judged(totals, project)


def _table(sums, axes, names):
    index = pd.MultiIndex.from_product(axes.values(), names=list(axes))
    return pd.DataFrame(
        np.moveaxis(sums, 1, -1).reshape(-1, len(names)), index, names
    ).reset_index()
