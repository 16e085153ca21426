"""The room's votes, and the address from which the teacher's bars follow them."""

from functools import lru_cache

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.classroom.votes import Votes
from gdvm.lessons.worksheet import Worksheet
from gdvm.server import gate, worksheets
from gdvm.server.access import Visitor


def cohort() -> str:
    """The id of the class that has the present join code. It is empty outside a classroom."""
    room = gate.room()
    return room.cohort if room else ""


@lru_cache(1)
def _votes(_cohort: str) -> Votes:
    return Votes()


def current() -> Votes:
    return _votes(cohort())


def voters() -> list[Worksheet]:
    """The students who have opened the lessons since the code was made."""
    return [sheet for sheet in worksheets.of_students() if sheet.cohort == cohort()]


def _tally(request: Request) -> Response:
    Visitor.of(request.cookies).check_teacher("see the votes")
    lesson = worksheets.lessons().find(request.query_params.get("lesson", ""))
    key = request.query_params.get("question")
    question = next(
        (prediction for _, prediction in lesson.predictions if prediction.key == key), None
    )
    tally = current().tally(lesson, question, voters())
    return JSONResponse(tally, headers={"Cache-Control": "no-store"})


ROUTE = Route("/votes", _tally)
