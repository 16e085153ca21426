"""The Explore page's projection, and the words that name a run on it."""

from gdvm.data import catalogue
from gdvm.runs import live_projections
from gdvm.runs.arm import Run
from gdvm.runs.watched import Watched
from gdvm.spec.recipe import DEFAULTS, phrases, show, word
from gdvm.views.page_links import AUTOMATIC

_UNLISTED = ("data", "variant", "latent_dim", "beta", "beta_events", "frames_at")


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
