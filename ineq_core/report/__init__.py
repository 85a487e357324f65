"""Presents judged results: sentences, terminal tables, HTML and charts. It decides nothing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ineq_core.config import Thresholds


def render_report(
    impacts: Iterable[Mapping[str, Any]] = (),
    checks: Iterable[Mapping[str, Any]] = (),
    fairness: Iterable[Mapping[str, Any]] = (),
    *,
    title: str = "Inequality audit",
    notes: Sequence[str] = (),
    fragment: bool = False,
    min_group_units: int = Thresholds().min_group_units,
) -> str:
    """From rows of the views. A `fragment` is one element with its own styles, for a notebook."""
    from ineq_core.report import html, rows, story

    stories = map(story.Story, rows.audits_of(impacts, checks, fairness, min_group_units))
    return html.render_report(story.gravest_first(stories), title, notes, fragment)
