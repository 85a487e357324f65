"""Results as HTML that needs no other file. It is made from rows, with no database or server."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ineq_core.audit.wording import Row
from ineq_core.config import Thresholds
from ineq_core.report.privacy import shown_impacts
from ineq_core.report.story import Story, gravest_first
from ineq_core.report.templating import TEMPLATES

TITLE = "Inequality audit"
MAX_TOLD = 50
"""The experiments that get a section. The rest are only listed."""


def render_report(
    impacts: Iterable[Row] = (),
    checks: Iterable[Row] = (),
    fairness: Iterable[Row] = (),
    *,
    title: str = TITLE,
    notes: Sequence[str] = (),
    fragment: bool = False,
    min_group_units: int = Thresholds().min_group_units,
) -> str:
    """From rows of the views. A `fragment` is one element with its own styles, for a notebook."""
    views = {
        "impacts": shown_impacts(impacts, min_group_units),
        "checks": checks,
        "fairness": fairness,
    }
    parts: dict[str | None, dict[str, list[Row]]] = defaultdict(lambda: {v: [] for v in views})
    for view, rows in views.items():
        for row in rows:
            parts[row.get("experiment")][view].append(row)
    stories = [
        Story(name, rows["impacts"], rows["checks"], rows["fairness"])
        for name, rows in parts.items()
    ]
    return render_stories(gravest_first(stories), title, notes, fragment)


def render_stories(
    stories: Sequence[Story], title: str, notes: Sequence[str] = (), fragment: bool = False
) -> str:
    return TEMPLATES.get_template("report.html").render(
        stories=stories, told=stories[:MAX_TOLD], title=title, notes=notes, fragment=fragment
    )
