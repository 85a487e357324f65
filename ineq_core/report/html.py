"""Results as HTML that needs no other file, database or server."""

from collections.abc import Sequence

from ineq_core.report.story import Story
from ineq_core.report.templating import TEMPLATES

MAX_TOLD = 50
"""The experiments that get a section. The rest are only listed."""


def render_report(
    stories: Sequence[Story], title: str, notes: Sequence[str] = (), fragment: bool = False
) -> str:
    """A `fragment` is one element with its own styles, for a notebook."""
    return TEMPLATES.get_template("report.html").render(
        stories=stories, told=stories[:MAX_TOLD], title=title, notes=notes, fragment=fragment
    )
