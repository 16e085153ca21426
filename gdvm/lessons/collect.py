"""Reading a folder of handed-in files, as a teacher gets them from Moodle or by mail."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from gdvm.data import charset
from gdvm.errors import InputError
from gdvm.lessons import markup, record
from gdvm.lessons.gradebook import NO_NAME, Entry, tidy
from gdvm.lessons.inbox import ASK, Inbox
from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.record import LessonRecord, QuestionRecord, Record
from gdvm.lessons.worksheet import LessonWork
from gdvm.storage.files import name_for

_NO_RECORD = (
    "An earlier GDVM Lab made this file, so only its answers are read. For the results too, ask "
    "the student to download it again."
)
_EDITED = "The page has been edited or cut short. This row is what was downloaded."
_DATED = re.compile(r"GDVM Lab, (\d{4}-\d\d-\d\d \d\d:\d\d)")


class _Part(NamedTuple):
    kind: str
    text: str


class _Page(HTMLParser):
    """A handed-in file's record, and its headings, questions, answers and notes in their order."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.record: str | None = None
        self.parts: list[_Part] = []
        self.is_whole = False
        self._tag = self._kind = self._text = ""
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self.record = self.record or attributes.get(record.ATTRIBUTE)
        kind = attributes.get("class") if tag in ("div", "p") else tag
        if not self._tag and kind in ("title", "h1", "h2", "h3", "question", "blockquote", "note"):
            self._tag, self._kind, self._text = tag, kind, ""

    def handle_data(self, data: str) -> None:
        if self._tag:
            self._text += data

    def handle_endtag(self, tag: str) -> None:
        self.is_whole |= tag == "html"
        if tag == self._tag:
            self.parts.append(_Part(self._kind, self._text))
            self._tag = ""

    def texts(self, kind: str) -> list[str]:
        return [tidy(part.text) for part in self.parts if part.kind == kind]


def _letters(html: str) -> str:
    """The text of some HTML without its tags and white space, for comparing questions."""
    return "".join("".join(_Page(f"<h1>{html}</h1>").texts("h1")).split())


def _match_to_lesson(handed_in: LessonRecord, lessons: Sequence[Lesson]) -> None:
    """Fill in the lesson's name and its questions' Markdown, which a page alone lacks."""
    lesson = next((lesson for lesson in lessons if lesson.heading == handed_in["title"]), None)
    if not lesson:
        return
    handed_in["name"] = lesson.name
    by_letters = {
        _letters(markup.html(q.markdown)): q for s in lesson.steps for q in s.all(Question)
    }
    for step in handed_in["steps"]:
        for question in step["questions"]:
            if known := by_letters.get("".join(question["text"].split())):
                question["text"] = known.markdown
                if question["answer"] in known.options:
                    question["options"] = list(known.options)
    # The page leaves out the steps that ask nothing, and the columns count them.
    for number, known_step in enumerate(lesson.steps):
        if not (known_step.experiment or known_step.all(Question)):
            handed_in["steps"].insert(number, record.of_step(known_step, LessonWork()))


def _from_page(page: _Page, time: str, lessons: Sequence[Lesson]) -> Record:
    """Build a record from the page's text, for a handed-in file that carries none."""
    lesson_records: list[LessonRecord] = []
    question: QuestionRecord | None = None
    for kind, text in page.parts:
        if kind == "h2":
            lesson_records.append(
                {"name": tidy(text), "title": tidy(text), "seed": None, "steps": []}
            )
        elif kind == "h3" and lesson_records:
            steps, question = lesson_records[-1]["steps"], None
            steps.append({"title": tidy(text), "questions": [], "controls": [], "run": None})
        elif kind == "question" and lesson_records and lesson_records[-1]["steps"]:
            question = {"text": tidy(text), "options": [], "answer": "", "right": ""}
            lesson_records[-1]["steps"][-1]["questions"].append(question)
        elif kind == "blockquote" and question:
            question["answer"] = text
        elif kind == "note" and question and tidy(text).startswith("Expected: "):
            question["right"], question["answer"] = tidy(text)[10:], tidy(question["answer"])
            question["options"] = [question["right"], question["answer"]]
    for lesson in lesson_records:
        _match_to_lesson(lesson, lessons)
    name = page.texts("h1")[0]
    return {
        "name": name,
        "worksheet": name_for(name, lesson_records),
        "time": time,
        "lessons": lesson_records,
    }


def _entry(name: str, raw: bytes, lessons: Sequence[Lesson]) -> Entry:
    text = charset.opened(raw, "It", None, lambda _: None).read()
    try:
        page = _Page(text)
    except AssertionError:  # How Python's parser refuses a malformed declaration.
        page = _Page("")
    names = page.texts("h1")
    if page.record:
        entry = Entry(record.FORMAT.parse(unquote(page.record), "Its record"), [name])
        if names and names[0] not in (entry.name, NO_NAME):
            entry.notes.append(f"The page of {name} has been renamed to {names[0]}.")
        elif not set(entry.written) <= set(page.texts("blockquote")):
            entry.notes.append(_EDITED)
        return entry
    is_hand_in = any(title.endswith(": GDVM Lab") for title in page.texts("title"))
    if is_hand_in and not page.is_whole:
        raise InputError("It is cut short. Ask the student to send it again.")
    for dated in filter(None, map(_DATED.fullmatch, page.texts("note") if names else [])):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(dated[1]).astimezone().isoformat()
            return Entry(_from_page(page, time, lessons), [name], [_NO_RECORD])
    raise InputError(f"It is not a hand-in. {ASK}")


def read(source: Path, lessons: Sequence[Lesson]) -> tuple[list[Entry], Inbox]:
    """The hand-ins in a folder, an archive or one file, and the account of all other files.

    The teacher's `lessons` put the answers of older files into the same columns as the rest.
    """
    inbox, entries = Inbox(), []
    for path, page in inbox.pages(source):
        try:
            entries.append(_entry(str(path), page, lessons))
        except InputError as error:
            inbox.skip(path, str(error))
    return entries, inbox
