"""The Lab's guided tour, read from assets/tour.md, which is written like a lesson.

Each step is a stop. Its claim gives the sentence, the settings and the arms, so the run that is
shown is one that was checked. Its link adds the seed and the view. The stop on CIFAR-10 takes
hours to train, so its claim is checked against a study's results.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from gdvm import paths
from gdvm.data import catalogue
from gdvm.lessons import reader
from gdvm.lessons.lesson import Claim, Lesson, LinkButton, Step
from gdvm.spec.arm_spec import spell_arms
from gdvm.spec.arms import METHOD, OPTIONAL_KINDS
from gdvm.spec.link import Values
from gdvm.spec.recipe import IN_LAB
from gdvm.spec.setting import spell

FILE = paths.ASSETS / "tour.md"
_DECIDE_THE_RUN = (*IN_LAB, *OPTIONAL_KINDS, "recipe", "arms", "course")


class Stop(NamedTuple):
    title: str
    claim: Claim
    link: Mapping[str, str]
    """The parameters of the Lab's link to its run."""

    @property
    def data(self) -> str:
        return self.link.get("data", IN_LAB["data"].default)

    @property
    def words(self) -> dict[str, str]:
        """What assets/web/live/intro.js shows of it."""
        return {"title": self.title, "sentence": " ".join(self.claim.markdown.split())}


@cache
def _whole_file() -> Lesson:
    return reader.read(FILE)


def lesson() -> Lesson:
    """The steps that any machine can train, since their data is bundled."""
    steps = (step for step in _whole_file().steps if _stop(step) in bundled_stops())
    return replace(_whole_file(), steps=tuple(steps))


def shown_quantities(claim: Claim) -> list[str]:
    """The quantities that the checks name in the claim's own run, which is the one on screen."""
    names = {name for check in claim.checks for name in check.names}
    return sorted(name for name in names if name.partition(".")[0] in claim.arms)


def _stop(step: Step) -> Stop:
    (claim,), (link,) = step.all(Claim), step.all(LinkButton)
    named = {name.partition(".")[0] for name in shown_quantities(claim)}
    in_order = sorted(claim.arms, key=lambda name: name == METHOD)  # β acts on the last panel.
    arms = spell_arms(claim.arms[name] for name in in_order if name in named)
    settings = {name: spell(value) for name, value in claim.runs[""].items()}
    return Stop(step.title, claim, {**settings, "arms": arms, **link.query})


@cache
def stops() -> list[Stop]:
    return [_stop(step) for step in _whole_file().steps]


def bundled_stops() -> list[Stop]:
    return [stop for stop in stops() if catalogue.is_bundled(stop.data)]


def is_same_run(state: Values, other: Values) -> bool:
    """Whether two states of the Lab ask for the same training, however they view it."""
    return all(state[name] == other[name] for name in _DECIDE_THE_RUN)
