"""Each person's worksheet, the class's gradebook, and the address that saves what is typed."""

import threading
from functools import cache
from pathlib import Path
from typing import TypedDict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.classroom.pages import OPENED_BY_LESSONS
from gdvm.classroom.room import STUDENT
from gdvm.errors import InputError
from gdvm.lessons import library, record
from gdvm.lessons.gradebook import Entry, csv, students
from gdvm.lessons.lesson import LinkButton, Question
from gdvm.lessons.library import Library
from gdvm.lessons.rewording import Wordings
from gdvm.lessons.worksheet import Worksheet
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.storage.shapes import convert

_opening = threading.Lock()  # `cache` alone may give two threads an object each.
_TROUBLE = "This student’s stored answers could not be read or saved, so some may be missing."


class _Typed(TypedDict):
    lesson: str
    question: str
    text: str


@cache
def _worksheet(root: Path, person: str) -> Worksheet:
    return Worksheet(root, person)


@cache
def _wordings(root: Path) -> Wordings:
    return Wordings(root)


def of(visitor: Visitor) -> Worksheet:
    with _opening:
        return _worksheet(services.current().store.root, visitor.id)


def of_students() -> list[Worksheet]:
    files = (services.current().store.root / "answers").glob(f"{STUDENT}*.json")
    return [of(Visitor(path.stem, False)) for path in sorted(files)]


def lessons() -> Library:
    """The lessons as their files are now, with the keys under which students' work is stored."""
    with _opening:
        wordings = _wordings(services.current().store.root)
    loaded = library.load()
    return loaded._replace(
        lessons={name: wordings.keyed(lesson) for name, lesson in loaded.lessons.items()}
    )


def may_open(visitor: Visitor, page: str) -> bool:
    """Whether the page is in the person's menu, or a lesson has sent them there."""
    if visitor.sees(page):
        return True
    if page not in OPENED_BY_LESSONS or not visitor.sees("lessons"):
        return False
    return any(
        link.page == page
        for lesson in lessons().lessons.values()
        for step in lesson.steps
        if step.key in of(visitor).reached.get(lesson.name, [])
        for link in step.all(LinkButton)
    )


def gradebook() -> bytes:
    """A CSV of every student who has given a name or an answer. Offer it only to the teacher."""
    known, entries = list(lessons().lessons.values()), []
    for sheet in of_students():
        work = record.of(sheet, known)
        work["time"] = sheet.changed.isoformat()
        if work["name"] or work["lessons"] or sheet.problem:
            entries.append(Entry(work, notes=[_TROUBLE] if sheet.problem else []))
    return csv(students(entries), known)


def _save(visitor: Visitor, typed: _Typed) -> str:
    """Save a typed answer. Return what is wrong with the person's stored answers, if anything."""
    lesson, sheet = lessons().lessons.get(typed["lesson"]), of(visitor)
    asked = [question for step in lesson.steps for question in step.all(Question)] if lesson else []
    if typed["question"] not in (question.key for question in asked if not question.options):
        raise InputError("The lesson does not have this question now. Keep a copy of your answer.")
    sheet.answer(typed["lesson"], typed["question"], typed["text"])
    return sheet.problem


async def _answer(request: Request) -> Response:
    visitor = Visitor.of(request.cookies)
    try:
        typed: _Typed = convert(await request.json(), _Typed)
    except (ValueError, RecursionError):
        raise InputError("The request needs a lesson, a question and a text, in JSON.") from None
    # Half an emoji, as a field's limit may leave, could not be written into a handed-in file.
    typed["text"] = typed["text"].encode(errors="replace").decode()
    return JSONResponse({"problem": await run_in_threadpool(_save, visitor, typed)})


# Another site's page cannot PUT here unasked.
ROUTE = Route("/answers", _answer, methods=["PUT"])
