"""Reviews and alerts."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.padding import Padding

from ineq_core.audit.model import Finding, GroupLift, Impact, Row
from ineq_core.config.alerts import addresses
from ineq_core.report.terminal import figure, headline, table, text
from ineq_core.report.wording import (
    INDEX_EXPLAINED,
    counting,
    one_line,
    read_finding,
    read_findings,
)

MAX_ROWS = 100


def print_queue(console: Console, rows: Sequence[Row], filtered: bool, unsent: int) -> None:
    cells = [
        (row["experiment"], row["status"], _summary(Finding.of(row)), row["as_of"], row["owner"])
        for row in rows
    ]
    empty = "No review matches." if filtered else "The review queue is empty."
    _print_table(console, ("experiment", "status", "finding", "as of", "owner"), cells, empty)
    if unsent:
        console.print(f"\nAlerts not sent: {unsent:,}. See `ineq alerts list --unsent`.")


def _summary(finding: Finding) -> str:
    kind, impact = finding.kind.replace("_", " "), finding.evidence
    if not finding.holds:
        return f"{kind} in {finding.subject}, no longer holds"
    if isinstance(impact, GroupLift | Impact) and impact.doubt:
        kind += ", in doubt"
    if isinstance(impact, GroupLift):
        size = figure(impact.lift, "+.1%")
        return f"{kind}: {impact.attribute} {impact.group_name}, {impact.metric} {size}"
    if not isinstance(impact, Impact):
        return f"{kind}: {finding.subject}"
    size = figure(impact.effect(finding.scope).value, "+.4f")
    size += " site-wide" * (finding.scope == "sitewide")
    lost = f", {impact.users} lost" * (finding.kind == "decrease" and impact.users_lost)
    return f"{kind}: {finding.subject} {size}" + (
        ", follows the mean" if impact.follows_mean else lost
    )


def print_decision(console: Console, review: Row) -> None:
    owner = review["owner"] or "none"
    fields = {
        "Status": review["status"],
        "Owner": owner if addresses(review["owner"]) else f"{owner} (mail goes to the fallback)",
        "Intended": {True: "yes", False: "no", None: "not recorded"}[review["intended"]],
        "Intervention": review["intervention"] or "not recorded",
    }
    console.print(one_line(review["experiment"]), style="bold")
    if review["description"]:
        console.print(one_line(review["description"]))
    for name, value in fields.items():
        console.print(f"  {name:<13} {one_line(value)}")


def print_review(console: Console, review: Row, timezone: ZoneInfo) -> None:
    """`review` also holds its findings, alerts and history."""
    print_decision(console, review)
    findings = list(map(Finding.of, review["findings"]))
    for finding, reading in read_findings(findings):
        console.print()
        console.print(headline(reading))
        dates = f"First flagged as of {finding.first_flagged}; evidence of {finding.as_of}."
        for line in (*reading.details, dates):
            console.print(Padding(text(line), (0, 0, 0, 2), expand=False))
    console.print(f"\nWhat to do: {read_finding(Finding.of(review)).next_step}")
    for rule in counting((review["experiment"], finding.evidence) for finding in findings):
        console.print(f"\n{one_line(rule)}", style="dim")
    if any(isinstance(finding.evidence, Impact) for finding in findings):
        console.print(f"\n{INDEX_EXPLAINED}", style="dim")
    if review["alerts"]:
        console.print("\nAlerts", style="bold")
        for alert in review["alerts"]:
            console.print(f"  {alert['as_of']}  {alert['state']}: {one_line(_fate(alert))}")
    console.print("\nHistory", style="bold")
    for change in review["history"]:
        when = f"{change['changed_at'].astimezone(timezone):%Y-%m-%d %H:%M %Z}"
        console.print(f"  {when}  {one_line(change['changed_by'])}  {one_line(_change(change))}")


def _change(change: Row) -> str:
    old = f"{change['old_value']} → " if change["old_value"] else ""
    reason = f". {change['reason']}" if change["reason"] else ""
    return f"{change['field']}: {old}{change['new_value'] or 'cleared'}{reason}"


def print_alerts(console: Console, rows: Sequence[Row]) -> None:
    cells = [
        (row["as_of"], row["experiment"] or "(sources)", row["state"], _fate(row)) for row in rows
    ]
    _print_table(console, ("as of", "experiment", "state", "detail"), cells, "There are none.")


def _fate(alert: Row) -> str:
    reached = alert["recipients"] + [key for key in alert["delivered_to"] if key != "mail"]
    parts = [f"Reached {', '.join(reached)}." if reached else None, alert["reason"]]
    return " ".join(filter(None, parts)) or "Not tried yet."


def _print_table(
    console: Console, headings: Sequence[str], rows: Sequence[Sequence[object]], empty: str
) -> None:
    cells = ([str(cell or "") for cell in row] for row in rows[:MAX_ROWS])
    console.print(
        table(headings, [], cells, unbroken=("as of", "status", "state")) if rows else empty
    )
    if len(rows) > MAX_ROWS:
        console.print(f"{len(rows) - MAX_ROWS:,} more: see --json.")
