"""The room's votes, and the address at which the teacher counts and steers them."""

from functools import lru_cache
from pathlib import Path
from typing import TypedDict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.classroom.votes import Votes
from gdvm.errors import InputError, check_choice
from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.work import Topic
from gdvm.lessons.worksheet import Worksheet
from gdvm.server import gate, services, worksheets
from gdvm.server.access import Visitor
from gdvm.storage.shapes import convert
from gdvm.views.wire import Json


class _Order(TypedDict):
    action: str
    lesson: str
    question: str


def cohort() -> str:
    """The id of the class that has the present join code. It is empty outside a classroom."""
    room = gate.room()
    return room.cohort if room else ""


@lru_cache(1)
def _votes(root: Path, class_id: str) -> Votes:
    return Votes(root, class_id)


def current() -> Votes:
    return _votes(services.current().store.root, cohort())


def voters() -> list[Worksheet]:
    """The students who have opened the lessons since the code was made."""
    return [sheet for sheet in worksheets.of_students() if sheet.work.cohort == cohort()]


def act(action: str, lesson: Lesson, question: Question) -> None:
    match check_choice("A vote's action", action, ("start", "end", "reveal", "hide")):
        case "start":
            current().start(lesson, question)
        case "end":
            current().end()
        case "reveal":
            current().reveal(lesson, question, voters())
        case "hide":
            current().hide(Topic(lesson.name, question.key))


def _tally(order: _Order) -> Json:
    """Carry out the order's action, if it has one, and count the votes."""
    lesson = worksheets.lessons().find(order["lesson"])
    predictions = {question.key: question for _, question in lesson.predictions}
    question = predictions.get(order["question"])
    if order["action"]:
        if not question:
            raise InputError("The lesson does not have this question now. Reload the page.")
        act(order["action"], lesson, question)
    return current().tally(lesson, question, voters())


async def _respond(request: Request) -> Response:
    Visitor.of(request.cookies).check_teacher("see and steer the votes")
    try:
        query = {"lesson": "", "question": "", **request.query_params, "action": ""}
        order = convert(await request.json() if request.method == "PUT" else query, _Order)
    except (ValueError, RecursionError):
        raise InputError("The request needs an action, a lesson and a question, in JSON.") from None
    tally = await run_in_threadpool(_tally, order)
    return JSONResponse(tally, headers={"Cache-Control": "no-store"})


def open_vote() -> Json | None:
    vote = current().open if gate.room() else None
    return vote._asdict() if vote else None


def _tell_open_vote(_: Request) -> Response:
    return JSONResponse({"vote": open_vote()}, headers={"Cache-Control": "no-store"})


# Another site's page cannot PUT here unasked.
ROUTES = [Route("/votes", _respond, methods=["GET", "PUT"]), Route("/votes/open", _tell_open_vote)]
