"""The Explore page's controls. Their names are the URL's parameters."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from gdvm.analysis.projection import METHODS, Settings
from gdvm.data import catalogue
from gdvm.errors import check_number
from gdvm.runs.arm import Run
from gdvm.training.recipe import MAX_EPOCHS, Recipe
from gdvm.ui import colour_label
from gdvm.ui.form import Control

_DEFAULT = Settings()

SETTINGS = [field.name for field in fields(Settings)]
LATEST = -1.0
_UNLISTED = ("data", "variant", "latent_dim", "beta", "beta_events", "frames_at")

CONTROLS = {
    "run": Control("Run, from the Lab, a study or the command line", "", ""),
    "epoch": Control("Epoch", "How far into training to look.", LATEST),
    "method": Control("Projection", "How μ is laid out flat.", _DEFAULT.method, titles=METHODS),
    "points": Control(
        "Points",
        "Held-out points to project.",
        _DEFAULT.points,
        (10, 20, 50, 100, 200, 500, 1000),
    ),
    "perplexity": Control(
        "Perplexity",
        "Roughly, neighbours per point.",
        _DEFAULT.perplexity,
        (2.0, 5.0, 10.0, 20.0, 30.0, 50.0, 100.0, 200.0),
    ),
    "iterations": Control(
        "Iterations",
        "Too few leave clusters unformed.",
        _DEFAULT.iterations,
        (25, 50, 100, 250, 500, 1000),
    ),
    "neighbours": Control(
        "Neighbours",
        "Few show detail, many the whole.",
        _DEFAULT.neighbours,
        (2, 5, 10, 15, 30, 50, 100, 200),
    ),
    "min_dist": Control(
        "Minimum distance",
        "How tightly points may pack.",
        _DEFAULT.min_dist,
        (0.0, 0.05, 0.1, 0.25, 0.5, 0.8, 1.0),
    ),
    "seed": Control("Seed", "Trust only what other seeds repeat.", _DEFAULT.seed),
    "label": colour_label.CONTROL,
}


def check(name: str, value: Any) -> None:
    if name in SETTINGS:
        Settings(**{name: value})
    elif name == "epoch":
        check_number(name, value, 0, MAX_EPOCHS)


def settings_line(run: Run) -> str:
    """A run's main settings, and any others that are not the Lab's defaults. It loads no data."""
    recipe = run.recipe
    main = [catalogue.title(recipe.data), f"{recipe.latent_dim}-D"]
    if recipe.variant == "gdvm":
        betas = [f"{beta:g}" for beta in (recipe.beta, *dict(recipe.beta_events).values())]
        main.append("β " + "→".join(betas if len(betas) < 4 else [betas[0], "…", betas[-1]]))
    entry = catalogue.CATALOGUE.get(recipe.data)
    usual = asdict(Recipe(network="small" if entry and entry.side else "mlp"))
    others = [
        name if value is True else f"{name.replace('_', ' ')} {value}"
        for name, value in recipe.to_dict().items()
        if value != usual[name] and name not in _UNLISTED
    ]
    return ", ".join([*main, *others])


def title(run: Run, name: str = "") -> str:
    variants = "+".join(arm.recipe.variant.upper() for arm in run.arms)
    return f"{name and name + ': '}{settings_line(run)}, {variants}, {run.id[:6]}"


def differences(arms: Mapping[str, Recipe]) -> str:
    """What sets the named arms apart, beyond what their variants imply."""
    settings = {name: asdict(recipe) for name, recipe in arms.items()}
    implied = {"variant", "beta_events", "kl_reduction", "frames_at"}
    if len({recipe.beta for recipe in arms.values() if recipe.variant == "gdvm"}) < 2:
        implied.add("beta")
    if all(recipe.latent_relu != "none" for recipe in arms.values()):
        implied.add("latent_relu")  # A CNN has no σ to tell the two readings apart by.
    found = [
        f"{field.name.replace('_', ' ')} "
        f"({', '.join(f'{name} {own[field.name]}' for name, own in settings.items())})"
        for field in fields(Recipe)
        if field.name not in implied and len({own[field.name] for own in settings.values()}) > 1
    ]
    return f"The arms differ in {' and '.join(found)}." if found else ""
