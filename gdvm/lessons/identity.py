"""The lasting keys of steps and questions, and every wording that students were shown.

Each version of a lesson is compared with `answers/wordings.json`. Texts are equal or not, and are
never judged by likeness. A key only says where an answer is shown again: the answer itself holds
the words that it answered.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import TypedDict, TypeVar

from gdvm import paths
from gdvm.lessons import attempts
from gdvm.lessons.lesson import Lesson, Question, Step
from gdvm.storage import answer_migrations, files
from gdvm.storage.reader import Format, NewerFormatError


@dataclass(frozen=True)
class StepWording:
    key: str
    title: str
    number: int
    experiment: str
    """The kind of its experiment, if it has one."""
    questions: tuple[str, ...]
    controls: tuple[str, ...] = ()
    results: dict[str, str] = field(default_factory=dict)
    """The titles of the values that the gradebook lists."""
    is_present: bool = True


@dataclass(frozen=True)
class Wording:
    """One version of a question."""

    key: str
    step: str
    words: str
    options: tuple[str, ...]
    right: str = ""
    id: str = ""
    numeric: bool = False
    is_present: bool = True
    stored_options: dict[str, str] = field(default_factory=dict)
    """The options by the words under which worksheets before format 3 stored them."""

    @property
    def form(self) -> Hashable:
        """What the student can answer."""
        return self.options, self.numeric


@dataclass(frozen=True)
class History:
    """A lesson's steps in their latest wording, and its questions in every wording."""

    steps: tuple[StepWording, ...] = ()
    questions: tuple[Wording, ...] = ()
    own_seed: bool = False


class _Histories(TypedDict):
    lessons: dict[str, History]


_FORMAT = Format(_Histories, version=2, migrate=answer_migrations.wordings)
_W = TypeVar("_W", StepWording, Wording)

# A rule gives what two versions must have in common, or None where it does not apply.
_STEP_RULES: list[Callable[[StepWording], Hashable]] = [
    lambda step: step.title,
    lambda step: step.questions or None,
    lambda step: (step.number, step.experiment, step.questions) if step.is_present else None,
]
_QUESTION_RULES: list[Callable[[Wording], Hashable]] = [
    lambda question: question.id or None,
    lambda question: (question.step, question.words, question.form),
    lambda question: (question.words, question.form),
    lambda question: (question.words, bool(question.options), question.numeric),
    # A reworded question has its step and its form, and no id to tell it apart.
    lambda question: (
        (question.step, question.form) if question.is_present and not question.id else None
    ),
]


def _keyed_by_rules(
    present: Sequence[_W], known: Sequence[_W], rules: Iterable[Callable[[_W], Hashable]]
) -> list[_W]:
    """Give each part the key that a rule finds for it alone, or else a key of its own."""
    keys: dict[int, str] = {}
    last_version = [old for old in known if old.is_present]
    for rule, searched in product(rules, (last_version, known)):
        unkeyed: dict[int, Hashable] = {
            place: rule(new) for place, new in enumerate(present) if place not in keys
        }
        for place, feature in unkeyed.items():
            candidates = {old.key for old in searched if rule(old) == feature} - {*keys.values()}
            if feature and len(candidates) == [*unkeyed.values()].count(feature) == 1:
                keys[place] = candidates.pop()
    taken = {old.key for old in known}
    for place, new in enumerate(present):
        if place not in keys:
            keys[place] = new.key
            while keys[place] in taken:  # A part that once had this wording has it.
                keys[place] += "+"
            taken.add(keys[place])
    return [replace(new, key=keys[place]) for place, new in enumerate(present)]


def _step_wording(number: int, step: Step) -> StepWording:
    questions = tuple(question.markdown for question in step.all(Question))
    if not (experiment := step.experiment):
        return StepWording(step.title, step.title, number, "", questions)
    results = attempts.result_titles(experiment, experiment.possible_arms)
    return StepWording(
        step.title, step.title, number, experiment.kind, questions, experiment.controls, results
    )


def _with_keys(lesson: Lesson, history: History) -> tuple[Lesson, History]:
    """The lesson with its lasting keys, and its history with this version added."""
    numbered = [_step_wording(number, step) for number, step in enumerate(lesson.steps, 1)]
    steps = _keyed_by_rules(numbered, history.steps, _STEP_RULES)
    asked = [
        Wording(q.key, keyed.key, q.markdown, q.options, q.right, q.id, bool(q.number))
        for step, keyed in zip(lesson.steps, steps, strict=True)
        for q in step.all(Question)
    ]
    questions = _keyed_by_rules(asked, history.questions, _QUESTION_RULES)

    keys = (question.key for question in questions)
    keyed_steps = []
    for step, keyed in zip(lesson.steps, steps, strict=True):
        blocks = tuple(
            replace(block, lasting_key=next(keys)) if isinstance(block, Question) else block
            for block in step.blocks
        )
        keyed_steps.append(replace(step, blocks=blocks, lasting_key=keyed.key))

    all_steps = {old.key: replace(old, is_present=False) for old in history.steps}
    all_steps |= {new.key: new for new in steps}
    versions = {
        (q.key, q.words, q.options): replace(q, is_present=False) for q in history.questions
    }
    for new in questions:
        version = new.key, new.words, new.options
        versions[version] = replace(new, stored_options=versions.get(version, new).stored_options)
    extended = History(tuple(all_steps.values()), tuple(versions.values()), lesson.own_seed)
    return replace(lesson, steps=tuple(keyed_steps)), extended


@cache
def released() -> dict[str, History]:
    """The shipped lessons as they were while answers were stored without their words."""
    return _FORMAT.read(paths.ASSETS / "lessons" / "released-wordings.json")["lessons"]


class Ledger:
    """The stored wordings. Threads may share them, and they stay in memory if a write fails."""

    def __init__(self, root: Path, *, saves: bool = True) -> None:
        self._path, self._lock = root / "answers" / "wordings.json", threading.Lock()
        self._latest: dict[str, tuple[Lesson, Lesson]] = {}
        try:
            record, self._saves = _FORMAT.find(self._path), saves
        except (NewerFormatError, OSError):
            record, self._saves = None, False
        self.histories = record["lessons"] if record else {}

    def keyed(self, lesson: Lesson) -> Lesson:
        """The lesson with the keys of its earlier versions. Call it before students see it."""
        with self._lock:
            if self._latest.get(lesson.name, [None])[0] is not lesson:
                before = self.histories.get(lesson.name, History())
                keyed, history = _with_keys(lesson, before)
                self._latest[lesson.name] = lesson, keyed
                self.histories = self.histories | {lesson.name: history}
                if self._saves and history != before:
                    self._save()
            return self._latest[lesson.name][1]

    def _save(self) -> None:
        lessons = {name: asdict(history) for name, history in self.histories.items()}
        with suppress(OSError):  # Each student's worksheet reports a failing disk.
            files.write_record(self._path, {"format": _FORMAT.version, "lessons": lessons})
