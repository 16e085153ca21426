"""The settings and measured quantities that a lesson can name, and their values in a run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from gdvm.analysis import projection
from gdvm.errors import InputError
from gdvm.lessons import arms
from gdvm.lessons.formula import STYLES
from gdvm.runs.probes import PROBES, opened_by
from gdvm.spec.arms import BASELINE, DEFAULT_KINDS, KINDS, METHOD, OPTIONAL_KINDS
from gdvm.spec.metrics import shown_in
from gdvm.spec.recipe import IN_LAB, word
from gdvm.spec.setting import Setting
from gdvm.views.history import History
from gdvm.views.lab_link import PARAMETERS, VIEW_ONLY, LabLink

Settings = dict[str, Any]

# Of the Lab's menus, a lesson has only the schedule, which goes with the learning rate.
_TRAINING = [name for name, setting in IN_LAB.items() if not setting.choices]
LAB = {name: PARAMETERS[name] for name in (*_TRAINING, "schedule", *OPTIONAL_KINDS)}
VIEW = {name: PARAMETERS[name] for name in (*VIEW_ONLY, "keep_weight")}
PROJECTION = {
    "mapped": Setting(
        BASELINE,
        "Network",
        "The network whose μ is projected.",
        choices={kind: KINDS[kind].name for kind in DEFAULT_KINDS},
    ),
    "perplexity": replace(
        projection.SETTINGS["perplexity"], stops=(2.0, 5.0, 10.0, 30.0, 50.0, 100.0)
    ),
    "neighbours": projection.SETTINGS["neighbours"],
}
UNSET: Settings = {name: setting.default for name, setting in (LAB | PROJECTION).items()}
"""What a stored attempt was made with, where it lacks a setting. A new one starts at `complete`."""

_RENAMED = {
    "silhouette": "separation",
    "cosine_silhouette": "cosine_separation",
    "knn_accuracy": "neighbour_accuracy",
    "knn_micro_f1": "neighbour_micro_f1",
}
_RETITLED = {
    "loss": "held-out loss",
    "silhouette": "Euclidean separation",
    "knn_accuracy": "nearest-neighbour accuracy",
}
_METRICS = shown_in("lessons")
_MOMENTS = {
    "": "",
    ".start": ", untrained",
    ".lowest": ", lowest",
    ".highest": ", highest",
    ".lowest_at": ", epoch of its lowest",
    ".highest_at": ", epoch of its highest",
}


def _of_arm(variant: str) -> dict[str, str]:
    return {
        _RENAMED.get(name, name) + moment: _RETITLED.get(name, metric.title) + when
        for name, metric in _METRICS.items()
        if KINDS[variant].noise or not metric.needs_sigma
        if variant == "vae" or name != "reconstruction"
        for moment, when in _MOMENTS.items()
    } | {name: title for probe in PROBES.values() for name, title in probe.values.items()}


def of_arms(listed: arms.Arms) -> dict[str, str]:
    """The quantities of a run of these arms, with their titles."""
    gain = {"gain": "GDVM − CNN, points"} if listed.keys() >= {*DEFAULT_KINDS} else {}
    return gain | {
        f"{name}.{quantity}": f"{arms.title(arm)} {title}"
        for name, arm in listed.items()
        for quantity, title in _of_arm(arm.variant).items()
    }


OF_EACH_ARM = _of_arm("vae")  # It has every quantity.
"""Named without an arm, these give a table a row for each arm, and a plot a point."""
OF_PROJECTIONS = {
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
NUMERIC = {name for name, default in UNSET.items() if not isinstance(default, str)}
TITLES = {name: word(name) for name in UNSET} | {"mapped": "network", "arms": "arms"}
TITLES |= (
    {kind: KINDS[kind].name for kind in OPTIONAL_KINDS} | OF_EACH_ARM | OF_PROJECTIONS | OF_CLOUDS
)


def check_probed(names: Iterable[str], settings: Mapping[str, Any]) -> None:
    """Refuse a quantity of a probe that a step with these settings does not open."""
    opened = opened_by({name: setting.default for name, setting in VIEW.items()} | dict(settings))
    for name in sorted(names):
        for key, probe in PROBES.items():
            if key not in opened and name.rpartition(".")[2] in probe.values:
                needed = ", ".join(f"{part}={value}" for part, value in probe.opened_by.items())
                raise InputError(f"{name} is measured only in a step with `settings: {needed}`.")


def in_lab(settings: Mapping[str, Any]) -> Settings:
    return {name: value for name, value in settings.items() if name not in PROJECTION}


def complete(link: LabLink, settings: Mapping[str, Any]) -> Settings:
    """The Lab's whole state for a link with these settings, and the projections' settings."""
    mapping = {name: settings.get(name, UNSET[name]) for name in PROJECTION}
    return link.require(in_lab(settings)) | mapping


def spell(name: str, value: Any) -> str:
    """A setting or a measured value, as a table shows it."""
    if isinstance(value, str):
        return KINDS[value].name if name == "mapped" else value
    if isinstance(UNSET.get(name), bool):
        return "on" if value else "off"
    if name in UNSET:
        return f"{value:.10g}"
    shares = ("accuracy", "error", "kept")
    is_share = any(part.endswith(shares) for part in name.split(".")) and not name.endswith("_at")
    return STYLES["points" if name == "gain" else "percent" if is_share else "number"](value)


def of_settings(settings: Mapping[str, Any]) -> dict[str, float]:
    return {name: float(settings[name]) for name in NUMERIC & settings.keys()}


def of_history(history: History, places: Mapping[str, int]) -> dict[str, float]:
    """The values of each arm that was trained to the end. `places` names the history's arms."""
    values: dict[str, float] = {}
    for key, place in places.items():
        if (arm := list(history.metrics)[place]) not in history.tests:
            continue
        values |= {f"{key}.{name}": value for name, value in history.probed.get(arm, {}).items()}
        frames = list(zip(history.metrics[arm], history.epochs, strict=True))
        for metric in frames[-1][0].keys() & _METRICS.keys():
            name = f"{key}.{_RENAMED.get(metric, metric)}"
            curve = [(metrics[metric], epoch) for metrics, epoch in frames if metric in metrics]
            values[name], values[f"{name}.start"] = curve[-1][0], curve[0][0]
            for moment, pick in {"lowest": min, "highest": max}.items():
                best = pick(curve, key=lambda point: point[0])
                values[f"{name}.{moment}"], values[f"{name}.{moment}_at"] = best
    if {f"{kind}.accuracy" for kind in DEFAULT_KINDS} <= values.keys():
        values["gain"] = values[f"{METHOD}.accuracy"] - values[f"{BASELINE}.accuracy"]
    return values
