"""Which option was right for the words that a student answered, and a student's score."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gdvm.lessons import entries, identity
from gdvm.lessons.entries import Entry
from gdvm.lessons.identity import Ledger
from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.numeric import RightNumber, is_within
from gdvm.lessons.work import Work

_Rule = Callable[[Mapping[str, Any]], Hashable]

# These rules find the very wording that was answered, the most exact first.
_SAME_WORDING: list[_Rule] = [
    lambda asked: (asked["question"], asked["words"], *asked["options"]),
    lambda asked: (asked["step"], asked["words"], *asked["options"]),
    lambda asked: (asked["words"], *asked["options"]),
]
# These find the question in today's lesson, if it was edited and no ledger has that wording.
_SAME_QUESTION: list[_Rule] = [
    lambda asked: asked["question"],
    lambda asked: asked["words"],
    lambda asked: (asked["step"], *asked["options"]),
]


class Score(NamedTuple):
    right: int
    markable: int
    """The answers whose right option is known."""
    unknown: int


class AnswerKey:
    """The right options: from the teacher's lessons and ledgers, else as students were shown."""

    def __init__(self, root: Path, lessons: Iterable[Lesson], works: Iterable[Work]) -> None:
        ledgers = [Ledger(folder, saves=False) for folder in (root, root / "sites")]
        histories = [*(ledger.histories for ledger in ledgers), identity.released()]
        earlier = [
            {"lesson": name, "question": wording.key, **vars(wording)}
            for by_lesson in histories
            for name, history in by_lesson.items()
            for wording in history.questions
        ]
        present = [
            {**entries.asked(lesson, step, question), "right": question.right}
            for lesson in map(ledgers[0].keyed, lessons)
            for step in lesson.steps
            for question in step.all(Question)
        ]
        shown = []
        self._told: dict[str, str] = {}
        for work in works:
            rights = {entry["answer"]: entry["right"] for entry in work.all("shown")}
            self._told |= rights
            shown += [
                a | {"right": rights[a["id"]]} for a in work.all("answer") if a["id"] in rights
            ]
        searches = [(rule, known) for rule in _SAME_WORDING for known in (present, earlier)]
        # A number's right value is one student's own, and is not kept when its words are changed.
        self._of_numbers = [(rule, self._index(rule, known)) for rule, known in searches]
        searches += [(rule, shown) for rule in _SAME_WORDING]
        searches += [(rule, present) for rule in _SAME_QUESTION]
        self._indices = [(rule, self._index(rule, known)) for rule, known in searches]

    @staticmethod
    def _index(rule: _Rule, known: Iterable[Mapping[str, Any]]) -> dict[Hashable, set[str]]:
        index: dict[Hashable, set[str]] = defaultdict(set)
        for asked in known:
            if asked["right"]:
                index[asked["lesson"], rule(asked)].add(asked["right"])
        return index

    def right_number(self, answer: Entry) -> str:
        """The right value and tolerance for the student's run. Empty if they are not known."""
        # An edited file must not lead to a prediction's option.
        asked: Entry = {**answer, "options": []}
        for rule, index in self._of_numbers:
            if len(rights := index.get((asked["lesson"], rule(asked)), set())) == 1:
                return RightNumber.parse(min(rights)).for_run(answer.get("values", {}))
        return self._told.get(answer["id"], "")

    def is_right(self, answer: Entry) -> bool | None:
        """None if no source names the right number, or one of the options that the student saw."""
        if answer.get("numeric"):
            right = self.right_number(answer)
            return is_within(answer["answer"], right) if right else None
        for rule, index in self._indices:
            rights = index.get((answer["lesson"], rule(answer)), set())
            if len(rights) == 1 and rights <= set(answer["options"]):
                return answer["answer"] in rights
        return None

    def scores(self, work: Work, having: str = "options") -> dict[str, Score]:
        """Each lesson's score in the answers that have "options", or else are "numeric"."""
        marks = defaultdict(list)
        for topic in work.answers:
            if (answer := work.counted(topic)) and answer.get(having) and answer["answer"]:
                marks[topic.lesson].append(self.is_right(answer))
        return {
            lesson: Score(given.count(True), len(given) - given.count(None), given.count(None))
            for lesson, given in marks.items()
        }
