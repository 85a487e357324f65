"""The pages that list experiments: the queue, all of them, the knowledge base and the digest."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from ineq_core.audit.model import KINDS
from ineq_core.audit.review import STATUSES, Status
from ineq_core.report.spreadsheet import as_csv
from ineq_core.steps.digest import read_digest
from ineq_core.store import lists
from ineq_core.store.audits import newest_day
from ineq_core.web.notes import excerpts
from ineq_core.web.visit import Text, Visiting

routes = APIRouter()


class Search(BaseModel):
    search: Text = ""
    page: int = Field(1, ge=1)


class QueueFilter(Search):
    kind: Literal["", *KINDS, lists.LAPSED] = ""  # type: ignore[valid-type]
    status: Literal["open", "all"] | Status = "open"
    order: Literal["impact", "gravest", "within", "newest"] = "impact"

    def listing(self) -> lists.Listing:
        return lists.queue(self.search, self.kind, self.status, self.order)

    @property
    def narrowed(self) -> bool:
        return bool(self.search or self.kind or self.status not in ("open", "all"))


class KnowledgeFilter(Search):
    intervention: Text = ""

    def listing(self) -> lists.Listing:
        return lists.knowledge(self.search, self.intervention)


@routes.get("/")
def queue(visit: Visiting, wanted: Annotated[QueueFilter, Query()]) -> Response:
    with visit.reading() as connection:
        return visit.page(
            "queue",
            wanted=wanted,
            page=wanted.listing().page(connection, wanted.page),
            plotted=lists.plotted(connection, wanted.listing(), background=not wanted.narrowed),
            counts=dict.fromkeys(KINDS, 0) | lists.count_kinds(connection, wanted.listing()),
            kinds=(*KINDS, lists.LAPSED),
            newest=newest_day(connection),
            yesterday=visit.workspace.project.yesterday(),
            statuses=STATUSES,
        )


@routes.get("/queue.csv")
def export_queue(visit: Visiting, wanted: Annotated[QueueFilter, Query()]) -> Response:
    with visit.reading() as connection:
        return visit.download(as_csv(wanted.listing().rows(connection)), "queue.csv")


@routes.get("/experiments")
def experiments(visit: Visiting, wanted: Annotated[Search, Query()]) -> Response:
    with visit.reading() as connection:
        page = lists.experiments(wanted.search).page(connection, wanted.page)
    return visit.page("experiments", wanted=wanted, page=page)


@routes.get("/knowledge")
def knowledge(visit: Visiting, wanted: Annotated[KnowledgeFilter, Query()]) -> Response:
    with visit.reading() as connection:
        page = wanted.listing().page(connection, wanted.page)
        notes = lists.notes(connection, [each.experiment for each in page.rows])
        return visit.page(
            "knowledge",
            wanted=wanted,
            page=page,
            notes={name: excerpts(own, wanted.search) for name, own in notes.items()},
            interventions=lists.interventions(connection),
            named=lists.named_interventions(connection),
        )


@routes.get("/knowledge.csv")
def export_knowledge(visit: Visiting, wanted: Annotated[KnowledgeFilter, Query()]) -> Response:
    with visit.reading() as connection:
        return visit.download(as_csv(wanted.listing().rows(connection)), "knowledge.csv")


@routes.get("/digest")
def digest(visit: Visiting, month: Text = "") -> Response:
    return visit.page("digest", digest=read_digest(visit.workspace, month))
