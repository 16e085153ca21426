"""Runs and arrays in the form that the browser's scripts read."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis import input_plane
from gdvm.analysis.retrieval import Retrieval
from gdvm.analysis.tasks import ZeroShot
from gdvm.data import catalogue, own
from gdvm.data.own.caveat import leak_caveat
from gdvm.plots import theme, thumbnails
from gdvm.runs.arm import Arm, Run
from gdvm.runs.watched import LOOP_VALUE, Watched
from gdvm.spec.arms import BASELINE
from gdvm.spec.metrics import METRICS, SEPARATIONS
from gdvm.spec.recipe import CONVOLUTIONAL, phrases
from gdvm.spec.tasks import TASKS
from gdvm.views import class_planes, information_plane, points

Json = dict[str, Any]


def floats(array: NDArray[Any]) -> str:
    return base64.b64encode(np.ascontiguousarray(array, "<f4").data).decode()


def labels(y: NDArray[Any]) -> list[int] | str:
    """Classes as a list. Flags are packed eight to a byte, since there may be hundreds."""
    if y.ndim == 1:
        return list(y.tolist())
    return base64.b64encode(np.packbits(y, axis=1, bitorder="little").tobytes()).decode()


def _samples(run: Run) -> Json:
    held_out, profile = points.of(run), run.profile
    samples = {
        "name": profile.data,
        "key": str(tuple(profile.points)),
        "task": held_out.task.name,
        "trainedOn": profile.trained_on_everything,
        "metric": held_out.task.metric,
        "classes": held_out.data.classes,
        "colours": theme.CLASS_COLOURS,
        "grey": theme.GUIDE,
        "labels": labels(held_out.shown.y),
        "sheetColumns": thumbnails.COLUMNS if thumbnails.can_show(held_out.shown.x) else 0,
    }
    if any(arm.profile.latent_dim > 2 for arm in run.arms) and (
        planes := class_planes.of(held_out)
    ):
        samples["planes"] = planes.describe()
    if input_plane.applies(held_out.task, held_out.shown.x):
        centre, half = input_plane.square(held_out.shown.x)
        samples["inputs"] = {
            "xy": floats(held_out.shown.x),
            "centre": centre.tolist(),
            "half": half,
        }
    if own.is_own(profile.data):  # Its name is a hash, which means nothing on a slide.
        samples["title"] = catalogue.title(profile.data)
        samples["caveat"] = leak_caveat(profile.data)
    if isinstance(held_out.task, ZeroShot):
        colours = theme.unseen_colours([held_out.data.classes[k] for k in held_out.unseen])
        return samples | {"unseen": held_out.unseen.tolist(), "colours": colours}
    return samples


def _detail(run: Run, arm: Arm, task: str) -> str | None:
    """The text beside the arm's name. None stands for its β, which may change as it is steered."""
    if isinstance(arm.origin, Watched):
        return arm.origin.layer
    recipe, own_settings = arm.origin, run.comparison.own_settings[run.arms.index(arm)]
    if own_settings and "(" not in arm.name:  # Its own settings were too many for a name.
        return ", ".join(phrases(own_settings))
    if recipe.kind.has_beta:
        return "" if "beta" in own_settings else None
    if recipe.variant == "gsnn":
        return "β = 0"
    if recipe.variant != BASELINE:
        return ""
    network = TASKS[task].plain_network if recipe.network in CONVOLUTIONAL else "dense"
    return f"({network})" if network else ""


def _arms(run: Run, task: str) -> list[Json]:
    return [
        {
            "id": arm.id,
            "name": arm.name,
            "colour": arm.colour,
            "detail": _detail(run, arm, task),
            "course": list(arm.profile.beta_history),
            "latentDim": arm.profile.latent_dim,
            "isPlain": not arm.profile.has_prior,
        }
        for arm in run.arms
    ]


def _charts(run: Run, task: str) -> list[Json]:
    """The charts under the scatters: the loss, then the task's main score, then the rest."""
    scores = {score for other in TASKS.values() for score in other.scores}
    names = dict.fromkeys(["loss", TASKS[task].scores[0], *(n for n in METRICS if n not in scores)])
    charts = {n: {"metric": n} | chart._asdict() for n in names if (chart := METRICS[n].chart)}
    if run.is_watched or all(arm.recipe.variant != "vae" for arm in run.arms):
        del charts["reconstruction"]
    charts["silhouette"]["choices"] = [
        {"key": key, "label": label, "metric": metric.format(TASKS[task].scores[0]), "scale": scale}
        for key, (label, metric, scale, _) in SEPARATIONS.items()
    ]
    return list(charts.values())


def _of_watched(run: Run, described: Json) -> Json:
    """What differs for a watched run. assets/web/live/growth.js keeps its length up to date."""
    noise, charts = any(arm.profile.kind.noise for arm in run.arms), described["charts"]
    if not noise:
        charts = [chart for chart in charts if not METRICS[chart["metric"]].needs_sigma]
        charts = [c | {"aside": ""} if c["dashed"].startswith("sampled") else c for c in charts]
    held_out = points.of(run)
    data = {"title": run.arm_names, "sampleSize": held_out.sample_size}
    if isinstance(held_out.task, Retrieval):
        data["scoreTitle"] = METRICS[held_out.task.metric].title
        charts = [chart for chart in charts if chart["metric"] not in ("accuracy", "loss")]
    return {
        "watched": {"noise": noise, "figurePrefix": LOOP_VALUE},
        "charts": charts,
        "device": "Your loop",
        "data": described["data"] | data,
    }


def _data_caption(run: Run) -> str:
    """What a saved slide says of the data."""
    if run.is_watched:
        return run.arm_names
    return f"{catalogue.title(run.recipe.data)} · {run.recipe.n_train:,} training examples"


def describe(run: Run) -> Json:
    """Describe what holds for every frame of a run."""
    profile, samples = run.profile, _samples(run)
    described = {
        "id": run.id,
        "arms": _arms(run, samples["task"]),
        "charts": _charts(run, samples["task"]),
        "steps": run.steps,
        "stepsPerEpoch": profile.steps_per_epoch,
        "epochs": round(run.steps[-1] / profile.steps_per_epoch, 2),
        "latentDim": profile.latent_dim,
        "head": profile.head,
        "device": run.arms[0].device.label,
        "recorded": run.is_recorded,
        "data": samples,
        "dataCaption": _data_caption(run),
        "information": information_plane.describe(run),
    }
    return described | _of_watched(run, described) if run.is_watched else described
