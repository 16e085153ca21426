"""Reading a folder of handed-in files, as a teacher gets them from Moodle or by mail."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from gdvm import paths
from gdvm.data import charset
from gdvm.errors import InputError
from gdvm.lessons import identity, markup, record
from gdvm.lessons.first_keys import FirstKeys
from gdvm.lessons.identity import Ledger
from gdvm.lessons.inbox import ASK, Inbox
from gdvm.lessons.lesson import Lesson
from gdvm.lessons.students import NO_NAME, Submission, tidy
from gdvm.storage.files import Record, name_for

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


@cache
def _letters(markdown: str) -> str:
    """A question as a page shows it, without tags and white space."""
    return "".join("".join(_Page(f"<h1>{markup.html(markdown)}</h1>").texts("h1")).split())


def _match_to_lesson(handed_in: Record, lessons: Sequence[Lesson], ledger: Ledger) -> None:
    """Fill in the lesson's name and its questions' keys and Markdown, which a page alone lacks."""
    asked = [(step, question) for step in handed_in["steps"] for question in step["questions"]]
    by_heading = [lesson.name for lesson in lessons if lesson.heading == handed_in["name"]]
    for name in by_heading or [*identity.released(), *ledger.histories]:
        keys = FirstKeys(ledger, name)
        by_letters = {_letters(known.words): known for known in keys.questions.values()}
        for step, question in asked:
            if known := by_letters.get("".join(question["text"].split())):
                handed_in["name"], step["number"] = name, keys.asked(known)["number"]
                question |= {"key": known.key, "text": known.words}
                if question["answer"] in known.options:
                    question["options"] = list(known.options)
        if handed_in["name"] == name:
            return


def _from_page(page: _Page, time: str, lessons: Sequence[Lesson], ledger: Ledger) -> Record:
    """Build a record of format 1 from the page's text, for a handed-in file that carries none."""
    lesson_records: list[Record] = []
    question: Record | None = None
    for kind, text in page.parts:
        if kind == "h2":
            lesson_records.append({"name": tidy(text), "seed": None, "steps": []})
        elif kind == "h3" and lesson_records:
            steps, question = lesson_records[-1]["steps"], None
            steps.append({"title": tidy(text), "questions": [], "run": None})
        elif kind == "question" and lesson_records and lesson_records[-1]["steps"]:
            step = lesson_records[-1]["steps"][-1]
            key = name_for(step["title"], len(step["questions"]))
            question = {"key": key, "text": tidy(text), "options": [], "answer": "", "right": ""}
            step["questions"].append(question)
        elif kind == "blockquote" and question:
            question["answer"] = text
        elif kind == "note" and question and tidy(text).startswith("Expected: "):
            question["right"], question["answer"] = tidy(text)[10:], tidy(question["answer"])
            question["options"] = [question["right"], question["answer"]]
    for lesson in lesson_records:
        _match_to_lesson(lesson, lessons, ledger)
    name = page.texts("h1")[0]
    about = {"format": 1, "name": name, "worksheet": name_for(name, lesson_records), "time": time}
    return about | {"lessons": lesson_records}


def _submission(name: str, raw: bytes, lessons: Sequence[Lesson], ledger: Ledger) -> Submission:
    text = charset.opened(raw, "It", None, lambda _: None).read()
    try:
        page = _Page(text)
    except AssertionError:  # How Python's parser refuses a malformed declaration.
        page = _Page("")
    names = page.texts("h1")
    if page.record:
        submission = Submission(record.FORMAT.parse(unquote(page.record), "Its record"), [name])
        if names and names[0] not in (submission.name, NO_NAME):
            submission.notes.append(f"The page of {name} has been renamed to {names[0]}.")
        elif not set(submission.written) <= set(page.texts("blockquote")):
            submission.notes.append(_EDITED)
        return submission
    is_hand_in = any(title.endswith(": GDVM Lab") for title in page.texts("title"))
    if is_hand_in and not page.is_whole:
        raise InputError("It is cut short. Ask the student to send it again.")
    for dated in filter(None, map(_DATED.fullmatch, page.texts("note") if names else [])):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(dated[1]).astimezone().isoformat()
            rebuilt = record.FORMAT.validate(_from_page(page, time, lessons, ledger), "It")
            return Submission(rebuilt, [name], [_NO_RECORD])
    raise InputError(f"It is not a hand-in. {ASK}")


def read(source: Path, lessons: Sequence[Lesson]) -> tuple[list[Submission], Inbox]:
    """The hand-ins in a folder, an archive or one file, and the account of all other files.

    The teacher's `lessons` put the answers of older files into the same columns as the rest.
    """
    inbox, submissions, ledger = Inbox(), [], Ledger(paths.home(), saves=False)
    for lesson in lessons:
        ledger.keyed(lesson)
    for path, page in inbox.pages(source):
        try:
            submissions.append(_submission(str(path), page, lessons, ledger))
        except InputError as error:
            inbox.skip(path, str(error))
    return submissions, inbox
