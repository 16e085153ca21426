"""The controls of the Score spaces page. Their names are the URL's parameters."""

from dataclasses import replace
from typing import Any

from gdvm.data import catalogue
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.scorespace.settings import TOPOLOGIES
from gdvm.ui.form import Control, Form, Values

VECTORS = ("spirals", "moons", "blobs")
SHOWN = 300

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
    "pd": "Fit, effect on the model, and doubt.",
    "ss": "Expected counts and moments.",
}
_CONTROLS = {
    "data": Control("Data set", "Points, or sequences of any length.", "spirals", titles=_DATA),
    "model": Control("Model", "One is fitted to each class.", "gmm", titles=_MODELS),
    "components": Control("Components", "Gaussians or states per model.", 3, (1, 2, 3, 4, 6, 8)),
    "map": Control("Score map", "", "fs", titles=_MAPS),
    "temperature": Control("Temperature", "Above 1, the weights even out.", 1, (1, 3, 10, 100)),
    "example": Control("Example", "Set by a click; it has no widget.", -1),
}


def _models(data: str) -> tuple[str, ...]:
    """Those that suit the data, the default first."""
    if data in VECTORS:
        return ("gmm",)
    return (*TOPOLOGIES[::-1], "gmm") if data == "strokes" else TOPOLOGIES[::-1]


def _defaults(values: Values) -> Values:
    return {"model": _models(values["data"])[0]}


def _check(name: str, value: Any) -> None:
    if name == "example":
        check_whole(name, value, -1, SHOWN - 1)
    elif stops := _CONTROLS[name].stops:  # Only these, so that a class shares a few fits.
        check_choice(name, str(value), [str(stop) for stop in stops])


def _edited(form: Form, name: str) -> None:
    if name == "data":
        form["model"], form["example"] = _models(form["data"])[0], -1


def form() -> tuple[Form, str]:
    """The settings, and what was wrong with a link's combination of them."""
    found, problem = Form("scores", _CONTROLS, _check, _edited, _defaults), ""
    try:
        check_choice("For this data, model", found["model"], _models(found["data"]))
    except InputError as error:
        found["model"], problem = _models(found["data"])[0], str(error)
    found.publish()
    return found, problem


def draw(form: Form) -> None:
    form.draw("data")
    titles = {name: _MODELS[name] for name in _models(form["data"])}
    form.widget("model", replace(_CONTROLS["model"], titles=titles))
    form.draw("components")
    form.widget("map", replace(_CONTROLS["map"], hint=_MAP_HINTS[form["map"]]))
    form.draw("temperature")
