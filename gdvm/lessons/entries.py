"""The entries of a student's log, which is only ever added to.

The store, a browser's localStorage and a hand-in hold the same entries. Each can be read without
the lesson's file, and two logs are merged by taking every id once. The browser's types are in
assets/web/work/entries.js.
"""

import secrets
import time
from typing import Any, NotRequired, TypedDict

from gdvm.lessons.lesson import Lesson, Question, Step
from gdvm.storage.shapes import convert

Entry = dict[str, Any]
"""Any of the kinds below."""


class Stamp(TypedDict):
    """What every entry has. The id of the earliest "begun" entry is the worksheet's."""

    kind: str
    id: str
    time: int
    """Milliseconds since 1970. A migrated entry's time only gives its place in the order."""


class Name(Stamp):
    name: str


class Joined(Stamp):
    cohort: str
    """The class whose join code the student has given."""


class InStep(TypedDict):
    lesson: str
    step: str
    """The step's lasting key."""


class Asked(InStep):
    """A question as the student saw it."""

    number: int
    """The step's number."""
    question: str
    """The question's lasting key."""
    words: str
    options: list[str]
    seed: int | None
    """The student's own seed, if the lesson gives one."""
    numeric: NotRequired[bool]


class Answer(Stamp, Asked):
    answer: str
    after: list[str]
    """The answers that this one replaces. Those that its tab had not seen stand beside it."""
    run: NotRequired[str]
    values: NotRequired[dict[str, float]]
    """The run that a numeric answer was worked out from, and its values."""
    first_wording: NotRequired[str]
    """A migrated choice may have been made when its option read like this."""


class Shown(Stamp):
    """The student was shown the right answer or the outcome, so their own answer is final."""

    lesson: str
    answer: str
    """The id of the student's answer."""
    right: str
    """The right answer, unless it was withheld."""
    vote: bool
    """Whether the teacher revealed it. Then neither it nor the answer can be erased."""


class Result(InStep):
    """A finished run of a step's experiment."""

    number: int
    settings: dict[str, Any]
    controls: list[str]
    """The settings that the student could change."""
    values: dict[str, float]
    """What formulas can name."""
    results: dict[str, float]
    """What the gradebook lists, by title."""
    run: str
    """The id of the run, or the name of the recording."""
    is_recording: bool
    clouds: list[list[float]] | None
    link: str
    """The query that opens this run again."""


class Run(Stamp, Result):
    pass


class Controls(Stamp, InStep):
    settings: dict[str, Any]
    """Where the student left the controls, even if that run never finished."""


class Progress(Stamp, InStep):
    pass


class Erased(Stamp):
    lesson: str
    entries: list[str]


class Exercise(Stamp):
    """The result of a homework notebook's check. Its source is text, and is never run."""

    lesson: str
    """The notebook's name."""
    exercise: str
    passed: bool
    message: str
    source: str


_KINDS = {
    "begun": Stamp,
    "name": Name,
    "joined": Joined,
    "answer": Answer,
    "shown": Shown,
    "run": Run,
    "controls": Controls,
    "reached": Progress,
    "explained": Progress,
    "erased": Erased,
    "exercise": Exercise,
}
_LATEST_TIME = 2**44  # In the year 2527. Later times do not convert to dates on every system.


def check(entries: list[Entry]) -> None:
    """Raise a ValueError that names the first field at fault."""
    for index, entry in enumerate(entries):
        where = f"entries[{index}]"
        kind = convert(entry, Stamp, where)["kind"]
        if kind not in _KINDS:
            raise ValueError(f"{where} is of an unknown kind")
        convert(entry, _KINDS[kind], where)
        check_time(entry["time"], f"{where}.time")


def check_time(milliseconds: int, where: str) -> None:
    if not 0 <= milliseconds < _LATEST_TIME:
        raise ValueError(f"{where} is not a time")


def now() -> int:
    return time.time_ns() // 10**6


def new(kind: str, **fields: object) -> Entry:
    return {"kind": kind, "id": secrets.token_hex(8), "time": now(), **fields}


def asked(lesson: Lesson, step: Step, question: Question, seed: int | None = None) -> Asked:
    seen: Asked = {
        "lesson": lesson.name,
        "step": step.key,
        "number": lesson.steps.index(step) + 1,
        "question": question.key,
        "words": question.markdown,
        "options": list(question.options),
        "seed": seed,
    }
    if question.number:
        seen["numeric"] = True
    return seen
