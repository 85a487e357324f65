"""A day's results, for a terminal."""

from collections import Counter, defaultdict
from datetime import date
from typing import Any

import sqlalchemy as sa
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ineq_core.audit.experiment import ALL
from ineq_core.audit.verdicts import FLAGS, KINDS
from ineq_core.errors import listing
from ineq_core.store.database import fetch

Row = dict[str, Any]
MAX_ROWS = 60
MAX_NOTES = 12
_STYLES = {"increase": "bold red", "decrease": "bold green", "not_audited": "yellow"}
_OF_THE_DAY = "as_of = :as_of and (:name is null or experiment = :name)"


def print_audit(
    console: Console, connection: sa.Connection, as_of: date, experiment: str | None = None
) -> None:
    def read(columns: str, table: str, condition: str = "true") -> list[Row]:
        sql = f"select {columns} from {table} where {_OF_THE_DAY} and {condition}"
        return fetch(connection, f"{sql} order by {columns}", as_of=as_of, name=experiment)

    kinds = Counter(row["kind"] for row in read("experiment, kind", "audits"))
    if not kinds:
        console.print(f"No experiment is due as of {as_of}. For past ones, use `ineq backfill`.")
        return
    impacts = read(
        "experiment, variant, metric, epsilon, segment, lift, delta, verdict, reason,"
        " sitewide_delta, sitewide_verdict, sitewide_reason",
        "impact_results",
        f"(segment = '{ALL}' or verdict in {FLAGS} or sitewide_verdict in {FLAGS})",
    )
    failed = read(
        "experiment, check_name, detail, severity", "checks", f"not passed and segment = '{ALL}'"
    )
    disparities = read("experiment, position, reason", "fairness", "queued")
    shown = sorted(impacts, key=_urgency)[:MAX_ROWS] if len(impacts) > MAX_ROWS else impacts
    console.print(_table(shown))
    if len(shown) < len(impacts):
        console.print(f"{len(impacts) - len(shown):,} more rows: see --json or `ineq serve`.")
    for note in _notes(impacts, failed, disparities):
        console.print(note, soft_wrap=True)
    queued = ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS if kinds[kind]) or "none"
    console.print(f"\nExperiments as of {as_of}: {kinds.total():,}. Queued for review: {queued}.")


def _urgency(row: Row) -> tuple[bool, bool, float]:
    flagged = row["verdict"] in FLAGS or row["sitewide_verdict"] in FLAGS
    return not flagged, row["verdict"] != "not_audited", -abs(row["delta"] or 0)


def _table(rows: list[Row]) -> Table:
    several_variants = len({(row["experiment"], row["variant"]) for row in rows}) > len(
        {row["experiment"] for row in rows}
    )
    several_epsilons = len({row["epsilon"] for row in rows}) > 1
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in ("experiment", "metric"):
        table.add_column(heading, overflow="fold")
    for heading in ("mean", "inequality", "site-wide"):
        table.add_column(heading, justify="right" if heading == "mean" else "left", no_wrap=True)
    previous = None
    for row in rows:
        name = row["experiment"] + f": {row['variant']}" * several_variants
        metric = row["metric"] + f" ε={row['epsilon']:g}" * several_epsilons
        table.add_row(
            Text("" if name == previous else name),
            Text(metric + f" in {row['segment']}" * (row["segment"] != ALL)),
            "" if row["lift"] is None else f"{row['lift']:+.1%}",
            _verdict(row["delta"], row["verdict"]),
            _verdict(row["sitewide_delta"], row["sitewide_verdict"]),
        )
        previous = name
    return table


def _verdict(delta: float | None, verdict: str) -> Text:
    number = "" if delta is None else f"{delta:+.4f}"
    return Text(f"{number:>7} {verdict.replace('_', ' ')}", _STYLES.get(verdict, ""))


def _notes(impacts: list[Row], failed: list[Row], disparities: list[Row]) -> list[str]:
    """Disparities, failed checks and reasons for no verdict, each once, with its experiments."""
    affected: dict[str, dict[str, None]] = defaultdict(dict)
    first_of_each = {row["experiment"]: row["reason"] for row in reversed(disparities)}
    for experiment, reason in sorted(first_of_each.items()):
        affected[f"A disparity in offers. {reason}"][experiment] = None
    for row in sorted(failed, key=lambda row: row["severity"] != "blocking"):
        note = f"The {row['check_name']} check failed. {row['detail'].splitlines()[0]}"
        affected[note][row["experiment"]] = None
    for row in impacts:
        if row["sitewide_verdict"] == "not_audited":
            affected[row["sitewide_reason"]][row["experiment"]] = None
    notes = [f"\n{listing(names, 3)}: {note}" for note, names in affected.items()]
    more = [f"\n{len(notes) - MAX_NOTES:,} more notes are in the views."] * (len(notes) > MAX_NOTES)
    return notes[:MAX_NOTES] + more
