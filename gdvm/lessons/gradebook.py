"""A class's work as a table with a row for each student, for the app and for `gdvm grade`.

Every cell comes from the students' logs. The lesson files only tell which options are right.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from gdvm import spreadsheet
from gdvm.lessons.entries import Entry
from gdvm.lessons.library import Library, order
from gdvm.lessons.marks import AnswerKey, Score
from gdvm.lessons.quantities import TITLES, spell
from gdvm.lessons.students import Submission, students, tidy
from gdvm.lessons.work import Work

_TOTALS, _ANSWERS, _RUNS = range(3)


class _Cell(NamedTuple):
    column: tuple[str, ...]
    """It begins with the lesson's name, and stays the same if a step is moved."""
    place: tuple[int, int]
    heading: str
    value: object


def _total(lesson: str, title: str, value: object) -> _Cell:
    return _Cell((lesson, title), (0, _TOTALS), f"{lesson}: {title}", value)


def _where(entry: Entry) -> str:
    return f"{entry['lesson']}, step {entry['number']}" if entry["number"] else entry["lesson"]


def _lessons(work: Work) -> list[str]:
    return [*dict.fromkeys(entry["lesson"] for entry in (*work.all("answer"), *work.all("run")))]


def _totals(work: Work, key: AnswerKey) -> Iterator[_Cell]:
    scores, numbers = key.scores(work), key.scores(work, "numeric")
    counted = filter(None, map(work.counted, work.answers))
    answered = Counter(answer["lesson"] for answer in counted if answer["answer"].strip())
    seeds = {a["lesson"]: a["seed"] for a in work.all("answer") if a["seed"] is not None}
    for lesson in _lessons(work):
        score = scores.get(lesson, Score(0, 0, 0))
        yield _total(lesson, "questions answered", answered[lesson])
        yield _total(lesson, "predictions right", "unknown" if score.unknown else score.right)
        if of_numbers := numbers.get(lesson):
            right = "unknown" if of_numbers.unknown else of_numbers.right
            yield _total(lesson, "numbers right", right)
        if lesson in seeds:
            yield _total(lesson, "own seed", seeds[lesson])


def _text(answer: Entry) -> str:
    text = re.sub(r"\r\n?", "\n", answer["answer"]).strip()
    if first := answer.get("first_wording"):
        return f"“{first}” or “{text}” (which wording the student saw was not stored)"
    return text


def _as_number(text: str) -> object:
    """A number that a spreadsheet can compute with, in all its digits."""
    return Decimal(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d{1,3})?", text) else text


def _mark(answer: Entry, key: AnswerKey) -> str:
    if not (right := key.right_number(answer)):
        return "unknown"
    return f"{'right' if key.is_right(answer) else 'wrong'}: {right}"


def _answer_cell(answer: Entry, value: object, aspect: str = "") -> _Cell:
    """A cell in the column of the words that were answered, or in the one for an `aspect` of it."""
    words = tidy(answer["words"])
    column = answer["lesson"], answer["question"], words, aspect
    heading = f"{_where(answer)}: {words or 'a question that is no longer known'}"
    place = answer["number"], _ANSWERS
    return _Cell(column, place, f"{heading} ({aspect})" if aspect else heading, value)


def _answers(work: Work, key: AnswerKey) -> Iterator[_Cell]:
    """A cell for each wording of each question, with what every tab left standing."""
    for topic, given in work.answers.items():
        for words, answer in {answer["words"]: answer for answer in given}.items():
            standing = work.standing(topic, words)
            texts = dict.fromkeys(filter(None, map(_text, standing)))
            text = "\n\nIn another tab: ".join(texts)
            if standing and standing[0].get("numeric"):
                yield _answer_cell(answer, _as_number(text))
                yield _answer_cell(answer, _mark(standing[0], key), "mark")
            else:
                yield _answer_cell(answer, text)


def _erased_answers(work: Work) -> Iterator[_Cell]:
    """What stood under each wording whenever the student erased the lesson."""
    replaced = {(name, answer["words"]) for answer in work.erased for name in answer["after"]}
    by_wording: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for answer in work.erased:
        if (answer["id"], answer["words"]) not in replaced and _text(answer):
            by_wording[answer["lesson"], answer["question"], answer["words"]].append(answer)
    for answers in by_wording.values():
        yield _answer_cell(answers[-1], "\n\nThen: ".join(map(_text, answers)), "erased")


def _runs(work: Work) -> Iterator[_Cell]:
    for run in work.last_runs():
        chosen = {
            TITLES.get(name, name): spell(name, value) if isinstance(value, bool) else value
            for name, value in run["settings"].items()
            if name in run["controls"]
        }
        for title, value in (chosen | run["results"]).items():
            column = run["lesson"], "run", run["step"], title
            yield _Cell(column, (run["number"], _RUNS), f"{_where(run)}: {title}", value)


def _exercises(work: Work) -> Iterator[_Cell]:
    passed: Counter[str] = Counter()
    for (notebook, name), entry in work.exercises().items():
        passed[notebook] += entry["passed"]
        verdict = "passed" if entry["passed"] else "not passed"
        parts = {name: f"{verdict}: {entry['message']}".removesuffix(": ")}
        for title, text in (parts | {f"{name}, source": entry["source"]}).items():
            yield _Cell((notebook, "exercise", title), (1, _ANSWERS), f"{notebook}: {title}", text)
    for notebook, count in passed.items():
        yield _total(notebook, "exercises passed", count)


def _notes(work: Work, library: Library) -> Iterator[str]:
    for lesson in dict.fromkeys(entry["lesson"] for entry in work.all("erased")):
        yield f"Erased {lesson} and began again."
    for lesson in _lessons(work):
        if lesson in library.faults:
            yield f"The file of {lesson} has a mistake, so its earlier versions give the marks."


def _numbered(headings: Iterable[str]) -> Iterator[str]:
    """Tell equal headings apart, as those of two questions with one wording are."""
    seen: Counter[str] = Counter()
    for heading in headings:
        seen[heading] += 1
        yield f"{heading} ({seen[heading]})" if seen[heading] > 1 else heading


class Gradebook:
    def __init__(self, submissions: Iterable[Submission], library: Library, root: Path) -> None:
        """`root` is the teacher's store, whose ledgers mark the answers to earlier wordings."""
        self.students = students(submissions)
        works = [student.work for student in self.students]
        self.key = AnswerKey(root, library.lessons.values(), works)
        for student in self.students:
            student.notes += _notes(student.work, library)

    def _row(self, work: Work) -> dict[tuple[str, ...], _Cell]:
        cells = (
            *_totals(work, self.key),
            *_answers(work, self.key),
            *_erased_answers(work),
            *_runs(work),
            *_exercises(work),
        )
        return {cell.column: cell for cell in cells}

    def csv(self) -> bytes:
        rows = [self._row(student.work) for student in self.students]
        cell_of = {column: cell for row in rows for column, cell in row.items()}
        columns = sorted(cell_of, key=lambda column: (order(column[0]), cell_of[column].place))
        headings = _numbered(cell_of[column].heading for column in columns)
        table: list[list[object]] = [["student", "time", "files", "notes", *headings]]
        for student, row in zip(self.students, rows, strict=True):
            texts = ["\n".join(student.files), " ".join(student.notes)]
            values = [student.name, *texts, *(row[c].value if c in row else "" for c in columns)]
            name, *rest = (spreadsheet.verbatim(v) if isinstance(v, str) else v for v in values)
            table.append([name, f"{student.time:%Y-%m-%d %H:%M}", *rest])
        return spreadsheet.encoded(table, digits=5)
