"""A lesson is steps, and a step is blocks. docs/teaching.md describes the file behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeVar

from gdvm.lessons.arms import USUAL, Arms, shown
from gdvm.lessons.formula import Formula, NoFigureError, Sentence, Values
from gdvm.lessons.quantities import Settings
from gdvm.storage.files import name_for


@dataclass(frozen=True)
class Text:
    markdown: str


@dataclass(frozen=True)
class Question:
    """A prediction if it has `options`; else it is answered in the student's own words."""

    markdown: str
    options: tuple[str, ...] = ()
    usual: str = ""
    """The right option. Empty where it is withheld."""
    first_key: str = ""
    first_options: tuple[str, ...] = ()
    """The key and the options before any rewording, which `rewording.py` fills in."""

    @property
    def key(self) -> str:
        """An answer stays with its question, wherever in the file that is moved."""
        return self.first_key or name_for(self.markdown, self.options)

    def stored(self, answer: str) -> str:
        """An option is stored in its first wording."""
        return dict(zip(self.options, self.first_options, strict=False)).get(answer, answer)

    def answer(self, stored: Mapping[str, str]) -> str:
        """Its answer among those `stored`, in the present wording. A removed option is none."""
        answer = stored.get(self.key, "")
        if not self.options:
            return answer
        return {self.stored(option): option for option in self.options}.get(answer, "")


@dataclass(frozen=True)
class Experiment:
    kind: Literal["try", "clouds", "maps"]
    settings: Settings = field(default_factory=dict)
    controls: tuple[str, ...] = ()
    table: tuple[str, ...] = ()
    plot: tuple[str, ...] = ()
    """The figures along x and y, or none."""
    arms: Arms = field(default_factory=USUAL.copy)
    """Those that it lists. `settings` has them too, as the Lab's link spells them."""

    @property
    def possible_arms(self) -> Arms:
        """With those that a switch adds, if it is on or the student can turn it on."""
        return shown(self.arms, self.settings | dict.fromkeys(self.controls, True))


@dataclass(frozen=True)
class Result:
    """What to say of a student's run: the first case that holds. None always does."""

    cases: tuple[tuple[Formula | None, Sentence], ...]

    def explain(self, run: Values, runs: Sequence[Values]) -> str:
        """Nothing, if the run lacks a figure that it takes to decide or to say it."""
        try:
            for condition, sentence in self.cases:
                if condition is None or condition.value(run, runs):
                    return sentence.fill(run, runs)
        except NoFigureError:
            pass
        return ""


@dataclass(frozen=True)
class Claim:
    markdown: str
    runs: dict[str, Settings]
    """By the prefix of their figures: "few." for `few.cnn.loss`, or none."""
    arms: Arms
    """Those that its checks may name, in any of its runs."""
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
    """None for the diagram of the three data paths."""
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
    first_title: str = ""
    """The title before any rewording, which `rewording.py` fills in."""

    @property
    def key(self) -> str:
        return self.first_title or self.title

    def all(self, kind: type[_B]) -> list[_B]:
        return [block for block in self.blocks if isinstance(block, kind)]

    @property
    def experiment(self) -> Experiment | None:
        return next(iter(self.all(Experiment)), None)


@dataclass(frozen=True)
class Lesson:
    name: str
    """The file's, without `.md`."""
    title: str
    minutes: int
    steps: tuple[Step, ...]
    own_seed: bool = False
    """Whether each student's runs start from a seed of their own, unless a step names one."""
    withholds_answers: bool = False

    def for_students(self) -> "Lesson":
        """If answers are withheld: with no right options, and no claims, which tell them."""
        if not self.withholds_answers:
            return self

        def told(step: Step) -> tuple[Block, ...]:
            kept = (block for block in step.blocks if not isinstance(block, Claim))
            return tuple(replace(b, usual="") if isinstance(b, Question) else b for b in kept)

        return replace(self, steps=tuple(replace(step, blocks=told(step)) for step in self.steps))

    @property
    def predictions(self) -> list[tuple[int, Question]]:
        """Each with the number of its step."""
        steps = enumerate(self.steps, 1)
        return [
            (number, one) for number, step in steps for one in step.all(Question) if one.options
        ]

    @property
    def number(self) -> str:
        """What the file's name begins with, as in `4-beta`; it may have none."""
        first = self.name.partition("-")[0]
        return first if first.isdecimal() else ""

    @property
    def key(self) -> str:
        """Stands for the name, which may hold any character."""
        return name_for(self.name)[:6]

    @property
    def heading(self) -> str:
        return f"{self.number}. {self.title}" if self.number else self.title
