"""A class's work as a table with a row for each student, made from the records of that work."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from gdvm import spreadsheet
from gdvm.lessons import library
from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.quantities import TITLES, spell
from gdvm.lessons.record import LessonRecord, QuestionRecord, Record

NO_NAME = "No name given"
_SHORTEST_COPY = 30  # Letters. Shorter answers may agree by chance.


@dataclass
class Entry:
    """One handed-in record, or the merged records of one student."""

    record: Record
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return tidy(self.record["name"]) or NO_NAME

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.record["time"]).astimezone()

    @property
    def written(self) -> list[str]:
        """The answers in the student's own words."""
        questions = (
            question for lesson in self.record["lessons"] for question in _questions(lesson)
        )
        return [
            text
            for question in questions
            if not question["options"] and (text := tidy(question["answer"]))
        ]


def tidy(text: str) -> str:
    """The text in Unicode form NFC, with single spaces between its words."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _questions(lesson: LessonRecord) -> list[QuestionRecord]:
    return [question for step in lesson["steps"] for question in step["questions"]]


def _groups(entries: Iterable[Entry], key: Callable[[Entry], Hashable]) -> list[list[Entry]]:
    groups: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return list(groups.values())


def _merged(versions: Sequence[Entry]) -> Entry:
    """Merge one student's files. Each lesson comes from the latest file that has it."""
    versions = sorted(versions, key=lambda entry: entry.time)
    record = versions[-1].record.copy()
    lessons = {lesson["name"]: lesson for entry in versions for lesson in entry.record["lessons"]}
    record["lessons"] = list(lessons.values())
    notes = [*dict.fromkeys(note for entry in versions for note in entry.notes)]
    if any(entry.record != versions[0].record for entry in versions):
        notes.append(f"Handed in {len(versions)} times. The latest work on each lesson counts.")
    elif len(versions) > 1:
        notes.append(f"The same file is there {len(versions)} times. See who sent each.")
    return Entry(record, [name for entry in reversed(versions) for name in entry.files], notes)


def students(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each student, in the order of their names, with notes on duplicates."""

    def name(entry: Entry) -> str:
        return entry.name.casefold()

    def worksheet(entry: Entry) -> str:
        return entry.record["worksheet"]

    merged = [_merged(group) for group in _groups(entries, lambda e: (name(e), worksheet(e)))]
    merged.sort(key=lambda entry: (name(entry), entry.time))
    for group in _groups((entry for entry in merged if entry.name != NO_NAME), name):
        for entry in group if len(group) > 1 else []:
            entry.notes.append(
                f"{len(group)} rows have this name: namesakes, or one on two devices."
            )
    long_enough = (entry for entry in merged if len("".join(entry.written)) >= _SHORTEST_COPY)
    groups_by_note = {
        "The same worksheet as {}: a copy, a shared browser or a changed name.": _groups(
            merged, worksheet
        ),
        "The same written answers as {}.": _groups(long_enough, lambda e: frozenset(e.written)),
    }
    for note, groups in groups_by_note.items():
        for group in (group for group in groups if len(group) > 1):
            for entry in group:
                others = (other.name for other in group if other is not entry)
                entry.notes.append(note.format(", ".join(others)))
    return merged


class _AnswerKey:
    """The right options: from the teacher's lessons, else as a student was shown them."""

    def __init__(self, entries: Iterable[Entry], lessons: Iterable[Lesson]) -> None:
        self._teachers = {
            (lesson.name, tidy(question.markdown)): question.right
            for lesson in lessons
            for step in lesson.steps
            for question in step.all(Question)
        }
        self._shown = {
            (lesson["name"], tidy(question["text"])): question["right"]
            for entry in entries
            for lesson in entry.record["lessons"]
            for question in _questions(lesson)
            if question["right"]
        }

    def score(self, lesson: LessonRecord) -> int | str:
        """How many predictions were right, or "unknown" if a right option is not known."""
        score = 0
        for question in _questions(lesson):
            if question["options"] and question["answer"]:
                key = lesson["name"], tidy(question["text"])
                candidates = (self._teachers.get(key), question["right"], self._shown.get(key))
                right = next(
                    (option for option in candidates if option in question["options"]), None
                )
                if right is None:
                    return "unknown"
                score += question["answer"] == right
        return score


class _Cell(NamedTuple):
    column: tuple[str, ...]
    """A column is identified by its content, so it stays one column if a step is moved."""
    place: tuple[int, int]
    heading: str
    value: object


def _cells(lesson: LessonRecord, answer_key: _AnswerKey) -> Iterator[_Cell]:
    name, questions = lesson["name"], _questions(lesson)
    totals: dict[str, object] = {
        "questions answered": sum(bool(question["answer"].strip()) for question in questions),
        "predictions right": answer_key.score(lesson),
    }
    if lesson["seed"] is not None:
        totals["own seed"] = lesson["seed"]
    for title, value in totals.items():
        yield _Cell((name, title), (0, 0), f"{name}: {title}", value)
    for number, step in enumerate(lesson["steps"], 1):
        where = f"{name}, step {number}"
        for question in step["questions"]:
            text, answer = (
                tidy(question["text"]),
                re.sub(r"\r\n?", "\n", question["answer"]).strip(),
            )
            yield _Cell((name, "question", text), (number, 0), f"{where}: {text}", answer)
        if run := step["run"]:
            chosen = {
                TITLES.get(control, control): spell(control, v) if isinstance(v, bool) else v
                for control, v in run["settings"].items()
                if control in step["controls"]
            }
            for title, value in (chosen | run["results"]).items():
                yield _Cell(
                    (name, "run", step["title"], title), (number, 1), f"{where}: {title}", value
                )


def csv(entries: Sequence[Entry], lessons: Iterable[Lesson]) -> bytes:
    """`entries` come from `students`. The teacher's `lessons` only supply right options."""
    answer_key = _AnswerKey(entries, lessons)
    rows = [
        {
            cell.column: cell
            for lesson in entry.record["lessons"]
            for cell in _cells(lesson, answer_key)
        }
        for entry in entries
    ]
    cell_of = {column: cell for row in rows for column, cell in row.items()}
    columns = sorted(cell_of, key=lambda column: (library.order(column[0]), cell_of[column].place))
    table: list[list[object]] = [["student", "time", "files", "notes"]]
    table[0] += [cell_of[column].heading for column in columns]
    for entry, row in zip(entries, rows, strict=True):
        texts = ["\n".join(entry.files), " ".join(entry.notes)]
        values = [entry.name, *texts, *(row[c].value if c in row else "" for c in columns)]
        name, *rest = (spreadsheet.verbatim(v) if isinstance(v, str) else v for v in values)
        table.append([name, f"{entry.time:%Y-%m-%d %H:%M}", *rest])
    return spreadsheet.encoded(table, digits=5)
