"""The settings and figures that a lesson can name, and their values in a run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gdvm.analysis import projection
from gdvm.lessons.formula import STYLES
from gdvm.spec.arms import BASELINE, DEFAULT_KINDS, KINDS, METHOD, OPTIONAL_KINDS
from gdvm.spec.metrics import METRICS, shown_in
from gdvm.spec.recipe import IN_LAB, word
from gdvm.spec.setting import Setting
from gdvm.training.recipe import Recipe
from gdvm.views.history import History
from gdvm.views.lab_link import PARAMETERS

Settings = dict[str, Any]

# Menus are left out, since a formula takes only numbers.
_TRAINING = {name: setting for name, setting in IN_LAB.items() if not setting.choices}
LAB = _TRAINING | {kind: PARAMETERS[kind] for kind in OPTIONAL_KINDS}
MAPPING = {
    "mapped": Setting(
        BASELINE,
        "Network",
        "Whose μ is mapped.",
        choices={kind: KINDS[kind].name for kind in DEFAULT_KINDS},
    ),
    "perplexity": replace(
        projection.SETTINGS["perplexity"], stops=(2.0, 5.0, 10.0, 30.0, 50.0, 100.0)
    ),
    "neighbours": projection.SETTINGS["neighbours"],
}
DEFAULTS: Settings = {name: setting.default for name, setting in (LAB | MAPPING).items()}

_RENAMED = {"silhouette": "separation"}
_METRICS = shown_in("lessons") | {"loss": METRICS["loss"]._replace(title="held-out loss")}
_MOMENTS = {
    "": "",
    ".start": ", untrained",
    ".lowest": ", lowest",
    ".highest": ", highest",
    ".lowest_at": ", epoch of its lowest",
    ".highest_at": ", epoch of its highest",
}

# The figures of each kind of experiment, with their titles.
OF_RUN = {"gain": "GDVM − CNN, points"} | {
    f"{key}.{_RENAMED.get(name, name)}{moment}": f"{kind.name} {metric.title}{when}"
    for key, kind in KINDS.items()
    for name, metric in _METRICS.items()
    if kind.noise or not metric.needs_sigma
    for moment, when in _MOMENTS.items()
}
OF_MAPS = {
    f"{space}.{measure}": f"{name} {title}"
    for space, name in {"latent": "Latent", "tsne": "t-SNE", "umap": "UMAP"}.items()
    for measure, title in {
        "size_ratio": "widest class ÷ tightest",
        "separation": "separation",
        "neighbours_kept": "neighbours kept",
    }.items()
}
OF_CLOUDS = {
    "clouds.error": "error",
    "clouds.kl": "KL",
    "clouds.sigma": "σ across the boundary",
    "clouds.distance": "distance from the boundary",
}
NUMERIC = {name for name, default in DEFAULTS.items() if not isinstance(default, str)}
TITLES = {name: word(name) for name in DEFAULTS} | {"mapped": "network"}
TITLES |= {kind: KINDS[kind].name for kind in OPTIONAL_KINDS} | OF_RUN | OF_MAPS | OF_CLOUDS


def recipe(settings: Mapping[str, Any]) -> Recipe:
    return Recipe.from_dict({name: settings[name] for name in _TRAINING if name in settings})


def spell(name: str, value: Any) -> str:
    """A setting or a figure, as a table shows it."""
    if isinstance(value, str):
        return KINDS[value].name if name == "mapped" else value
    if isinstance(DEFAULTS.get(name), bool):
        return "on" if value else "off"
    if name in DEFAULTS:
        return f"{value:.10g}"
    shares = ("accuracy", "error", "kept")
    is_share = any(word in name for word in shares) and not name.endswith("_at")
    return STYLES["points" if name == "gain" else "percent" if is_share else "number"](value)


def of_settings(settings: Mapping[str, Any]) -> dict[str, float]:
    return {name: float(settings.get(name, DEFAULTS[name])) for name in NUMERIC}


def of_history(history: History) -> dict[str, float]:
    """The figures of each arm that was trained to the end."""
    values = {}
    for arm in history.tests:
        frames = list(zip(history.metrics[arm], history.epochs, strict=True))
        for metric in frames[-1][0]:
            name = f"{arm.lower()}.{_RENAMED.get(metric, metric)}"
            curve = [(metrics[metric], epoch) for metrics, epoch in frames if metric in metrics]
            values[name], values[f"{name}.start"] = curve[-1][0], curve[0][0]
            for moment, pick in {"lowest": min, "highest": max}.items():
                best = pick(curve, key=lambda point: point[0])
                values[f"{name}.{moment}"], values[f"{name}.{moment}_at"] = best
    if {f"{kind}.accuracy" for kind in DEFAULT_KINDS} <= values.keys():
        values["gain"] = values[f"{METHOD}.accuracy"] - values[f"{BASELINE}.accuracy"]
    return {name: value for name, value in values.items() if name in OF_RUN}
