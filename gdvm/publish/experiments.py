"""A lesson's experiments, worked out for every setting that the site has."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from gdvm.lessons import arms, clouds, figures, markup, quantities, record
from gdvm.lessons.distortion import ProjectedSpace
from gdvm.lessons.grid import Choice
from gdvm.lessons.lesson import Experiment, Result
from gdvm.lessons.quantities import LAB, PROJECTION, Settings
from gdvm.lessons.worksheet import Attempt
from gdvm.publish import controls
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.folder import SiteFolder
from gdvm.spec.link import Values
from gdvm.storage.files import name_for
from gdvm.training.recipe import Recipe
from gdvm.views import wire

_MOST_FOR_SUBSETS = 7
"""With up to this many choices, a result is worked out for every subset that a student may try."""
_ARRANGEMENTS: dict[str, clouds.Clouds] = {
    "As they began": clouds.START,
    "Narrow": [[-0.35, 0.6, 0.1, 0.1], [0.3, -0.5, 0.1, 0.1]],
    "Far apart": [[-2.2, 0.0, 0.8, 1.0], [2.2, 0.0, 0.8, 1.0]],
    "A little of each": [[-0.95, 0.0, 0.55, 1.0], [0.95, 0.0, 0.55, 1.0]],
}
_IN_THE_APP_ONLY = ("poke", "strangers", "luck")


class Outcome(NamedTuple):
    """What a step shows for one setting of its controls."""

    settings: Settings
    file: str
    attempt: Attempt | None
    """The run's values, or None if it diverged."""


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
            yield Outcome(settings, folder.add_json("maps", {"html": space.html()}), attempt)
        else:
            yield Outcome(settings, folder.add_json("maps", {"html": ""}), None)


def of_run(experiment: Experiment, choice: Choice, comparisons: ComparisonFiles) -> Outcome:
    file, history = comparisons.publish(choice.comparison)
    listed = {"arms"} & experiment.settings.keys()
    settings = {name: choice.values[name] for name in (*LAB, *listed)}
    if history.metrics.keys() != history.tests.keys():
        return Outcome(settings, file, None)
    places = arms.places(arms.shown(experiment.arms, settings), choice.comparison)
    values = quantities.of_settings(settings) | quantities.of_history(history, places)
    return Outcome(settings, file, Attempt(settings, values))


def _choice(experiment: Experiment, outcome: Outcome, all_runs: Sequence[Attempt]) -> wire.Json:
    choice: wire.Json = {
        "key": name_for(outcome.settings),
        "place": controls.place(experiment.controls, outcome.settings),
        "file": outcome.file,
    }
    if not (attempt := outcome.attempt):
        return choice
    phrases = [
        f"{quantities.TITLES[name]} {quantities.spell(name, value)}"
        for name, value in attempt.settings.items()
    ]
    return choice | {
        "settings": ", ".join(phrases),
        "record": record.run(experiment, attempt),
        "table": figures.table(experiment, [attempt]),
        "plot": figures.plot(experiment, [attempt], all_runs),
    }


def block(experiment: Experiment, outcomes: Sequence[Outcome]) -> wire.Json:
    """The block of a `try` or `maps` step. The browser joins the tables of what has been tried."""
    attempts = [outcome.attempt for outcome in outcomes if outcome.attempt]
    declared = {name: (LAB | PROJECTION)[name] for name in experiment.controls}
    view = {
        name: experiment.settings.get(name, "") for name in ("view", "classes", "measure", "curves")
    }
    return {
        "kind": experiment.kind,
        "controls": controls.describe(
            declared,
            [outcome.settings for outcome in outcomes],
            keep_weight=experiment.settings.get("keep_weight", True),
        ),
        "choices": [_choice(experiment, outcome, attempts) for outcome in outcomes],
        "view": view,
        "needsApp": view["view"] == "umap" or any(map(experiment.settings.get, _IN_THE_APP_ONLY)),
    }


def clouds_block() -> wire.Json:
    """The block of a `clouds` step. Only a few arrangements have their sentences worked out."""
    titles = {name: quantities.OF_CLOUDS[f"clouds.{name}"] for name in ("error", "kl")}
    return {"kind": "clouds", "arrangements": list(_ARRANGEMENTS.items()), "titles": titles}


def clouds_values() -> list[Values | None]:
    return [clouds.measure(arrangement) for arrangement in _ARRANGEMENTS.values()]


def _explanations(result: Result, runs: Sequence[Values | None], k: int) -> list[str]:
    """The texts for choice k: one for each subset of tried choices, or else one for all."""
    if not (run := runs[k]):
        return [""]
    if len(runs) > _MOST_FOR_SUBSETS:
        return [result.explain(run, [other for other in runs if other])]
    texts = []
    for subset in range(2 ** len(runs)):
        tried = [other for j, other in enumerate(runs) if other and (j == k or subset >> j & 1)]
        texts.append(result.explain(run, tried))
    return texts


def result_block(result: Result, runs: Sequence[Values | None]) -> wire.Json:
    """The block of a `result`. `textIndices[k]` says which of `texts` to show with choice k.

    It has one index, or one for each subset of tried choices, in which bit j stands for choice j.
    If there are too many choices for that, a mean or a count over runs covers them all, and
    `coversAll[k]` has the page say so.
    """
    index_of: dict[str, int] = {}
    text_indices, covers_all = [], []
    for k, run in enumerate(runs):
        texts = _explanations(result, runs, k)
        is_for_all = bool(run and texts[0] and len(runs) > _MOST_FOR_SUBSETS)
        covers_all.append(bool(run and is_for_all and texts[0] != result.explain(run, [run])))
        indices = [index_of.setdefault(text, len(index_of)) for text in texts]
        text_indices.append(indices if len(set(indices)) > 1 else indices[:1])
    html = [markup.html(text) for text in index_of]
    return {"kind": "result", "texts": html, "textIndices": text_indices, "coversAll": covers_all}
