"""The controls of the Score spaces page. Their names are the URL's parameters."""

from functools import partial
from typing import Any

from gdvm.data import catalogue
from gdvm.errors import InputError, check_choice
from gdvm.scorespace.settings import TOPOLOGIES
from gdvm.spec.link import Link, Values
from gdvm.spec.setting import Setting
from gdvm.studies.scorespace.showcase import SHOWN
from gdvm.ui.form import Form

VECTORS = ("spirals", "moons", "blobs")

_DATA = {name: catalogue.title(name) for name in VECTORS} | {
    "strokes": "Pen strokes (sequences)",
    "bases": "DNA-like strings",
}
_MODELS = {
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
_MAP_HINTS = {
    "fs": "The gradient of log p(x).",
    "fess": "The terms that sum to −log p(x).",
    "pd": "Log-likelihood, change in the model, and entropy.",
    "ss": "Expected counts and moments.",
}
_PARAMETERS = {
    "data": Setting("spirals", "Data set", "Points, or sequences of any length.", choices=_DATA),
    "model": Setting("gmm", "Model", "One is fitted to each class.", choices=_MODELS),
    "components": Setting(3, "Components", "Gaussians or states per model.", (1, 2, 3, 4, 6, 8)),
    "map": Setting("fs", "Score map", choices=_MAPS),
    "temperature": Setting(1, "Temperature", "Above 1, the weights even out.", (1, 3, 10, 100)),
    "example": Setting(-1, hint="Set by a click.", limits=(-1, SHOWN - 1)),
}


def _models(data: str) -> tuple[str, ...]:
    """The models that suit the data, the default first."""
    if data in VECTORS:
        return ("gmm",)
    return (*TOPOLOGIES[::-1], "gmm") if data == "strokes" else TOPOLOGIES[::-1]


def _check_stop(name: str, value: int) -> None:
    """Accept only the sliders' stops, so that a class shares a few fits."""
    check_choice(name, str(value), [str(stop) for stop in _PARAMETERS[name].stops])


class _ScoresLink(Link):
    def defaults(self, values: Values) -> dict[str, Any]:
        fixed = super().defaults(values)
        return fixed | {"model": _models(values.get("data", fixed["data"]))[0]}

    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        moved = {"model": _models(value)[0], "example": -1} if name == "data" else {}
        return super().edit(values, name, value) | moved


_LINK = _ScoresLink(
    _PARAMETERS, {n: partial(_check_stop, n) for n in ("components", "temperature")}
)


def form() -> tuple[Form[Link], str]:
    """The settings, and what was wrong with a link's combination of them."""
    settings, problem = Form("scores", _LINK), ""
    try:
        check_choice("For this data, model", settings["model"], _models(settings["data"]))
    except InputError as error:
        settings["model"], problem = _models(settings["data"])[0], str(error)
    settings.publish()
    return settings, problem


def draw(form: Form[Link]) -> None:
    form.draw("data")
    titles = {name: _MODELS[name] for name in _models(form["data"])}
    form.widget("model", choices=titles)
    form.draw("components")
    form.widget("map", hint=_MAP_HINTS[form["map"]])
    form.draw("temperature")
