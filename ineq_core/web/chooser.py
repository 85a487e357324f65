"""The epsilon chooser. The answers so far are in the address, so Back undoes one."""

from fastapi import APIRouter, Response

from ineq_core.stats.chooser import QUESTIONS, Question, next_step
from ineq_core.web.visit import Text, Visiting

routes = APIRouter()


@routes.get("/epsilon")
def choose(visit: Visiting, answers: Text = "") -> Response:
    given = answers.split("-") if answers else []
    step = next_step(given)
    return visit.page(
        "question" if isinstance(step, Question) else "choice",
        step=step,
        answers=given,
        questions=QUESTIONS,
    )
