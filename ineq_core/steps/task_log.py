"""What each task of the DAG found, as lines for its log. They are read from what it stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.model import GroupLift
from ineq_core.config import Project
from ineq_core.errors import counted, listing
from ineq_core.report.wording import one_line, read_group
from ineq_core.store.database import fetch
from ineq_core.store.runs import Run

Lines = Iterator[str]
Account = Callable[[Run, Project], Lines]
MAX_NAMES = 50
NOTHING_DUE = "No experiment is due, so there is nothing to do."
_OF_THE_RUN = "audited_at = :began"


def task_log(step: str, run: Run, project: Project) -> list[str]:
    """For the step of this name, once it has run."""
    return [one_line(line) for line in _ACCOUNTS[step](run, project)]


def _start_run(run: Run, _: Project) -> Lines:
    experiments: list[Experiment] = run.get("experiments")
    if not experiments:
        yield f"No experiment is due as of {run.whole_day}. For past ones, use `ineq backfill`."
        return
    yield f"Due as of {run.whole_day}: {counted(len(experiments), 'experiment')}."
    for each in experiments:
        if each.problem:
            yield f"{each.name} cannot be audited. {each.problem}"
        else:
            state = "ended" if each.final else "running"
            yield (
                f"{each.name}: {each.window.first} to {each.window.last}, {state}; "
                f"{listing(each.variants[1:])} against {each.variants[0]}."
            )


def _unless_idle(account: Callable[[Run, list[str]], Lines]) -> Account:
    """For a step before `publish`. It gets the experiments' names, by `experiment_no`."""

    def lines(run: Run, _: Project) -> Lines:
        names = [each.name for each in run.get("experiments")]
        yield from account(run, names) if names else [NOTHING_DUE]

    return lines


@_unless_idle
def _read_entries(run: Run, _: list[str]) -> Lines:
    for design in run.get("designs"):
        name, units = design.experiment.name, counted(design.units, "unit")
        if problem := design.experiment.problem:
            yield f"{name} cannot be audited. {problem}"
        elif design.segments:
            yield f"{name}: {units} entered, in the segments {listing(design.segments)}."
        else:
            yield f"{name}: {units} entered."


@_unless_idle
def _sum_powers(run: Run, names: list[str]) -> Lines:
    totals = run.totals()
    summed = totals.series[
        totals.series["error"].isna()
        & totals.series["experiment_no"].isin(totals.sums["experiment_no"])
    ]
    metrics = summed.groupby("experiment_no")["metric"].unique()
    of_each = (listing(metrics.get(number, []), MAX_NAMES) for number in range(len(names)))
    for listed, experiments in _alike(zip(of_each, names, strict=True)):
        yield f"Summed {listed or 'nothing'} for {experiments}."
    failed = totals.series.dropna(subset="error")
    for (metric, error), rows in failed.groupby(["metric", "error"]):
        yield f"The metric {metric} failed for {_named(rows, names)}: {error}"


@_unless_idle
def _check_quality(run: Run, names: list[str]) -> Lines:
    checks = run.get("checks")
    failed = checks[~checks["passed"]]
    yield (
        f"{counted(len(checks), 'check')} on {counted(len(names), 'experiment')}: "
        f"{f'{len(failed):,}' if len(failed) else 'none'} failed."
    )
    alike = failed.groupby(["severity", "check_name", "segment", "detail"])
    for (severity, check, segment, detail), rows in alike:
        where = _named(rows, names) + _in(segment)
        yield f"The {check} check failed for {where} ({severity}). {detail}"


@_unless_idle
def _estimate_impacts(run: Run, names: list[str]) -> Lines:
    impacts = run.get("impacts")
    yield f"{counted(len(impacts), 'comparison')}. `publish` says which changes are beyond chance."
    whole = impacts[impacts["segment"].eq(ALL) & impacts["delta"].notna()]
    largest = whole.sort_values("delta", key=abs).drop_duplicates("experiment_no", keep="last")
    rows = largest.set_index("experiment_no").to_dict("index")
    for number, name in enumerate(names):
        if row := rows.get(number):
            yield (
                f"{name}: the index changed most for {row['metric']} in {row['variant']}, "
                f"by {row['delta']:+.4f}."
            )
        else:
            yield f"{name}: no index could be computed."
    lifts = run.get("lifts")
    if len(lifts):
        tested = counted(lifts["p_value"].count(), "result")
        yield f"{tested} for groups, by {listing(lifts['attribute'].unique(), MAX_NAMES)}."
        for obstacle, rows in lifts.groupby("obstacle"):
            yield f"Some groups of {_named(rows, names)} get no verdict. {obstacle}"


