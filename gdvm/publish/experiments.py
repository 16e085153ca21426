"""A lesson's experiments, worked out for every setting that the site has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from gdvm.lessons import clouds, figures, outcomes, quantities
from gdvm.lessons.attempts import Attempt
from gdvm.lessons.distortion import ProjectedSpace
from gdvm.lessons.grid import Choice
from gdvm.lessons.lesson import Experiment, Lesson, Step
from gdvm.lessons.quantities import LAB, PROJECTION, Settings
from gdvm.publish import controls
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.folder import SiteFolder
from gdvm.spec.setting import spell
from gdvm.storage.files import name_for
from gdvm.training.recipe import Recipe
from gdvm.views import wire
from gdvm.views.lab_link import VIEW_ONLY

_ARRANGEMENTS: dict[str, clouds.Clouds] = {
    "As they began": clouds.START,
    "Narrow": [[-0.35, 0.6, 0.1, 0.1], [0.3, -0.5, 0.1, 0.1]],
    "Far apart": [[-2.2, 0.0, 0.8, 1.0], [2.2, 0.0, 0.8, 1.0]],
    "A little of each": [[-0.95, 0.0, 0.55, 1.0], [0.95, 0.0, 0.55, 1.0]],
}
_IN_THE_APP_ONLY = {
    "poke": "“Test an input”",
    "strangers": "unfamiliar inputs",
    "luck": "“Is it luck?”",
}


class Outcome(NamedTuple):
    """What a step shows for one setting of its controls."""

    settings: Settings
    file: str
    attempt: Attempt | None
    """The run's values, or None if it diverged."""
    picture: str = ""
    """The file of its still picture, for a hand-in."""


class ProjectionRequest(NamedTuple):
    recipe: Recipe
    perplexity: float
    neighbours: int
    methods: tuple[str, ...]


def projection_requests(
    experiment: Experiment, start: Choice
) -> Iterator[tuple[Settings, ProjectionRequest]]:
    """A request for each setting of a `maps` step's controls, the opening setting first."""
    first = {name: experiment.settings.get(name, PROJECTION[name].default) for name in PROJECTION}
    stops = (
        dict.fromkeys([first[name], *(PROJECTION[name].choices or PROJECTION[name].stops)])
        for name in experiment.controls
    )
    methods = ("tsne", "umap") if "neighbours" in experiment.controls else ("tsne",)
    recipes = {recipe.variant: recipe for recipe in start.comparison.resolved()}
    for moved in product(*stops):
        chosen = first | dict(zip(experiment.controls, moved, strict=True))
        recipe, settings = recipes[chosen["mapped"]], {name: start.values[name] for name in LAB}
        request = ProjectionRequest(recipe, chosen["perplexity"], chosen["neighbours"], methods)
        yield settings | chosen, request


def of_projections(
    experiment: Experiment,
    start: Choice,
    projections: Mapping[ProjectionRequest, ProjectedSpace],
    folder: SiteFolder,
) -> Iterator[Outcome]:
    for settings, request in projection_requests(experiment, start):
        if space := projections.get(request):
            attempt = Attempt(settings, quantities.of_settings(settings) | space.values())
            file = folder.add_json("maps", {"html": space.html()})
            yield Outcome(settings, file, attempt, file)
        else:
            yield Outcome(settings, folder.add_json("maps", {"html": ""}), None)


def of_run(step: Step, choice: Choice, comparisons: ComparisonFiles, folder: SiteFolder) -> Outcome:
    published = comparisons.publish(choice.comparison)
    attempt = outcomes.of_run(step, choice.values, choice.comparison, published.history)
    if attempt is None:
        return Outcome(dict(choice.values), published.file, None)
    picture = folder.add_json("still", {"html": comparisons.still(choice.comparison)})
    return Outcome(attempt.settings, published.file, attempt, picture)


def _choice(lesson: Lesson, step: Step, outcome: Outcome, all_runs: Sequence[Attempt]) -> wire.Json:
    """A choice has its sentences twice: as the only run tried, and as one of all the step's runs.

    Sentences for each set of runs that a student may try would be too many.
    """
    assert step.experiment
    place = controls.place(step.experiment.controls, outcome.settings)
    if outcome.attempt is None:
        return {"place": place, "file": outcome.file}
    attempt = replace(outcome.attempt, run=name_for(outcome.settings), is_recording=True)
    return {
        "place": place,
        "file": outcome.file,
        "picture": outcome.picture,
        "run": outcomes.logged(lesson, step, attempt),
        "caption": outcomes.caption(attempt),
        "table": figures.table(step.experiment, [attempt]),
        "plot": figures.plot(step.experiment, [attempt], all_runs),
        "numbers": outcomes.numbers(step, attempt.values),
        "alone": outcomes.results(step, attempt.values, [attempt.values]),
        "amongAll": outcomes.results(step, attempt.values, [run.values for run in all_runs]),
    }


def in_the_app_only(experiment: Experiment) -> list[str]:
    """What the step's settings open that only the app has."""
    lacking = [title for name, title in _IN_THE_APP_ONLY.items() if experiment.settings.get(name)]
    return [*lacking, "the live UMAP"] if experiment.settings.get("view") == "umap" else lacking


def recordings(lesson: Lesson, step: Step, shown: Sequence[Outcome]) -> wire.Json:
    """What a `try` or `maps` step can show. The browser joins the tables of what has been tried."""
    assert step.experiment
    settings = step.experiment.settings
    attempts = [outcome.attempt for outcome in shown if outcome.attempt]
    return {
        "controls": controls.describe(
            {name: (LAB | PROJECTION)[name] for name in step.experiment.controls},
            [outcome.settings for outcome in shown],
            keep_weight=settings.get("keep_weight", True),
        ),
        "choices": [_choice(lesson, step, outcome, attempts) for outcome in shown],
        "view": {name: spell(settings[name]) for name in VIEW_ONLY if name in settings},
        "needsApp": bool(in_the_app_only(step.experiment)),
    }


def arrangements(step: Step) -> wire.Json:
    """What a `clouds` step can explain: only a few arrangements have their sentences worked out."""
    described = []
    for name, arrangement in _ARRANGEMENTS.items():
        values = clouds.measure(arrangement)
        results = outcomes.results(step, values, [values])
        described.append({"name": name, "clouds": arrangement, "results": results})
    return {"arrangements": described}
