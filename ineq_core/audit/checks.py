"""The data-quality checks: what is measured for each experiment, and the rules it must meet."""

import math
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ineq_core.audit import concentration, id_match, sample_ratio
from ineq_core.audit.clusters import crossed_clusters
from ineq_core.audit.coverage import TOLERATED, Coverage
from ineq_core.audit.experiment import ALL
from ineq_core.audit.faults import metric_faults
from ineq_core.audit.history import prior_balance
from ineq_core.audit.measured import Measurement, problems
from ineq_core.audit.strata import Design, describe
from ineq_core.audit.totals import Totals
from ineq_core.config import Project, Thresholds
from ineq_core.errors import counted, listing
from ineq_core.stats.volume import FEWEST_LOST

# warning: shown beside the result. source: casts doubt, and is told to the fallback address.
# blocking: no verdicts, and queued as data_quality. error: no verdicts, as the check itself failed.
Severity = Literal["warning", "source", "blocking", "error"]
WITHHOLDS_VERDICTS = ("blocking", "error")
# Under this share of the units, those in an arm of weight 0 are strays and no undeclared ramp.
STRAYS = 0.01
NOT_TESTED = "Not tested: give the weights that the split was meant to have."


class Rule(NamedTuple):
    check_name: str
    severity: Severity
    lowest: float | None = None
    highest: float | None = 0


def rules(thresholds: Thresholds) -> list[Rule]:
    """Where a check breaks two rules, the later one sets its severity.

    `sample_ratio` has no bounds: it is judged by its splits.
    """
    return [
        Rule("metadata", "blocking"),
        Rule("sample_ratio", "blocking", highest=None),
        Rule("crossovers", "warning", highest=thresholds.crossovers_warning),
        Rule("crossovers", "blocking", highest=thresholds.crossovers_blocking),
        Rule("undeclared_variants", "warning"),
        Rule("early_assignments", "warning"),
        Rule("entry_balance", "warning", thresholds.entry_balance_p, None),
        Rule("prior_balance", "warning", thresholds.prior_balance_p, None),
        Rule("null_ids", "warning"),
        Rule("invalid_values", "warning"),
        Rule("concentration", "warning"),
        Rule("assignments", "source", 1, None),
        Rule("empty_sources", "source"),
        Rule("id_match", "source", highest=id_match.TOLERATED),
        Rule("coverage", "warning"),
        Rule("coverage", "source", highest=TOLERATED),
        Rule("freshness", "warning"),
        Rule("freshness", "source", highest=FEWEST_LOST - 1),
        Rule("units", "source"),
    ]


Outcome = list[int] | Exception
"""The rows of the measurements that break a rule, or why the rule could not be tested."""
Validator = Callable[[pd.DataFrame, list[Rule]], list[Outcome]]


def compare_to_rules(measured: pd.DataFrame, rules: list[Rule]) -> list[Outcome]:
    """For a file or a side run, where loading Great Expectations would take most of the time."""
    observed = measured["observed"]
    misfit = measured["splits"].map(lambda splits: not all(split.fits for split in splits))
    return [
        measured.index[
            measured["check_name"].eq(rule.check_name)
            & (observed.ne(observed.clip(rule.lowest, rule.highest)) | misfit)
        ].tolist()
        for rule in rules
    ]


def run_checks(totals: Totals, project: Project, validate: Validator) -> pd.DataFrame:
    """experiment_no, segment, check_name, observed, p_value, detail, passed, severity, metrics."""
    checks = _measure(totals, project)
    severity = pd.Series(None, index=checks.index, dtype=object)
    applied = rules(project.thresholds)
    for rule, outcome in zip(applied, validate(checks, applied), strict=True):
        if isinstance(outcome, Exception):
            rows = checks["check_name"] == rule.check_name
            severity[rows], checks.loc[rows, "detail"] = "error", _could_not_run(outcome)
        else:
            severity[outcome] = rule.severity
    severity[checks["observed"].isna()] = "error"
    p_value = checks["observed"].where(
        checks["check_name"].isin(("sample_ratio", "entry_balance", "prior_balance"))
    )
    unconfirmed = [n for n, d in enumerate(totals.designs) if not d.experiment.weights_confirmed]
    untested = checks["experiment_no"].isin(unconfirmed) & checks["check_name"].eq("sample_ratio")
    untested &= severity.ne("error")
    checks.loc[untested, ["observed", "detail"]] = math.nan, NOT_TESTED
    severity[untested], p_value[untested] = None, math.nan
    _add_daily_splits(checks, severity, totals, project.thresholds)
    passed = severity.isna().astype(object).where(~untested, None)
    return checks.drop(columns="splits").assign(p_value=p_value, passed=passed, severity=severity)