@_unless_idle
def _count_offers(run: Run, names: list[str]) -> Lines:
    cells, faults = run.get("offer_cells"), run.get("offer_faults")
    if len(cells):
        yield f"Counted the offers of {_named(cells, names)}."
    elif faults.empty:
        yield "No experiment that is due has offers."
    for fault, rows in faults.groupby("fault"):
        yield f"Left out for {_named(rows, names)}: {fault}"


@_unless_idle
def _index_fairness(run: Run, names: list[str]) -> Lines:
    indices = run.get("fairness")
    if indices.empty:
        yield "No experiment that is due has offers."
    for number, rows in indices.groupby("experiment_no"):
        if attributes := listing(rows.dropna(subset="value")["attribute"].unique(), MAX_NAMES):
            yield f"{names[number]}: compared the groups of {attributes}."
        else:
            yield f"{names[number]}: no index could be computed."


def _publish(run: Run, project: Project) -> Lines:
    with run.database.transaction(snapshot=True) as connection:
        audits = fetch(
            connection,
            "select experiment, a.kind, status from audits a left join reviews using (experiment)"
            f" where {_OF_THE_RUN} order by experiment",
            began=run.started_at,
        )
        withheld = fetch(
            connection,
            "select distinct experiment, i.reason from impact_results i"
            f" join audits using (experiment, as_of) where {_OF_THE_RUN}"
            " and segment = :whole and i.verdict = 'not_audited' order by 1, 2",
            began=run.started_at,
            whole=ALL,
        )
        losses = fetch(
            connection,
            "select distinct on (experiment, variant, subject) g.* from group_results g"
            f" join audits using (experiment, as_of) where {_OF_THE_RUN} and g.verdict = 'loss'"
            " order by experiment, variant, subject, position",
            began=run.started_at,
        )
    if not audits:
        yield "Nothing to publish: no experiment is due, or a later run has audited this day."
        return
    queued = [audit for audit in audits if audit["kind"]]
    yield (
        f"Published {counted(len(audits), 'experiment')} as of {run.whole_day}. "
        f"Queued for review: {len(queued) or 'none'}."
    )
    for audit in queued:
        yield (
            f"{audit['experiment']} is queued as {audit['kind']}, and its review is "
            f"{audit['status']}: {project.alerts.review_link(audit['experiment'])}"
        )
    for row in losses:
        yield f"{row['experiment']}: {read_group(GroupLift.of(row)).headline}"
    for reason, names in _alike((row["reason"], row["experiment"]) for row in withheld):
        yield f"A verdict is missing for {names}. {reason}"


def _deliver_alerts(run: Run, _: Project) -> Lines:
    if run.backfill:
        yield "A backfill alerts nobody."
        return
    with run.database.transaction() as connection:
        alerts = fetch(
            connection,
            "select * from alerts where greatest(queued_at, sent_at) >= :began"
            " and state in ('sent', 'unsent') order by alert_id",
            began=run.started_at,
        )
    if not alerts:
        yield "No new alert."
    unsent = []
    for alert in alerts:
        about = alert["experiment"] or "the sources"
        if alert["state"] == "sent":
            yield f"Told {listing(alert['recipients']) or 'the team channel'} about {about}."
        else:
            unsent.append((alert["reason"], about))
    for reason, names in _alike(unsent):
        yield f"Told nobody about {names}. {reason}"


def _dive_deeper(run: Run, project: Project) -> Lines:
    with run.database.transaction() as connection:
        dives = fetch(
            connection,
            "select d.* from deep_dives d join audits using (experiment, as_of)"
            f" where {_OF_THE_RUN} and problem is null"
            " order by experiment, segment, variant, metric",
            began=run.started_at,
        )
    if not dives:
        yield "This run has no deep dive. Only a flagged change of inequality gets one."
    for dive in dives:
        yield (
            f"{dive['experiment']}{_in(dive['segment'])}, {dive['metric']} in {dive['variant']}: "
            f"{' '.join(dive['summary'])} {project.alerts.review_link(dive['experiment'])}"
        )


def _alike(facts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """From pairs of a fact and a name, each fact once with a listing of its names."""
    names = defaultdict(list)
    for fact, name in facts:
        names[fact].append(name)
    return ((fact, listing(each, MAX_NAMES)) for fact, each in names.items())


def _named(rows: pd.DataFrame, names: list[str]) -> str:
    return listing((names[number] for number in sorted(set(rows["experiment_no"]))), MAX_NAMES)


def _in(segment: str) -> str:
    return "" if segment == ALL else f" in the segment {segment}"


_ACCOUNTS: dict[str, Account] = {
    "start_run": _start_run,
    "read_entries": _read_entries,
    "sum_powers": _sum_powers,
    "check_quality": _check_quality,
    "estimate_impacts": _estimate_impacts,
    "count_offers": _count_offers,
    "index_fairness": _index_fairness,
    "publish_once": _publish,
    "deliver_alerts": _deliver_alerts,
    "dive_deeper": _dive_deeper,
}
