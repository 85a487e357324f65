"""What a person can say about a flagged experiment."""

from collections.abc import Mapping
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator

from ineq_core.errors import InputError

Status = Literal["new", "contacted", "investigating", "resolved", "dismissed"]
STATUSES: tuple[Status, ...] = get_args(Status)
CLOSED = ("resolved", "dismissed")
INTERVENTIONS = (
    "notifications",
    "onboarding",
    "performance",
    "pricing",
    "promotion",
    "ranking",
    "user interface",
)
"""Suggestions. Any short text will do."""
MAX_NOTE = 20_000


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it must not hold a NUL character")
    return text


def _label(text: str) -> str:
    """So that "Ranking" and "ranking " count as one kind."""
    return " ".join(text.split()).lower()


Text = Annotated[str, AfterValidator(_storable)]


class Change(BaseModel, extra="forbid", str_strip_whitespace=True):
    """A field that is left out stays as it is. None or the empty text clears one."""

    user: Text = Field(min_length=1, max_length=320)
    status: Status = "new"
    owner: Text | None = Field(None, max_length=1000)
    """Cleared, it is again the owner that `experiments` declares."""
    intended: bool | None = None
    intervention: Annotated[Text, AfterValidator(_label)] | None = Field(None, max_length=100)
    note: Text | None = Field(None, max_length=MAX_NOTE)
    """Is added to the earlier notes."""

    @field_validator("owner", "intended", "intervention", "note", mode="before")
    @classmethod
    def _blank_is_none(cls, value: object) -> object:
        return None if isinstance(value, str) and not value.strip() else value


def parse_change(user: str, changes: Mapping[str, object]) -> Change:
    try:
        return Change.model_validate({**changes, "user": user})
    except ValidationError as error:
        problems = [
            f"{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()
        ]
        raise InputError(f"The review was not changed. {'; '.join(problems)}.") from None
