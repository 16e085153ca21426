"""Each person's worksheet, the lessons with their lasting keys, and the class's gradebook."""

import threading
from functools import cache
from pathlib import Path

from gdvm.classroom.pages import OPENED_BY_LESSONS
from gdvm.classroom.room import STUDENT
from gdvm.lessons import library
from gdvm.lessons.gradebook import Gradebook
from gdvm.lessons.identity import Ledger
from gdvm.lessons.lesson import LinkButton
from gdvm.lessons.library import Library
from gdvm.lessons.students import Submission
from gdvm.lessons.worksheet import Worksheet
from gdvm.server import services
from gdvm.server.access import Visitor

_opening = threading.RLock()  # `cache` alone may give two threads an object each.
_TROUBLE = "This student’s stored answers could not be read or saved, so some may be missing."


@cache
def _ledger(root: Path) -> Ledger:
    return Ledger(root)


@cache
def _worksheet(root: Path, person: str) -> Worksheet:
    lessons()  # The first release kept no ledger, so its answers need the words of today's files.
    return Worksheet(root, person, _ledger(root))


def of(visitor: Visitor) -> Worksheet:
    with _opening:
        return _worksheet(services.current().store.root, visitor.id)


def of_students() -> list[Worksheet]:
    files = (services.current().store.root / "answers").glob(f"{STUDENT}*.json")
    return [of(Visitor(path.stem, False)) for path in sorted(files)]


def lessons() -> Library:
    """The lessons as their files are now, with the keys under which students' work is stored."""
    with _opening:
        ledger = _ledger(services.current().store.root)
    loaded = library.load()
    return loaded._replace(
        lessons={name: ledger.keyed(lesson) for name, lesson in loaded.lessons.items()}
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
        if step.key in of(visitor).work.steps("reached", lesson.name)
        for link in step.all(LinkButton)
    )


def gradebook() -> bytes:
    """A CSV of every student who has given a name or an answer. Offer it only to the teacher."""
    submissions = [
        Submission(
            {"time": sheet.changed, "entries": sheet.entries},
            notes=[_TROUBLE] if sheet.problem else [],
        )
        for sheet in of_students()
        if sheet.name or sheet.work.answers or sheet.work.all("run") or sheet.problem
    ]
    return Gradebook(submissions, lessons(), services.current().store.root).csv()
