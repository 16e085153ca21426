"""The Explore page's link, and the words that name a run on it."""

from dataclasses import replace
from typing import Any

from gdvm.analysis import projection
from gdvm.data import catalogue
from gdvm.runs import live_projections
from gdvm.runs.arm import Run
from gdvm.runs.watched import Watched
from gdvm.spec.link import Link, Values
from gdvm.spec.recipe import DEFAULTS, MAX_EPOCHS, phrases, show, word
from gdvm.spec.setting import Setting
from gdvm.views.lab_link import PARAMETERS as LAB

LATEST = -1.0
AUTOMATIC = "auto"
_METHODS = {AUTOMATIC: "μ, or t-SNE above 2-D", **projection.METHODS}
_IMPLY_TSNE = {"perplexity", "iterations"}
_UNLISTED = ("data", "variant", "latent_dim", "beta", "beta_events", "frames_at")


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


LINK = _ExploreLink(
    {
        "run": Setting("", "Run, from the Lab, a study or the command line"),
        "epoch": Setting(LATEST, "Epoch", "How far into training to look.", limits=(0, MAX_EPOCHS)),
        **projection.SETTINGS,
        "method": replace(projection.SETTINGS["method"], default=AUTOMATIC, choices=_METHODS),
        "label": LAB["label"],
    }
)


def method(chosen: str, run: Run) -> str:
    """The projection that the menu's choice means. Up to two dimensions, "pca" is μ itself."""
    if chosen != AUTOMATIC:
        return chosen
    return "tsne" if any(map(live_projections.is_needed, run.arms)) else "pca"


def settings_line(run: Run) -> str:
    """A run's main settings, and any others that are not the Lab's defaults. It loads no data."""
    if watched := [arm.origin for arm in run.arms if isinstance(arm.origin, Watched)]:
        networks = dict.fromkeys(f"{network.module}, {network.latent_dim}-D" for network in watched)
        return f"Watched: {' and '.join(networks)}"
    recipe = run.recipe
    main = [catalogue.full_title(recipe.data), f"{recipe.latent_dim}-D"]
    if recipe.kind.has_beta:
        betas = [f"{beta:g}" for beta in (recipe.beta, *dict(recipe.beta_events).values())]
        main.append("β " + "→".join(betas if len(betas) < 4 else [betas[0], "…", betas[-1]]))
    entry = catalogue.CATALOGUE.get(recipe.data)
    usual = DEFAULTS | {"network": "small" if entry and entry.side else "mlp"}
    others = {
        name: value
        for name, value in recipe.to_dict().items()
        if value != usual[name] and name not in _UNLISTED
    }
    return ", ".join([*main, *phrases(others)])


def title(run: Run, name: str = "") -> str:
    if run.is_watched:
        return f"{name or run.arm_names} (watched), {run.id[:6]}"
    kinds = "+".join(arm.name for arm in run.arms)
    name = "Recording" if run.is_recorded else name
    prefix = f"{name}: " if name else ""
    return f"{prefix}{settings_line(run)}, {kinds}, {run.id[:6]}"


def differences(run: Run) -> str:
    """A sentence on the settings in which the arms differ, beyond what their kinds imply."""
    if run.is_watched:
        return ""

    def by_arm(name: str) -> str:
        return ", ".join(show(getattr(recipe, name)) for recipe in run.comparison)

    settings = [f"{word(name)} ({by_arm(name)})" for name in run.comparison.differing]
    return f"Panel by panel, the arms differ in {' and '.join(settings)}." if settings else ""
