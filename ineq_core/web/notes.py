"""Which of a review's notes the knowledge base shows, and how much of each."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ineq_core.audit.model import Row
from ineq_core.store.search import patterns

EXCERPT, LEAD_IN, OPEN_NOTES = 600, 150, 2


class Note(NamedTuple):
    author: str
    written: datetime
    pieces: list[str]
    """The text, in which every second piece matches the search."""
    folded: bool


def excerpts(notes: Sequence[Row], search: str) -> list[Note]:
    """The newest notes are in view, and so is every older one that matches."""
    match = re.compile(f"({'|'.join(patterns(search)) or '(?!)'})", re.IGNORECASE)
    shown = []
    for age, note in enumerate(notes):
        text, author = note["text"], note["changed_by"]
        found = match.search(text)
        start = found.start() - LEAD_IN if found and found.end() > EXCERPT else 0
        start = max(start, 0)
        text = "…" * (start > 0) + text[start:][:EXCERPT] + "…" * (len(text) > start + EXCERPT)
        folded = age >= OPEN_NOTES and not (found or match.search(author))
        shown.append(Note(author, note["changed_at"], match.split(text), folded))
    return shown
