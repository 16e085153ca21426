"""A run's scores, settings and frames, for the Runs page and the exported files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from gdvm.data import catalogue
from gdvm.errors import InputError
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.runs.watched import Watched
from gdvm.spec.metrics import shown_in
from gdvm.spec.recipe import DEFAULTS, phrases, show, word
from gdvm.training.frames import Frame, Metrics
from gdvm.training.recipe import Recipe
from gdvm.views import points

Rows = dict[str, list[str]]
"""Rows by their headings, each with a cell per arm."""

FLATTERED = "This final model was fitted to every example, so the scores here are too optimistic."
_UNLISTED = ("data", "variant", "latent_dim", "beta", "beta_events", "frames_at")
_ALWAYS = ("data", "n_train", "beta", "latent_dim", "epochs", "network", "learning_rate", "seed")


def scores(store: Store, arm: Arm) -> Metrics:
    """The arm's final scores, which outlast an eviction. Empty if it has none.

    A watched arm has no test set, so its scores are those of its last frame.
    """
    if arm.is_watched:
        with suppress(InputError, OSError):  # Opening the run reports these.
            return store.frame(arm, arm.steps[-1]).metrics
    return dict((store.outcome(arm) or store.evicted(arm) or {}).get("test", {}))


def sample_size(arm: Arm) -> str:
    """Such as "1,000 of 10,000" if a watched arm is scored on a sample, and otherwise empty."""
    with suppress(InputError, OSError):  # Opening the run reports these.
        return points.of(arm).sample_size if arm.is_watched else ""
    return ""


def headline(metrics: Metrics) -> str:
    if "micro_f1" in metrics:
        return f"F1 {metrics['micro_f1']:.1%}"
    return f"{metrics['accuracy']:.1%}" if "accuracy" in metrics else ""


def score_table(store: Store, arms: Sequence[Arm]) -> Rows:
    by_arm = [scores(store, arm) for arm in arms]
    rows = {
        metric.heading: [metric.spell(metrics.get(name)) for metrics in by_arm]
        for name, metric in shown_in("report").items()
        if any(name in metrics for metrics in by_arm)
    }
    sizes = [sample_size(arm) for arm in arms]
    return rows | {"Scored on": [size or "all" for size in sizes]} if any(sizes) else rows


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


def setting_table(arms: Sequence[Arm]) -> Rows:
    """The main settings, and any other that one of the arms has changed."""
    recipes = [asdict(arm.origin) for arm in arms if isinstance(arm.origin, Recipe)]
    names = [
        name
        for name, usual in DEFAULTS.items()
        if name != "variant"
        and (name in _ALWAYS or any(entries[name] != usual for entries in recipes))
    ]

    def column(recipe: Recipe | Watched) -> dict[str, object]:
        if isinstance(recipe, Watched):
            width = recipe.latent_dim
            return {
                word("network"): recipe.module,
                "layer": recipe.layer,
                word("latent_dim"): width,
            }
        settings = asdict(recipe) | {"data": catalogue.full_title(recipe.data)}
        return {word(name): settings[name] for name in names}

    columns = [column(arm.origin) for arm in arms]
    headings = dict.fromkeys(heading for entries in columns for heading in entries)
    return {
        heading: [show(entries.get(heading, "–")) for entries in columns] for heading in headings
    }


def check_data(arm: Arm) -> None:
    """Labels and preprocessing come from the data set, so it must be the one trained on."""
    if points.of(arm).data.fingerprint != arm.fingerprint:
        raise InputError(
            f"The data set {catalogue.title(arm.profile.data)} has changed since this run. "
            "Put the earlier files back, or train the settings again."
        )


def histories(store: Store, run: Run, *, last_only: bool = False) -> dict[Arm, list[Frame]]:
    """The stored frames of each arm that has any."""
    frames = {}
    for arm in run.arms:
        if steps := arm.steps[: store.frame_count(arm)]:
            frames[arm] = [store.frame(arm, step) for step in steps[-1 if last_only else 0 :]]
    return frames


def last_frames(store: Store, run: Run) -> Mapping[str, tuple[Recipe | Watched, Frame]]:
    frames = {}
    for arm, (frame,) in histories(store, run, last_only=True).items():
        check_data(arm)
        frames[arm.name] = arm.origin, frame
    if not frames:
        raise InputError("This run has no stored frames. Train it again on the Runs page.")
    return frames
