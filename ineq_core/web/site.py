"""The whole site's trend, with its launches."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, BeforeValidator, Field

from ineq_core.audit.trend import GRAINS, Grain
from ineq_core.report import site as wording
from ineq_core.steps.site import days_of, read_site
from ineq_core.store.site import newest_site_day
from ineq_core.web.visit import Visiting

routes = APIRouter()

Day = Annotated[date | None, BeforeValidator(lambda text: text or None)]


class Range(BaseModel):
    by: Grain = "week"
    first: Day = Field(None, alias="from")
    last: Day = Field(None, alias="to")


@routes.get("/site")
def site(visit: Visiting, wanted: Annotated[Range, Query()]) -> Response:
    project = visit.workspace.project
    with visit.reading() as connection:
        newest = newest_site_day(connection)
        days = days_of(project, wanted.first, wanted.last or (None if wanted.first else newest))
        found = read_site(connection, project, wanted.by, days)
    return visit.page("site", site=found, stored=bool(newest), grains=GRAINS, wording=wording)
