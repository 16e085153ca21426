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
"""With up to so many settings, a result is worked out for every set that a student may try."""
_ARRANGEMENTS: dict[str, clouds.Clouds] = {
    "As they began": clouds.START,
    "Narrow": [[-0.35, 0.6, 0.1, 0.1], [0.3, -0.5, 0.1, 0.1]],
    "Far apart": [[-2.2, 0.0, 0.8, 1.0], [2.2, 0.0, 0.8, 1.0]],
    "A little of each": [[-0.95, 0.0, 0.55, 1.0], [0.95, 0.0, 0.55, 1.0]],
}
_IN_THE_APP_ONLY = ("poke", "strangers", "luck")


class Outcome(NamedTuple):
    """What one place of a step's controls shows."""

    settings: Settings
    file: str
    attempt: Attempt | None
    """None if the run diverged."""


class MapRequest(NamedTuple):
    recipe: Recipe
    perplexity: float
    neighbours: int
    methods: tuple[str, ...]


def map_requests(experiment: Experiment, start: Choice) -> Iterator[tuple[Settings, MapRequest]]:
    """One for each place of a `maps` step's controls, beginning where those do."""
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
        request = MapRequest(recipe, chosen["perplexity"], chosen["neighbours"], methods)
        yield settings | chosen, request


def of_maps(
    experiment: Experiment,
    start: Choice,
    drawn: Mapping[MapRequest, ProjectedSpace],
    folder: SiteFolder,
) -> Iterator[Outcome]:
    for settings, request in map_requests(experiment, start):
        if maps := drawn.get(request):
            attempt = Attempt(settings, quantities.of_settings(settings) | maps.values())
            yield Outcome(settings, folder.add_json("maps", {"html": maps.html()}), attempt)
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
    said = (f"{quantities.TITLES[n]} {quantities.spell(n, v)}" for n, v in attempt.settings.items())
    return choice | {
        "settings": ", ".join(said),
        "record": record.run(experiment, attempt),
        "table": figures.table(experiment, [attempt]),
        "plot": figures.plot(experiment, [attempt], all_runs),
    }


def block(experiment: Experiment, outcomes: Sequence[Outcome]) -> wire.Json:
    """For a `try` or a `maps`. The browser joins the tables and plots of what has been tried."""
    attempts = [outcome.attempt for outcome in outcomes if outcome.attempt]
    declared = {name: (LAB | PROJECTION)[name] for name in experiment.controls}
    view = {name: experiment.settings.get(name, "") for name in ("view", "classes", "measure")}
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
    """Clouds can be put anywhere, so only a few arrangements have their sentences."""
    titles = {name: quantities.OF_CLOUDS[f"clouds.{name}"] for name in ("error", "kl")}
    return {"kind": "clouds", "arrangements": list(_ARRANGEMENTS.items()), "titles": titles}


def clouds_values() -> list[Values | None]:
    return [clouds.measure(each) for each in _ARRANGEMENTS.values()]


def result_block(result: Result, runs: Sequence[Values | None]) -> wire.Json:
    """`said[k]` has the places in `texts` of what is said while choice k is on screen.

    That is one place, or one for each set of tried choices, with bit j standing for choice j.
    Where the choices are too many for that, a figure over runs covers them all, and `overAll[k]`
    tells the student so.
    """
    texts: dict[str, int] = {}
    said, over_all, finished = [], [], [run for run in runs if run]
    for k, run in enumerate(runs):
        if not run:
            each = [""]
        elif len(runs) <= _MOST_FOR_SUBSETS:
            sets = (tried | 1 << k for tried in range(2 ** len(runs)))
            chosen = ([r for j, r in enumerate(runs) if r and tried >> j & 1] for tried in sets)
            each = [result.explain(run, tried) for tried in chosen]
        else:
            each = [result.explain(run, finished)]
        is_many = len(runs) > _MOST_FOR_SUBSETS
        over_all.append(bool(run and is_many and each[0] and each[0] != result.explain(run, [run])))
        places = [texts.setdefault(text, len(texts)) for text in each]
        said.append(places if len(set(places)) > 1 else places[:1])
    html = [markup.html(text) for text in texts]
    return {"kind": "result", "texts": html, "said": said, "overAll": over_all}