def _add_daily_splits(
    checks: pd.DataFrame, severity: pd.Series, totals: Totals, thresholds: Thresholds
) -> None:
    """Tells of each sample-ratio mismatch on which day the split went wrong."""
    whole = checks["check_name"].eq("sample_ratio") & checks["segment"].eq(ALL)
    if (enrolment := totals.enrolment) is not None:
        for row, number in checks.loc[whole & severity.eq("blocking"), "experiment_no"].items():
            daily = enrolment[enrolment["experiment_no"].eq(number) & enrolment["arm"].ge(0)]
            days = sample_ratio.by_day(totals.designs[number], daily, thresholds)
            checks.loc[row, "detail"] += f" {days}"


def _could_not_run(error: Exception) -> str:
    return f"The check could not run ({error}). Run the audit again; report it if it persists."


Measured = Iterator[Measurement | tuple[str, str, float, str]]


def _measure(totals: Totals, project: Project) -> pd.DataFrame:
    faults, mismatches = metric_faults(totals), id_match.mismatches(totals)
    coverage = None if totals.days is None else Coverage(project, totals.days, totals.loads)
    shares = concentration.largest_shares(totals).query("segment == @ALL")
    largest = shares.groupby(["experiment_no", "metric"])["share"].max().to_dict()
    prior = prior_balance(totals).to_dict("index")
    windows = {project.window, *map(project.window_of, project.metrics)}
    invalid = (
        faults.drop_duplicates(["experiment_no", "metric"])
        .groupby("experiment_no")["fault"]
        .agg(list)
    )
    site = totals.series.groupby("experiment_no")[["listed", "repeated"]].max().to_dict("index")
    units = totals.units[["stratum", "arm", "n", "moved"]].to_numpy()
    rows_of = totals.units.groupby("experiment_no").indices

    def measure(experiment_no: int, design: Design) -> Measured:
        experiment = design.experiment
        metrics = list(filter(experiment.has, project.metrics))
        if problem := experiment.problem:
            yield ALL, "metadata", 1, problem
            return
        yield ALL, "metadata", 0, "Its dates, control, traffic and weights are usable."
        log = _log(design, units[rows_of.get(experiment_no, [])], project.thresholds)
        if experiment.campaign:
            yield next(log)  # its audience: it has no arms to compare, and no metrics
            return
        yield from log
        if design.slots:
            faults = invalid.get(experiment_no, [])
            yield problems("invalid_values", faults, "{}", "All totals are usable.", separator=" ")
            own = {metric: largest.get((experiment_no, metric), 0) for metric in metrics}
            yield concentration.measure({metric: share for metric, share in own.items() if share})
        if experiment_no in prior:
            yield _prior(**prior[experiment_no], thresholds=project.thresholds)
        if coverage:
            yield from _entry(design, "exposure" in windows)
            yield _null_ids(design, coverage, metrics)
            if found := mismatches.get(experiment_no):
                yield id_match.measure({name: found[name] for name in metrics if name in found})
            yield from coverage.measure(experiment.window, experiment.as_of, metrics)
        if experiment_no in site and not math.isnan(site[experiment_no]["listed"]):
            kind = experiment.unit_type
            names = [project.qualified(kind, name) for name in project.of(kind).attributes]
            conflicts = {name: n for name, n in totals.conflicts.items() if name in names}
            yield from _site(**site[experiment_no], conflicts=conflicts)

    rows = []
    for experiment_no, design in enumerate(totals.designs):
        try:
            rows += [(experiment_no, *Measurement(*row)) for row in measure(experiment_no, design)]
        except Exception as error:  # one experiment's failure must not stop the others
            failed = Measurement(ALL, "sample_ratio", math.nan, _could_not_run(error))
            rows.append((experiment_no, *failed))
    columns = ["experiment_no", *Measurement._fields]
    return pd.DataFrame(rows, columns=columns).astype({"experiment_no": int, "observed": float})


