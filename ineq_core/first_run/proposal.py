"""A project file for what the survey found."""

import re
from collections.abc import Iterator

from ineq_core.errors import listing
from ineq_core.first_run.survey import Source, Survey
from ineq_core.first_run.writing import remark, scalar

METADATA_FILE = "experiments.yaml"
MAX_METRICS = 8
"""Further ones are commented out: every metric takes a share of the false-alarm budget."""
MAX_FACTS = 30


def propose(found: Survey, starter: str) -> str:
    """The starter's last settings follow, as they are."""
    lines = [
        remark("Proposed from the names and types of the warehouse's columns. Check each source."),
        "",
        "sources:",
        *_sources(found),
        "",
        "metrics:",
        *_metrics(found.facts),
    ]
    if found.units and (attributes := found.units[0].others):
        listed = ", ".join(scalar(each.name) for each in attributes)
        lines += ["", f"attributes: [{listed}]  " + remark("columns of `units`, to form groups")]
    return "\n".join(lines) + "\n\n" + starter[starter.index("epsilon:") :]


def _select(source: Source) -> str:
    columns = [
        column.quoted if column.name == role else f"{column.quoted} as {role}"
        for role, column in source.roles.items()
    ]
    columns += [each.quoted for each in source.others]
    return scalar(f"select {', '.join(columns)} from {source.table.relation}")


def _sources(found: Survey) -> Iterator[str]:
    for name, candidates, meaning in (
        ("assignments", found.logs, "The log: who saw which variant, and when."),
        ("units", found.units, "Everyone on the site, for the site-wide impact and the groups."),
    ):
        rivals = listing(each.table.relation for each in candidates[1:])
        yield "  " + remark(meaning + f" Also possible: {rivals}." * bool(rivals))
        yield f"  {name}: " + (_select(candidates[0]) if candidates else "false  # none was found")
    if found.metadata:
        yield from (f"  {name}: {scalar(each.relation)}" for name, each in found.metadata.items())
    else:
        yield "  " + remark("Owners, dates and variants. `ineq init --experiments` drafts it.")
        yield f"  experiments: {METADATA_FILE}"
    yield "  " + remark("For the fairness indices, name these two.")
    yield from ("  offers: false", "  labels: false")


_BURDENS = {
    word + ending
    for word in """cancellation churn complaint crash delay error failure lag latency ms refund
        ticket timeout unsubscribe wait""".split()  # noqa: SIM905
    for ending in ("", "s", "es")
}
"""Words in the name of a metric of which less is likely to be better."""


def _metrics(facts: list[Source]) -> Iterator[str]:
    names: list[str] = []
    for source in facts[:MAX_FACTS]:
        table = re.sub(r"^(fct|fact|stg)_", "", source.table.name.lower())
        daily = source.roles["day"].kind == "date" and source.others
        # In a table of daily totals, a count of rows would mean little.
        values = [] if daily else [(table, "1", "the number of rows")]
        values += [
            (each.words if daily else f"{table}_{each.words}", each.quoted, "summed for each unit")
            for each in source.others
        ]
        for name, value, meaning in values:
            name += f"_{len(names)}" * (name in names)
            names.append(name)
            mark = "# " * (len(names) > MAX_METRICS)
            yield f"  {mark}{scalar(name)}:"
            yield f"  {mark}  source: {_select(source)}"
            yield f"  {mark}  value: {value if value == '1' else scalar(value)}  {remark(meaning)}"
            way = "lower" if _BURDENS.intersection(re.split(r"[\W_]+", name.lower())) else "higher"
            yield f"  {mark}  direction: {way}  {remark('which is better, guessed from the name')}"
    if left := facts[MAX_FACTS:]:
        yield "  " + remark(f"More facts: {listing(each.table.relation for each in left)}.")
    if not facts:
        yield "  " + remark("No table has the log's unit id and a time. Name your own:")
        yield "  sessions: {source: activity, value: sessions, direction: higher}"
