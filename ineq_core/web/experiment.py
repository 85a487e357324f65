"""One experiment: its page, its review, its deep dive and its downloads."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from ineq_core.audit.review import INTERVENTIONS, MAX_NOTE, STATUSES
from ineq_core.errors import InputError
from ineq_core.report.spreadsheet import as_csv
from ineq_core.report.story import SERIES
from ineq_core.store import reviews
from ineq_core.store.evidence import read_findings
from ineq_core.store.outbox import read_alerts
from ineq_core.stories import Stories, View, write_up
from ineq_core.web.visit import Text, Visit, Visiting

routes = APIRouter(prefix="/experiment")


class Address(BaseModel):
    """An experiment, and optionally a day and one of its results."""

    name: Text
    as_of: date | None = None
    segment: Text | None = None
    variant: Text | None = None
    metric: Text | None = None
    epsilon: float | None = None
    saved: bool = False


class ReviewForm(BaseModel):
    """`change_review` judges the values."""

    revision: int
    status: str
    intended: str = ""
    intervention: str = ""
    owner: str = ""
    note: str = ""


Addressed = Annotated[Address, Query()]


@routes.get("")
def experiment(visit: Visiting, address: Addressed) -> Response:
    return _page(visit, address)


@routes.post("")
def save_review(
    visit: Visiting, address: Addressed, form: Annotated[ReviewForm, Form()]
) -> Response:
    changes = form.model_dump(exclude={"revision"})
    try:
        with visit.workspace.database.transaction() as connection:
            reviews.change_review(
                connection, address.name, visit.visitor.name, changes, form.revision
            )
    except InputError as error:
        # A note is the one thing that is hard to type again. The rest shows what is stored.
        return _page(visit, address, status=400, problem=str(error), draft=form.note)
    return visit.redirect(visit.url_with("/experiment", saved=1) + "#review")


@routes.post("/dive")
def dive_now(visit: Visiting, address: Addressed) -> Response:
    from ineq_core.steps.deep_dive import dive  # loads the warehouse engines

    dive(visit.workspace, address.name, address.as_of)
    return visit.redirect(visit.url_with("/experiment", saved=None) + "#dive")


@routes.get("/report.html")
def download_report(visit: Visiting, address: Addressed) -> Response:
    html = write_up(visit.workspace, address.as_of, address.name)
    return visit.download(html.encode(), "report.html", "text/html")


@routes.get("/{view}.csv")
def export(visit: Visiting, view: View, address: Addressed) -> Response:
    with visit.reading() as connection:
        stored = Stories(connection, visit.workspace.project, address.as_of, address.name)
        return visit.download(as_csv(stored.export(view)), f"{view}.csv")


def _page(visit: Visit, address: Address, status: int = 200, **refusal: Any) -> Response:
    name, wanted = address.name, address.model_dump(include=set(SERIES), exclude_none=True)
    with visit.reading() as connection:
        stored = Stories(connection, visit.workspace.project, address.as_of, name)
        [story] = stored.in_brief()
        return visit.page(
            "experiment",
            status,
            story=stored.in_full(replace(story, wanted=wanted)),
            days=stored.days,
            review=reviews.find_review(connection, name),
            history=reviews.read_history(connection, name),
            findings=read_findings(connection, name),
            alerts=read_alerts(connection, name),
            saved=address.saved and not refusal,
            statuses=STATUSES,
            suggestions=INTERVENTIONS,
            max_note=MAX_NOTE,
            **refusal,
        )
