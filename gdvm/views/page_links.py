"""The links of the pages besides the Lab. The pages read them, and lessons are checked by them."""

from dataclasses import replace
from functools import partial
from typing import Any

from gdvm.analysis import projection
from gdvm.data import catalogue
from gdvm.errors import check_choice
from gdvm.scorespace.settings import TOPOLOGIES
from gdvm.spec.link import Link, Values
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.spec.setting import Setting
from gdvm.studies.report import paper
from gdvm.studies.scorespace.showcase import SHOWN
from gdvm.views.lab_link import PARAMETERS as LAB

LATEST = -1.0
AUTOMATIC = "auto"
_METHODS = {AUTOMATIC: "μ, or t-SNE above 2-D", **projection.METHODS}
_IMPLY_TSNE = {"perplexity", "iterations"}


class _ExploreLink(Link):
    def complete(self, given: Values) -> dict[str, Any]:
        """A link that names a setting of t-SNE, and no projection, means t-SNE."""
        return super().complete({"method": "tsne", **given} if _IMPLY_TSNE & {*given} else given)

    def write(self, values: Values) -> dict[str, list[str]]:
        query = super().write(values)
        return query | {"method": [values["method"]]} if _IMPLY_TSNE & {*query} else query

    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        reset = {"epoch": LATEST, "label": ""} if name == "run" else {}
        return super().edit(values, name, value) | reset


EXPLORE = _ExploreLink(
    {
        "run": Setting("", "Run, from the Lab, a study or the command line"),
        "epoch": Setting(LATEST, "Epoch", "How far into training to look.", limits=(0, MAX_EPOCHS)),
        **projection.SETTINGS,
        "method": replace(projection.SETTINGS["method"], default=AUTOMATIC, choices=_METHODS),
        "label": LAB["label"],
    }
)


PAPER = "paper"


class _StudiesLink(Link):
    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        return super().edit(values, name, value) | ({"at": ""} if name == "study" else {})


STUDIES = _StudiesLink(
    {
        "study": Setting(PAPER, "Show"),
        "table": Setting(next(iter(paper.TITLES)), choices=paper.TITLES),
        "at": Setting("", hint="The figures’ settings, as in n_train:100;latent_dim:2."),
    }
)


TABS = {"try": "Try the models", "export": "Export", "replay": "Replay"}
# `run` holds the ids of the chosen runs, joined by _.
RUNS = Link({"run": Setting(""), "tab": Setting("try", choices=TABS), "all": Setting(False)})

DATA = Link({"data": Setting("")})

VECTORS = ("spirals", "moons", "blobs")

_SCORE_DATA = {name: catalogue.title(name) for name in VECTORS} | {
    "strokes": "Pen strokes (sequences)",
    "bases": "DNA-like strings",
}
SCORE_MODELS = {
    "gmm": "Gaussian mixture",
    "ergodic": "HMM, ergodic",
    "left-to-right": "HMM, left to right",
}
_MAPS = {
    "fs": "FS: Fisher score",
    "fess": "FESS: free energy",
    "pd": "PD: posterior divergence",
    "ss": "SS: sufficient statistics",
}
_SCORE_PARAMETERS = {
    "data": Setting(
        "spirals", "Data set", "Points, or sequences of any length.", choices=_SCORE_DATA
    ),
    "model": Setting("gmm", "Model", "One is fitted to each class.", choices=SCORE_MODELS),
    "components": Setting(3, "Components", "Gaussians or states per model.", (1, 2, 3, 4, 6, 8)),
    "map": Setting("fs", "Score map", choices=_MAPS),
    "temperature": Setting(1, "Temperature", "Above 1, the weights even out.", (1, 3, 10, 100)),
    "example": Setting(-1, hint="Set by a click.", limits=(-1, SHOWN - 1)),
}


def score_models(data: str) -> tuple[str, ...]:
    """The models that suit the data, the default first."""
    if data in VECTORS:
        return ("gmm",)
    return (*TOPOLOGIES[::-1], "gmm") if data == "strokes" else TOPOLOGIES[::-1]


def _check_stop(name: str, value: int) -> None:
    """Accept only the sliders' stops, so that a class shares a few fits."""
    check_choice(name, str(value), [str(stop) for stop in _SCORE_PARAMETERS[name].stops])


class _ScoresLink(Link):
    def defaults(self, values: Values) -> dict[str, Any]:
        fixed = super().defaults(values)
        return fixed | {"model": score_models(values.get("data", fixed["data"]))[0]}

    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        moved = {"model": score_models(value)[0], "example": -1} if name == "data" else {}
        return super().edit(values, name, value) | moved


SCORE_SPACES = _ScoresLink(
    _SCORE_PARAMETERS, {n: partial(_check_stop, n) for n in ("components", "temperature")}
)


def check_score_model(values: Values) -> None:
    check_choice("For this data, model", values["model"], score_models(values["data"]))


BY_PAGE = {
    "explore": EXPLORE,
    "studies": STUDIES,
    "data": DATA,
    "runs": RUNS,
    "score_spaces": SCORE_SPACES,
}
