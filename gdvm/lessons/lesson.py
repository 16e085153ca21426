"""A lesson as data: its steps and their blocks. docs/lessons.md describes the file format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeVar

from gdvm.lessons.arms import USUAL, Arms, shown
from gdvm.lessons.formula import Formula, NoValueError, Sentence, Values
from gdvm.lessons.quantities import Settings
from gdvm.storage.files import name_for


@dataclass(frozen=True)
class Text:
    markdown: str


@dataclass(frozen=True)
class NumberForm:
    """What may be known of a numeric question's answer, even while that is withheld."""

    names: frozenset[str]
    """The quantities of the student's run that it depends on."""
    unit: str
    tolerance: str
    """A sentence on how near the student must come."""


@dataclass(frozen=True)
class Question:
    """A prediction has `options`, and a numeric question a `number`. Others ask for words."""

    markdown: str
    options: tuple[str, ...] = ()
    right: str = ""
    """The right option, or the text of a `numeric.RightNumber`. Empty where it is withheld."""
    number: NumberForm | None = field(default=None, kw_only=True)
    id: str = field(default="", kw_only=True)
    """The identity that the teacher wrote down, if any."""
    lasting_key: str = field(default="", kw_only=True)
    """The key of its earlier versions, which `identity.py` fills in."""

    @property
    def key(self) -> str:
        """The key of its answers. It does not change when the question is moved or reworded."""
        return self.lasting_key or self.id or name_for(self.markdown, self.options)


@dataclass(frozen=True)
class Experiment:
    kind: Literal["try", "clouds", "maps"]
    settings: Settings = field(default_factory=dict)
    controls: tuple[str, ...] = ()
    table: tuple[str, ...] = ()
    plot: tuple[str, ...] = ()
    """The quantities along x and y, or none."""
    arms: Arms = field(default_factory=USUAL.copy)
    """The listed arms. `settings` has them too, as the Lab's link spells them."""

    @property
    def possible_arms(self) -> Arms:
        """The listed arms, and those of each switch that is on or that the student controls."""
        return shown(self.arms, self.settings | dict.fromkeys(self.controls, True))


@dataclass(frozen=True)
class Result:
    """The explanation of a student's run: the first case whose condition holds or is None."""

    cases: tuple[tuple[Formula | None, Sentence], ...]

    def explain(self, run: Values, runs: Sequence[Values]) -> str:
        """The explanation. It is empty if the run lacks a value that it needs."""
        try:
            for condition, sentence in self.cases:
                if condition is None or condition.value(run, runs):
                    return sentence.fill(run, runs)
        except NoValueError:
            pass
        return ""


@dataclass(frozen=True)
class Claim:
    markdown: str
    runs: dict[str, Settings]
    """Each run's settings, by the prefix of its quantities: "few." for `few.cnn.loss`."""
    arms: Arms
    """The arms that the checks may name, in any of the runs."""
    checks: tuple[Formula, ...]
    line: int


@dataclass(frozen=True)
class Code:
    name: str
    source: str
    fault: str = ""
    """For the author, if the name is unknown: the line and the fix. `source` is then a notice."""


@dataclass(frozen=True)
class Figure:
    picture: Path | None
    """The picture is None for the diagram of the three data paths."""
    caption: str


@dataclass(frozen=True)
class LinkButton:
    page: str
    query: dict[str, str]
    label: str


Block = Text | Question | Experiment | Result | Claim | Code | Figure | LinkButton
_B = TypeVar("_B", bound=Block)


@dataclass(frozen=True)
class Step:
    title: str
    blocks: tuple[Block, ...]
    lasting_key: str = ""
    """The key of its earlier versions, which `identity.py` fills in."""

    @property
    def key(self) -> str:
        return self.lasting_key or self.title

    def all(self, kind: type[_B]) -> list[_B]:
        return [block for block in self.blocks if isinstance(block, kind)]

    @property
    def experiment(self) -> Experiment | None:
        return next(iter(self.all(Experiment)), None)


@dataclass(frozen=True)
class Lesson:
    name: str
    """The file's name, without `.md`."""
    title: str
    minutes: int
    steps: tuple[Step, ...]
    own_seed: bool = False
    """Whether each student's runs start from a seed of their own, unless a step names one."""
    withholds_answers: bool = False
    is_optional: bool = False
    """Whether it stands beside the course: it is listed last, and without its number."""
    warning: str = field(default="", kw_only=True)
    """For the author, if the file's encoding had to be guessed."""

    def for_students(self) -> "Lesson":
        """The lesson as students see it. Withholding answers also hides the claims."""
        if not self.withholds_answers:
            return self

        def without_answers(step: Step) -> tuple[Block, ...]:
            blocks = (block for block in step.blocks if not isinstance(block, Claim))
            return tuple(
                replace(block, right="") if isinstance(block, Question) else block
                for block in blocks
            )

        return replace(
            self, steps=tuple(replace(step, blocks=without_answers(step)) for step in self.steps)
        )

    @property
    def predictions(self) -> list[tuple[int, Question]]:
        """Each prediction, with the number of its step."""
        steps = enumerate(self.steps, 1)
        return [
            (number, question)
            for number, step in steps
            for question in step.all(Question)
            if question.options
        ]

    @property
    def number(self) -> str:
        """The number that the file's name begins with, as in `4-beta`, or an empty string."""
        first = self.name.partition("-")[0]
        return first if first.isdecimal() else ""

    @property
    def key(self) -> str:
        """A short hash of the name, for use where not every character is allowed."""
        return name_for(self.name)[:6]

    @property
    def heading(self) -> str:
        if self.is_optional:
            return f"Optional: {self.title}"
        return f"{self.number}. {self.title}" if self.number else self.title
