"""The settings of a training recipe, and how sentences and tables name them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gdvm.spec.arms import KINDS, METHOD
from gdvm.spec.setting import SEEDS, declared, setting

MAX_BETA = 1e6
MAX_EPOCHS = 2000

Argument = bool | int | float | str
Arguments = tuple[tuple[str, Argument], ...]

CONVOLUTIONAL = {
    "small": "Small CNN (images only)",
    "paper-mnist": "The paper’s CNN (slow)",
    "paper-cifar10": "CIFAR-10 CNN (slow)",
    "best-grey": "Best for grey (slow)",
    "best-colour": "Best for colour (slow)",
}
_DENSE = {
    "mlp": "Dense layers only",
    "wide": "One wide layer",
    "paper-nuswide": "NUS-WIDE net (slow)",
    "paper-awa": "AwA net (slow)",
}
# Collapse begins near β = the latent dimension, so the stops go well past 128.
_BETAS = (0.0, *(float(f"{digit}e{power}") for power in range(-3, 3) for digit in (1, 2, 3, 5)))


def _named(*choices: str) -> dict[str, str]:
    return {choice: choice for choice in choices}


@dataclass(frozen=True, kw_only=True)
class RecipeSettings:
    """The fields of `gdvm.Recipe`. Add a new one at the end, with a default that changes nothing.

    An arm's id is a hash of the fields up to `frames_at`, and of later ones only where they are
    set. So a new field renames no stored arm.
    """

    data: str = setting(
        "mnist-small",
        "Data set",
        "What the networks learn to classify.",
        word="data set",
        offered="sidebar",
    )
    variant: str = setting(
        METHOD, hint=f"The kind of arm: {', '.join(KINDS)}, or a method of your own."
    )
    n_train: int = setting(
        1000,
        "Training examples",
        "Fewer examples overfit sooner.",
        stops=(10, 20, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000, 50_000),
        limits=(1, 10**7),
        word="examples",
        offered="sidebar",
        quick=True,
    )
    beta: float = setting(
        0.3,
        "β",
        "How hard KL pulls z to the prior.",
        stops=_BETAS,
        limits=(0, MAX_BETA),
        word="β",
        offered="sidebar",
        quick=True,
    )
    latent_dim: int = setting(
        2,
        "Latent dimension",
        "Width of z. Above 2, a projection.",
        stops=(1, 2, 3, 4, 8, 16, 32, 64, 128),
        limits=(1, 1024),
        word="dimensions",
        offered="sidebar",
        quick=True,
    )
    epochs: int = setting(
        40,
        "Epochs",
        "Passes over the examples.",
        stops=(1, 2, 5, 10, 20, 40, 60, 100, 200, 500),
        limits=(1, MAX_EPOCHS),
        offered="more",
    )
    dropout: float = setting(
        0.0,
        "Dropout",
        "Share of units silenced each step.",
        stops=(0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7),
        limits=(0, 0.95),
        offered="more",
    )
    augment: bool = setting(
        False,
        "Augmentation",
        "Distort each example at random.",
        word="augmentation",
        offered="more",
    )
    label_noise: float = setting(
        0.0,
        "Label noise",
        "Share of wrong training labels.",
        stops=(0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8),
        limits=(0, 1),
        offered="more",
    )
    learning_rate: float = setting(
        0.003,
        "Learning rate",
        "Step size, at its peak.",
        stops=(0.0001, 0.0003, 0.001, 0.002, 0.003, 0.005, 0.01, 0.015, 0.03, 0.1, 1.0, 10.0),
        limits=(1e-8, 1000),
        offered="advanced",
    )
    network: str = setting(
        "auto",
        "Network",
        "The layers before z.",
        choices={"auto": "Small CNN"} | CONVOLUTIONAL | _DENSE,
        offered="advanced",
    )
    seed: int = setting(
        0, "Seed", "Picks examples, weights and noise.", limits=SEEDS, offered="more"
    )
    optimizer: str = setting(
        "adam",
        hint="`sgd` has momentum 0.9.",
        choices=_named("adam", "adamw", "muon", "rmsprop", "sgd"),
    )
    batch_size: int = setting(100, hint="Examples in a step.", limits=(1, 10**5))
    kl_reduction: Literal["mean", "sum"] = setting(
        "mean",
        hint="Whether β weighs KL's mean over the dimensions, or its sum.",
        choices=_named("mean", "sum"),
        word="KL reduction",
    )
    beta_events: tuple[tuple[int, float], ...] = setting(
        (), hint="(step, β) pairs: after that many steps, training goes on with that β."
    )
    weight_decay: float = setting(
        0.0,
        "Weight decay",
        "Pulls the weights towards zero.",
        stops=(0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
        limits=(0, 1000),
        offered="more",
    )
    latent_relu: str = setting(
        "none",
        "ReLU on the latent",
        "The paper has one on μ and on Σ.",
        choices={"none": "None", "log-variance": "On μ and log σ²", "sigma": "On μ and σ"},
        word="latent ReLU",
        offered="advanced",
    )
    head: str = setting(
        "linear",
        "Head",
        "From z to a class’s attributes.",
        choices={"linear": "Linear", "relu": "The paper’s ReLU"},
        offered="sidebar",
    )
    stage: str = setting(
        "live",
        hint="Frames are taken on validation points, on a study's held-out share, or on test "
        "points.",
        choices=_named("live", "search", "refit"),
    )
    frames_at: tuple[int, ...] = setting(
        (), hint="If given, frames are taken only at these epochs, the start and the end."
    )
    schedule: str = setting(
        "constant",
        "Schedule",
        "How the learning rate rises and falls.",
        choices={
            "constant": "Constant",
            "settling": "Up, then down to a tenth",
            "one-cycle": "Up, then down to zero",
        },
        offered="advanced",
    )
    augmentation: str = setting(
        "affine",
        hint="How images are distorted: `elastic` suits handwriting, `photo` photographs.",
        choices=_named("affine", "elastic", "photo"),
        word="distortion",
    )
    label_smoothing: float = setting(
        0.0,
        "Label smoothing",
        "Share of a label spread over all classes.",
        stops=(0.0, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3),
        limits=(0, 0.9),
        offered="more",
    )
    initial_log_var: float = setting(
        0.0,
        "Initial log σ²",
        "σ starts near 1 at 0, near 0.05 at −6.",
        stops=(-12.0, -9.0, -6.0, -4.0, -3.0, -2.0, -1.0, 0.0, 2.0),
        limits=(-20, 5),
        word="initial log σ²",
        offered="advanced",
    )
    arguments: tuple[tuple[str, Argument], ...] = setting(
        (), hint="(name, value) pairs for the method's own arguments, such as the VAE's `beta`."
    )


SETTINGS = declared(RecipeSettings)
DEFAULTS = {name: setting.default for name, setting in SETTINGS.items()}
IN_LAB = {
    name: setting
    for name, setting in SETTINGS.items()
    if setting.offered not in ("command", "python")
}
FLAGS = {
    n: setting for n, setting in SETTINGS.items() if setting.offered != "python" and n != "data"
}


def word(name: str) -> str:
    """A setting's name within a sentence."""
    return (name in SETTINGS and SETTINGS[name].word) or name.replace("_", " ")


def show(value: Any) -> str:
    """A setting's value within a sentence or a table."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        if value and isinstance(value[0], tuple) and isinstance(value[0][0], str):
            return ", ".join(phrases(dict(value)))
        return ", ".join(map(str, value)) or "none"
    return f"{value:,.10g}" if isinstance(value, int | float) else str(value)


def phrases(settings: Mapping[str, Any]) -> list[str]:
    """A phrase for each setting, such as "dropout 0.2" or "augmentation"."""
    named = [(name, value) for name, value in settings.items() if name != "arguments"]
    named += [(name, value) for name, value in settings.get("arguments", ())]
    return [word(n) if v is True else f"{word(n)} {show(v)}" for n, v in named]
