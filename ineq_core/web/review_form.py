"""The review form's fields, as a page shows them and as a browser sends them back."""

import json
import secrets
from typing import Self

from pydantic import BaseModel, Field, Json

from ineq_core.audit.model import Row

_DECISION = ("status", "intended", "intervention", "owner")


class ReviewForm(BaseModel):
    """`change_review` judges the values."""

    revision: int
    form: str = Field("", pattern=r"^[0-9a-f]{0,32}$")
    """New on each page, so that a second save from that page is no conflict with the first."""
    shown: Json[dict[str, str]] = Field("{}", validate_default=True)
    """The stored values that the page began with."""
    status: str
    intended: str = ""
    intervention: str = ""
    owner: str = ""
    note: str = ""

    @classmethod
    def of(cls, review: Row) -> Self:
        stored = {name: review[name] or "" for name in _DECISION}
        stored["intended"] = {None: "", True: "true", False: "false"}[review["intended"]]
        shown, form = json.dumps(stored), secrets.token_hex(8)
        return cls(revision=review["revision"], form=form, shown=shown, **stored)

    @property
    def changes(self) -> dict[str, str]:
        return self.model_dump(include={*_DECISION, "note"})

    def over(self, review: Row) -> Self:
        """What this form's user has typed, with the rest as it is stored now."""
        typed = {name: text for name, text in self.changes.items() if text != self.shown.get(name)}
        return self.of(review).model_copy(update=typed)

    def moved(self, review: Row) -> dict[str, str]:
        """The stored values that have changed since the page was made."""
        now = self.of(review).shown
        return {name: text for name, text in now.items() if text != self.shown.get(name, text)}
