"""The `schedule` section of the project file."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ineq_core.config.section import Section


class Schedule(Section):
    delay_hours: float = Field(0, ge=0, le=23)
    """How long after midnight a scheduled run first looks for the day's data."""
    wait_hours: float = Field(6, ge=0, le=23)
    """How long it then waits for that data, before it audits what is there."""
    poll_minutes: float = Field(10, gt=0, le=600)
    retries: int = Field(2, ge=0, le=100)
    retry_minutes: float = Field(5, ge=0, le=600)
    timeout_hours: float = Field(3, gt=0, le=48)
    """For each attempt at a task."""
    assets: list[Annotated[str, Field(min_length=1)]] = []
    """Names or URIs of Airflow assets. When all have been updated, a further run starts."""

    @model_validator(mode="after")
    def _within_a_day(self) -> Self:
        if self.delay_hours + self.wait_hours > 23:
            raise ValueError("delay_hours and wait_hours must add up to 23 or less")
        return self
