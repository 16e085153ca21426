"""Runs and arrays in the form that the browser's scripts read."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.tasks import ZeroShot
from gdvm.data import catalogue, own
from gdvm.plots import theme, thumbnails
from gdvm.runs.arm import Arm, Run
from gdvm.runs.watched import FIGURE, Watched
from gdvm.spec.metrics import METRICS, SEPARATIONS
from gdvm.spec.recipe import CONVOLUTIONAL, phrases
from gdvm.spec.tasks import TASKS
from gdvm.training.recipe import Recipe
from gdvm.views import points

Json = dict[str, Any]


def floats(array: NDArray[Any]) -> str:
    return base64.b64encode(np.ascontiguousarray(array, "<f4").data).decode()


def labels(y: NDArray[Any]) -> list[int] | str:
    """Classes as they are; flags eight to a byte, since hundreds of them may be set."""
    if y.ndim == 1:
        return list(y.tolist())
    return base64.b64encode(np.packbits(y, axis=1, bitorder="little").tobytes()).decode()


def _samples(recipe: Recipe) -> Json:
    held = points.of(recipe)
    samples = {
        "name": recipe.data,
        "key": str(points.identity(recipe)),
        "task": held.task.name,
        "trainedOn": own.is_everything(recipe.data),
        "metric": held.task.metric,
        "classes": held.data.classes,
        "colours": theme.CLASS_COLOURS,
        "grey": theme.GUIDE,
        "labels": labels(held.shown.y),
        "sheetColumns": thumbnails.COLUMNS if thumbnails.can_show(held.shown.x) else 0,
    }
    if own.is_own(recipe.data):  # Its name is a hash, which means nothing on a slide.
        samples["title"] = catalogue.title(recipe.data)
    if isinstance(held.task, ZeroShot):
        colours = theme.unseen_colours([held.data.classes[k] for k in held.unseen])
        return samples | {"unseen": held.unseen.tolist(), "colours": colours}
    return samples


def _detail(arm: Arm, own: Json, task: str) -> str | None:
    """What stands beside the arm's name. None is its β, which the view follows as it is steered."""
    recipe = arm.recipe
    if isinstance(recipe, Watched):
        return recipe.layer
    if own and "(" not in arm.name:  # Its own settings were too many for a name.
        return ", ".join(phrases(own))
    if recipe.kind.has_beta:
        return "" if "beta" in own else None
    if recipe.kind.noise:
        return "β = 0"
    network = TASKS[task].plain_network if recipe.network in CONVOLUTIONAL else "dense"
    return f"({network})" if network else ""


def _arms(run: Run, task: str) -> list[Json]:
    return [
        {
            "id": arm.id,
            "name": arm.name,
            "colour": arm.colour,
            "detail": _detail(arm, own, task),
            "course": [(0, arm.recipe.beta), *arm.recipe.beta_events],
            "latentDim": arm.recipe.latent_dim,
        }
        for arm, own in zip(run.arms, run.comparison.own_settings, strict=True)
    ]


def _charts(task: str) -> list[Json]:
    """The loss, then the task's own score, then the rest."""
    scores = {score for other in TASKS.values() for score in other.scores}
    names = dict.fromkeys(["loss", TASKS[task].scores[0], *(n for n in METRICS if n not in scores)])
    charts = {n: {"metric": n} | chart._asdict() for n in names if (chart := METRICS[n].chart)}
    charts["silhouette"]["choices"] = [
        {"key": key, "label": label, "metric": metric.format(TASKS[task].scores[0]), "scale": scale}
        for key, (label, metric, scale, *_) in SEPARATIONS.items()
    ]
    return list(charts.values())


def _of_watched(run: Run, described: Json) -> Json:
    """What differs for a watched run. assets/web/live/growth.js keeps its length up to date."""
    noise, charts = any(arm.recipe.kind.noise for arm in run.arms), described["charts"]
    if not noise:
        charts = [chart for chart in charts if not METRICS[chart["metric"]].needs_sigma]
        charts = [c | {"aside": ""} if c["dashed"].startswith("sampled") else c for c in charts]
    return {
        "watched": {"noise": noise, "figurePrefix": FIGURE},
        "charts": charts,
        "epochs": round(run.steps[-1] / run.recipe.steps_per_epoch, 2),
        "device": "Your loop",
        "data": described["data"] | {"title": " and ".join(run.comparison.numbered)},
    }


def describe(run: Run) -> Json:
    """What holds for every frame of a run."""
    recipe, samples = run.recipe, _samples(run.recipe)
    described = {
        "id": run.id,
        "arms": _arms(run, samples["task"]),
        "charts": _charts(samples["task"]),
        "steps": run.steps,
        "stepsPerEpoch": recipe.steps_per_epoch,
        "epochs": recipe.epochs,
        "latentDim": recipe.latent_dim,
        "head": recipe.head,
        "device": run.arms[0].device.label,
        "data": samples,
    }
    return described | _of_watched(run, described) if run.is_watched else described
