"""A run in words and figures, as the Runs page and the exported files give them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from gdvm.data import catalogue, own
from gdvm.errors import InputError
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.runs.watched import Watched
from gdvm.spec.metrics import shown_in
from gdvm.spec.recipe import DEFAULTS, show, word
from gdvm.training.frames import Frame, Metrics
from gdvm.training.recipe import Recipe
from gdvm.views import points

Rows = dict[str, list[str]]
"""Rows by their headings, each with a cell per arm."""

FLATTERED = "This final model was fitted to every example, so the figures here flatter it."
NOT_OURS = "Your own loop trained it, so GDVM Lab has neither its weights nor its recipe."
_ALWAYS = ("data", "n_train", "beta", "latent_dim", "epochs", "network", "learning_rate", "seed")


def trained_on_everything(recipe: Recipe) -> bool:
    """If so, it has seen every example that it is scored on."""
    return own.is_own(recipe.data) and own.is_everything(recipe.data)


def scored_on(recipe: Recipe) -> str:
    if isinstance(recipe, Watched):
        return "held-out examples"
    return "training examples" if trained_on_everything(recipe) else "test examples"


def watched_on(recipe: Recipe) -> str:
    """What the points of its frames are."""
    return scored_on(recipe) if recipe.stage == "refit" else "held-out examples"


def scores(store: Store, arm: Arm) -> Metrics:
    """Its final figures, which outlast an eviction. Empty if it has none.

    A watched arm has no test set, so they are those of its last frame.
    """
    if arm.is_watched:
        with suppress(InputError, OSError):  # Opening the run reports these.
            return store.frame(arm, arm.steps[-1]).metrics
    return dict((store.outcome(arm) or store.evicted(arm) or {}).get("test", {}))


def headline(metrics: Metrics) -> str:
    if "micro_f1" in metrics:
        return f"F1 {metrics['micro_f1']:.1%}"
    return f"{metrics['accuracy']:.1%}" if "accuracy" in metrics else ""


def score_table(store: Store, arms: Sequence[Arm]) -> Rows:
    found = [scores(store, arm) for arm in arms]
    return {
        metric.heading: [metric.spell(each.get(name)) for each in found]
        for name, metric in shown_in("report").items()
        if any(name in each for each in found)
    }


def setting_table(recipes: Sequence[Recipe]) -> Rows:
    """The main settings, and any other that one of the recipes has changed."""
    ours = [asdict(recipe) for recipe in recipes if not isinstance(recipe, Watched)]
    names = [
        name
        for name, usual in DEFAULTS.items()
        if name != "variant" and (name in _ALWAYS or any(each[name] != usual for each in ours))
    ]

    def column(recipe: Recipe) -> dict[str, object]:
        if isinstance(recipe, Watched):
            width = recipe.latent_dim
            return {
                word("network"): recipe.module,
                "layer": recipe.layer,
                word("latent_dim"): width,
            }
        settings = asdict(recipe) | {"data": catalogue.full_title(recipe.data)}
        return {word(name): settings[name] for name in names}

    columns = list(map(column, recipes))
    headings = dict.fromkeys(heading for each in columns for heading in each)
    return {heading: [show(each.get(heading, "–")) for each in columns] for heading in headings}


def check_data(arm: Arm) -> None:
    """Labels and preprocessing come from the data set, so it must be the one trained on."""
    if points.of(arm.recipe).data.fingerprint != arm.fingerprint:
        raise InputError(
            f"The data set {catalogue.title(arm.recipe.data)} has changed since this run. "
            "Put the earlier files back, or train the settings again."
        )


def histories(store: Store, run: Run, *, last_only: bool = False) -> dict[Arm, list[Frame]]:
    """The stored frames of each arm that has any."""
    found = {}
    for arm in run.arms:
        if steps := arm.steps[: store.frame_count(arm)]:
            found[arm] = [store.frame(arm, step) for step in steps[-1 if last_only else 0 :]]
    return found


def last_frames(store: Store, run: Run) -> Mapping[str, tuple[Recipe, Frame]]:
    found = {}
    for arm, (frame,) in histories(store, run, last_only=True).items():
        check_data(arm)
        found[arm.name] = arm.recipe, frame
    if not found:
        raise InputError("This run has no stored frames. Train it again on the Runs page.")
    return found
