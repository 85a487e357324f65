"""One experiment: its page, its review, its deep dive and its downloads."""

from datetime import date
from typing import Annotated, get_args

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from ineq_core.audit.model import Row
from ineq_core.audit.review import INTERVENTIONS, MAX_NOTE, STATUSES
from ineq_core.errors import InputError
from ineq_core.report.html import render_report
from ineq_core.report.spreadsheet import as_csv
from ineq_core.report.story import SERIES
from ineq_core.store import reviews
from ineq_core.store.evidence import read_findings
from ineq_core.store.outbox import read_alerts
from ineq_core.stories import Stories, View, title_of
from ineq_core.web.review_form import ReviewForm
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

    @property
    def wanted(self) -> Row:
        return self.model_dump(include=set(SERIES), exclude_none=True)


Addressed = Annotated[Address, Query()]


@routes.get("")
def experiment(visit: Visiting, address: Addressed) -> Response:
    return _page(visit, address)


@routes.post("")
def save_review(
    visit: Visiting, address: Addressed, form: Annotated[ReviewForm, Form()]
) -> Response:
    name, user = address.name, visit.visitor.name
    try:
        with visit.workspace.database.transaction() as connection:
            review = reviews.change_review(
                connection, name, user, form.changes, form.revision, form.form
            )
    except InputError as error:
        return _page(visit, address, form, error)
    outcome = "unchanged" if review["revision"] == form.revision else "saved"
    return visit.redirect(visit.url_with("/experiment") + "#review", flash=outcome)


@routes.post("/dive")
def dive_now(visit: Visiting, address: Addressed) -> Response:
    from ineq_core.steps.deep_dive import dive  # loads the warehouse engines

    dive(
        visit.workspace,
        address.name,
        address.as_of,
        address.metric,
        address.segment,
        address.epsilon,
    )
    return visit.redirect(visit.url_with("/experiment") + "#dive")


@routes.get("/report.html")
def download_report(visit: Visiting, address: Addressed) -> Response:
    with visit.reading() as connection:
        stored = Stories(connection, visit.workspace.project, address.as_of, address.name)
        html = render_report([stored.about(address.wanted)], title_of(stored.as_of))
    return visit.download(html.encode(), f"{address.name}-{stored.as_of}.html", "text/html")


@routes.get("/{view}.csv")
def export(visit: Visiting, view: View, address: Addressed) -> Response:
    with visit.reading() as connection:
        stored = Stories(connection, visit.workspace.project, address.as_of, address.name)
        file_name = f"{address.name}-{stored.as_of}-{view}.csv"
        return visit.download(as_csv(stored.export(view)), file_name)


def _page(
    visit: Visit,
    address: Address,
    sent: ReviewForm | None = None,
    refusal: InputError | None = None,
) -> Response:
    name = address.name
    with visit.reading() as connection:
        stored = Stories(connection, visit.workspace.project, address.as_of, name)
        review = reviews.find_review(connection, name)
        return visit.page(
            "experiment",
            400 if refusal else 200,
            story=stored.about(address.wanted),
            days=stored.days,
            review=review,
            form=review and (sent.over(review) if sent else ReviewForm.of(review)),
            refusal=refusal,
            moved=sent.moved(review) if sent and review else {},
            history=reviews.read_history(connection, name),
            findings=read_findings(connection, name),
            alerts=read_alerts(connection, name),
            views=get_args(View),
            statuses=STATUSES,
            suggestions=INTERVENTIONS,
            max_note=MAX_NOTE,
        )