def _log(design: Design, units: np.ndarray, thresholds: Thresholds) -> Measured:
    analysed = units[units[:, 1] >= 0]
    total, moved = analysed[:, 2:].sum(axis=0)
    crossovers = units[:, 2].sum() - total
    where = f", in {counted(design.analysed_clusters, 'cluster')}" if design.clusters else ""
    detail = f"{total:,} units are analysed{where}."
    if design.experiment.unassigned:
        detail = f"It has no assignments, so its audience is `units`: {counted(total, 'unit')}."
    elif not total:
        detail = "No data: `assignments` has no usable unit for it. Check its name and dates."
    yield ALL, "assignments", total, detail
    strays = 0
    if total:
        counts = np.zeros((len(design.strata), len(design.experiment.variants)))
        randomised = np.array(design.clusters) if design.clusters else analysed
        stratum, arm, n, _ = randomised[randomised[:, 1] >= 0].T
        counts[stratum, arm] = n
        closed = np.array([stratum.shares for stratum in design.strata]) == 0
        if counts[closed].sum() <= max(STRAYS * n.sum(), 1) < n.sum():
            strays, counts[closed] = counts[closed].sum(), 0
        yield from sample_ratio.measure(design, counts, thresholds)
    if len(units):
        share = crossovers / (total + crossovers)
        detail = "No unit is left out for being in two variants."
        if crossovers:
            detail = (
                f"Left out for being in two variants: {counted(crossovers, 'unit')} ({share:.1%})."
            )
        if crossovers and design.clusters:
            share, detail = crossed_clusters(design, crossovers, share, thresholds)
        if share > thresholds.crossovers_warning:
            detail += " Check the bucketing; if a ramp moved them, declare it with valid_from."
        if moved:
            detail += (
                f" {moved:,} ({moved / total:.1%}) moved in a ramp and stay in their first arm."
            )
        yield ALL, "crossovers", share, detail
        found = [describe(design.undeclared, thresholds.min_group_units)] * bool(design.undeclared)
        noun = "cluster" if design.clusters else "unit"
        found += [f"{counted(strays, noun)} in an arm of weight 0"] * bool(strays)
        detail = "Every logged variant and segment is declared."
        if found:
            detail = f"Left out: {listing(found)}. Declare them, or mend the log."
        left_out = strays + sum(each.complete for each in design.undeclared)
        yield ALL, "undeclared_variants", left_out, detail


def _entry(design: Design, from_exposure: bool) -> Measured:
    experiment, too_early, found = design.experiment, design.too_early_rows, []
    if experiment.previous_end == experiment.assigned_from - timedelta(1):
        too_early = 0  # they are the earlier runs' rows, and those runs' checks answer for them
    if too_early:
        before = f"from before {experiment.assigned_from}"
        found.append(f"Left out: {counted(too_early, 'assignment row')} {before}.")
        if experiment.previous_end:
            found.append(f"Those up to {experiment.previous_end} belong to an earlier run.")
        elif too_early > sum(slot.label.logged for slot in design.slots):
            found.append(
                "That is most of its log. If they are this run's, set assigned_from in "
                "`experiments` to the day on which they begin."
            )
    if overridden := design.overridden_units:
        found.append(
            f"For {counted(overridden, 'unit')}, an assignment from {experiment.start} on "
            "overrides an earlier one in another arm."
        )
    detail = " ".join(found) or "No assignment of this run is left out as too early."
    yield ALL, "early_assignments", too_early + overridden, detail
    if from_exposure and design.slots:
        p_value, failure = design.balance or (1.0, None)
        detail = "The arms entered alike." if design.balance else "All entered on the first day."
        if failure:
            detail = (
                f"{failure} So every unit is counted over the calendar window. "
                "To count from exposure, log all arms at the same point."
            )
        yield ALL, "entry_balance", p_value, detail


def _prior(metric: str, p_value: float, thresholds: Thresholds) -> tuple[str, str, float, str]:
    detail = "The arms were alike before the start."
    if p_value < thresholds.prior_balance_p:
        detail = (
            f"The arms differed in {metric} before the start, so no result is adjusted for "
            "history. Check the bucketing, and whether the treatment began before start_date."
        )
    return ALL, "prior_balance", p_value, detail


def _null_ids(design: Design, coverage: Coverage, metrics: list[str]) -> Measurement:
    window = design.experiment.window
    lacking = {"`assignments` (id or time)": design.incomplete_rows}
    lacking |= {f"the source of {name}": coverage.without_id(name, window) for name in metrics}
    found = [f"{count:,} in {source}" for source, count in lacking.items() if count]
    return problems("null_ids", found, "Rows with no unit_id are left out: {}.", "No id is NULL.")


def _site(listed: float, repeated: float, conflicts: dict[str, int]) -> Measured:
    found = [f"{name} ({counted(count, 'unit')})" for name, count in conflicts.items() if repeated]
    if not listed:
        yield ALL, "units", 1, "`units` has nobody who had joined. Check its load and joined_on."
        return
    # Conflicting rows cost an attribute, and cast no doubt on any metric.
    yield problems(
        "units",
        found,
        "Conflicting rows in `units` count as missing: {}. Keep one row for each unit.",
        f"{listed:,.0f} units; {repeated:,.0f} have several rows and count once.",
    )._replace(metrics=[])
