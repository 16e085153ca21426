"""A class's vote on a prediction: who waits for the answer, and the anonymous count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.worksheet import Worksheet
from gdvm.views.wire import Json


class Topic(NamedTuple):
    """A question, by its lesson's name and its own key."""

    lesson: str
    question: str


@dataclass
class Votes:
    """The state of the votes. Predictions are in the worksheets, so a restart loses none."""

    open: Topic | None = None
    revealed: set[Topic] = field(default_factory=set)
    _waiting: set[str] = field(default_factory=set)

    def start(self, topic: Topic) -> None:
        self.revealed.discard(topic)
        self.open, self._waiting = topic, set()

    def end(self) -> None:
        self.open = None

    def reveal(self, topic: Topic, sheets: Iterable[Worksheet]) -> None:
        """Reveal the answer, which makes the predictions so far final."""
        for sheet in sheets:
            sheet.settle(*topic)
        self.revealed.add(topic)
        if self.open == topic:
            self.end()

    def join(self, topic: Topic, person: str) -> None:
        """Make a person who first answers during the vote wait for its end."""
        if self.open == topic:
            self._waiting.add(person)

    def leave(self, person: str) -> None:
        self._waiting.discard(person)

    def holds(self, topic: Topic, person: str) -> bool:
        return self.open == topic and person in self._waiting

    def tally(self, lesson: Lesson, question: Question | None, sheets: Sequence[Worksheet]) -> Json:
        """Count the votes and the steps reached. The right option is sent only once revealed."""
        reached = Counter(key for sheet in sheets for key in sheet.reached.get(lesson.name, []))
        steps = [{"title": step.title, "reached": reached[step.key]} for step in lesson.steps]
        tally: Json = {"students": len(sheets), "steps": steps, "counts": [], "right": None}
        if question:
            answers = Counter(question.answer(s.progress(lesson.name).answers) for s in sheets)
            tally["counts"] = [answers[option] for option in question.options]
            if Topic(lesson.name, question.key) in self.revealed:
                tally["right"] = question.options.index(question.right)
        return tally
