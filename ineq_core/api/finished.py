"""One finished experiment, declared from arguments and judged as the DAG judges it."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ineq_core.api.result import Result
from ineq_core.audit.checks import WITHHOLDS_VERDICTS, compare_to_rules, run_checks
from ineq_core.audit.controls import usual_control
from ineq_core.audit.experiment import Experiment, declared_name
from ineq_core.audit.impacts import estimate
from ineq_core.audit.losses import GROUP_COLUMNS, GROUP_DECIDED, estimate_losses
from ineq_core.audit.metadata import MAX_VARIANTS, Catalogue
from ineq_core.audit.totals import Totals
from ineq_core.audit.verdicts import CHECK_COLUMNS, DECIDED, IMPACT_COLUMNS, judge
from ineq_core.config import Project
from ineq_core.errors import InputError, listing, suggestion
from ineq_core.reading.cells import label
from ineq_core.report.wording import NO_REST


def as_label(value: object) -> str:
    """An argument such as control=1.0 or True, spelt as a column of them is."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return label(str(value).removesuffix(".0") if isinstance(value, float) else str(value))


def declare(
    name: str,
    found: Iterable[str],
    control: object,
    weights: Mapping[Any, float] | None,
    traffic: float,
) -> Experiment:
    """It starts and ends today, and so spends the share of alpha that a final look has."""
    found = sorted(found)
    if weights is None:
        shares = dict.fromkeys(found, 1.0)
    else:
        shares = {as_label(variant): weight for variant, weight in weights.items()}
        _check_spelling(shares, found)
    if not 2 <= len(shares) <= MAX_VARIANTS:
        raise InputError(
            f"A comparison needs from 2 to {MAX_VARIANTS} variants, and the "
            f"{'data has' if weights is None else 'weights name'} {len(shares):,}: "
            f"{listing(shares) or 'none'}."
        )
    day = date.today()
    row = dict.fromkeys(["owner", "description", "assigned_from", "segment", "valid_from"]) | {
        "experiment": name,
        "start_date": str(day),
        "end_date": str(day),
        "control": _control(control, list(shares)),
        "traffic": str(traffic),
        "weights_confirmed": str(weights is not None),
    }
    variants = [row | {"variant": each, "weight": str(share)} for each, share in shares.items()]
    experiment = Catalogue([row], variants).experiment(name, day)
    if experiment.problem:
        raise InputError(experiment.problem)
    return experiment


def _check_spelling(declared: Mapping[str, float], found: list[str]) -> None:
    """An arm that lost all its units fails the sample ratio; a misspelt one is only a slip."""
    seen = {declared_name(each, declared) for each in found}
    unseen = [each for each, weight in declared.items() if weight and each not in seen]
    if unseen and None in seen:
        spare = [each for each in found if not declared_name(each, declared)]
        raise InputError(
            f"The weights name '{unseen[0]}', which is not a variant in the data. "
            f"{suggestion(unseen[0], spare)}"
        )


def _control(given: object, variants: list[str]) -> str:
    if given is not None:
        wanted = as_label(given)
        if found := declared_name(wanted, variants):
            return found
        raise InputError(f"The control '{wanted}' is not a variant. {suggestion(wanted, variants)}")
    if usual := usual_control(variants):
        return usual
    raise InputError(
        f"Which variant is the control? Name it with --control (control= in Python). "
        f"Found: {listing(variants, 12)}."
    )


def conclude(totals: Totals, project: Project, notes: list[str], *, identified: bool) -> Result:
    experiment = totals.designs[0].experiment
    checks = run_checks(totals, project, compare_to_rules)
    # The others could not fail here: they need dates, loads, declared variants or ids.
    possible = ["sample_ratio", "invalid_values", "prior_balance", "concentration"]
    possible += ["undeclared_variants"] * experiment.weights_confirmed + ["crossovers"] * identified
    checks = checks[
        checks["check_name"].isin(possible) | checks["severity"].isin(WITHHOLDS_VERDICTS)
    ].copy()
    impacts, groups = estimate(totals, project), estimate_losses(totals, project)
    # Without weights, a file still gets its gate. The result says what was not tested.
    tested = checks[checks["passed"].notna()]
    results = judge(totals.designs, tested, impacts, project.thresholds, groups=groups)
    impacts = results.impacts[IMPACT_COLUMNS].copy()
    if totals.series["listed"].isna().all():
        impacts["sitewide_reason"] = NO_REST
    settings = project.model_dump(mode="json", include={"metrics", "epsilon", "thresholds"})
    for metric in settings["metrics"].values():
        del metric["source"], metric["value"]
    impacts.insert(IMPACT_COLUMNS.index("window_rule"), "settings", [settings] * len(impacts))

    def in_view(rows: pd.DataFrame) -> pd.DataFrame:
        keys = pd.DataFrame({"as_of": experiment.as_of, "experiment": experiment.name}, rows.index)
        return keys.join(rows).reset_index(drop=True)

    return Result(
        experiment.name,
        control=experiment.variants[0],
        impacts=in_view(impacts),
        checks=in_view(checks[CHECK_COLUMNS]),
        notes=tuple(notes),
        decided=results.impacts[DECIDED].reset_index(drop=True),
        min_group_units=project.thresholds.min_group_units,
        groups=in_view(results.groups[GROUP_COLUMNS]),
        groups_decided=results.groups[GROUP_DECIDED].reset_index(drop=True),
    )
