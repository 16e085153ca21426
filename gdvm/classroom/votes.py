"""A class's votes on predictions, kept in `classroom/votes.json`, and their anonymous count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from gdvm.errors import InputError
from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.work import Topic
from gdvm.lessons.worksheet import Worksheet
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.views.wire import Json


class OpenVote(NamedTuple):
    lesson: str
    number: int
    """The step's number."""
    question: str


class _VotesRecord(TypedDict):
    cohort: str
    open: OpenVote | None
    revealed: list[Topic]


_FORMAT = Format(_VotesRecord)


class Votes:
    """Which vote is open and which are revealed. The votes themselves are in the worksheets."""

    def __init__(self, root: Path, cohort: str) -> None:
        self._root, self._cohort = root, cohort
        self._path = root / "classroom" / "votes.json"
        self.open: OpenVote | None = None
        self.revealed: set[Topic] = set()
        if (stored := _FORMAT.find(self._path)) and stored["cohort"] == cohort:
            self.open, self.revealed = stored["open"], set(stored["revealed"])

    def is_open(self, topic: Topic) -> bool:
        return self.open is not None and topic == (self.open.lesson, self.open.question)

    def start(self, lesson: Lesson, question: Question) -> None:
        number = next(number for number, asked in lesson.predictions if asked == question)
        self.open = OpenVote(lesson.name, number, question.key)
        self.hide(Topic(lesson.name, question.key))

    def end(self) -> None:
        self.open = None
        self._save()

    def hide(self, topic: Topic) -> None:
        """Take the answer off the teacher's bars. The votes that it made final stay so."""
        self.revealed.discard(topic)
        self._save()

    def reveal(self, lesson: Lesson, question: Question, sheets: Iterable[Worksheet]) -> None:
        """Reveal the answer, which makes the votes so far final."""
        topic = Topic(lesson.name, question.key)
        right = "" if lesson.withholds_answers else question.right
        for sheet in sheets:
            if (vote := sheet.work.counted(topic)) and vote["answer"] in question.options:
                sheet.add("shown", lesson=lesson.name, answer=vote["id"], right=right, vote=True)
        self.revealed.add(topic)
        if self.is_open(topic):
            self.open = None
        self._save()

    def _save(self) -> None:
        record = {"cohort": self._cohort, "open": self.open, "revealed": sorted(self.revealed)}
        with files.writing_to(self._root, InputError):
            files.write_record(self._path, record)

    def tally(self, lesson: Lesson, question: Question | None, sheets: Sequence[Worksheet]) -> Json:
        """Count the votes and the steps reached. The right option is sent only once revealed."""
        reached = Counter(key for s in sheets for key in s.work.steps("reached", lesson.name))
        steps = [{"title": step.title, "reached": reached[step.key]} for step in lesson.steps]
        tally: Json = {"students": len(sheets), "steps": steps, "counts": [], "right": None}
        if question:
            topic = Topic(lesson.name, question.key)
            votes = filter(None, (sheet.work.counted(topic) for sheet in sheets))
            answers = Counter(vote["answer"] for vote in votes)
            tally["counts"] = [answers[option] for option in question.options]
            tally |= {"open": self.is_open(topic), "revealed": topic in self.revealed}
            if topic in self.revealed:
                tally["right"] = question.options.index(question.right)
        return tally
