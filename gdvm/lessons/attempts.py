"""A student's attempts at an experiment: which may be compared, and how one is logged."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from gdvm.lessons import arms, quantities
from gdvm.lessons.clouds import Clouds
from gdvm.lessons.entries import Result
from gdvm.lessons.lesson import Experiment, Lesson, Step
from gdvm.lessons.quantities import UNSET, Settings
from gdvm.spec import kl_weight


@dataclass(frozen=True)
class Attempt:
    """One finished attempt at an experiment."""

    settings: Settings
    values: dict[str, float]
    run: str = ""
    """The id of the run, or the name of the recording."""
    is_recording: bool = False
    clouds: Clouds | None = None

    def matches(self, other: "Attempt", apart_from: Collection[str] = ()) -> bool:
        """Whether the two were made with the same settings."""
        free = dict.fromkeys(apart_from)
        return UNSET | self.settings | free == UNSET | other.settings | free


def comparable(attempts: Sequence[Attempt], controls: Collection[str]) -> list[Attempt]:
    """The attempts that may share a table, a plot or a sentence with the last.

    A recording and a run of this machine differ by rounding, so they never do.
    """
    current = with_current_settings(attempts, controls)
    return [attempt for attempt in current if attempt.is_recording == attempts[-1].is_recording]


def with_current_settings(attempts: Sequence[Attempt], controls: Collection[str]) -> list[Attempt]:
    """The attempts that differ from the last only by what the student's controls change.

    The others were made before the lesson's settings or the Lab's defaults changed.
    """

    def is_current(attempt: Attempt, last: Attempt) -> bool:
        old, new = UNSET | attempt.settings, UNSET | last.settings
        carried_beta = kl_weight.carried(old["beta"], old["latent_dim"], new["latent_dim"])
        is_carried = math.isclose(carried_beta, new["beta"], rel_tol=1e-4)
        return attempt.matches(last, [*controls, "beta"] if is_carried else controls)

    return [attempt for attempt in attempts if is_current(attempt, attempts[-1])]


def result_titles(experiment: Experiment, shown: arms.Arms) -> dict[str, str]:
    """The titles of the values in the step's table and plot, or else of its usual values."""
    titles = quantities.TITLES | quantities.of_arms(experiment.possible_arms)
    default_names = {
        "try": ("accuracy", "micro_f1", "loss"),
        "clouds": quantities.OF_CLOUDS,
        "maps": quantities.OF_PROJECTIONS,
    }
    names = []
    for name in (*experiment.table, *experiment.plot) or default_names[experiment.kind]:
        names += [f"{arm}.{name}" for arm in shown] if name in quantities.OF_EACH_ARM else [name]
    return {name: titles[name] for name in names if name in titles}


def titled(titles: Mapping[str, str], values: Mapping[str, float]) -> dict[str, float]:
    """The values that have a title, by that title. The gain is in points."""
    return {
        title: values[name] * (100 if name == "gain" else 1)
        for name, title in titles.items()
        if name in values
    }


def result(lesson: Lesson, step: Step, attempt: Attempt, link: str = "") -> Result:
    """The attempt as the browser adds it to the student's log."""
    assert step.experiment
    titles = result_titles(step.experiment, arms.shown(step.experiment.arms, attempt.settings))
    values = {name: value for name, value in attempt.values.items() if math.isfinite(value)}
    return {
        "lesson": lesson.name,
        "step": step.key,
        "number": lesson.steps.index(step) + 1,
        "settings": dict(attempt.settings),
        "controls": list(step.experiment.controls),
        "values": values,
        "results": titled(titles, values),
        "run": attempt.run,
        "is_recording": attempt.is_recording,
        "clouds": attempt.clouds,
        "link": link,
    }
