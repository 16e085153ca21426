"""Everything that decides the result of one arm, as a frozen value."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from gdvm.data import catalogue, own
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice, check_number, check_whole
from gdvm.spec import own_methods
from gdvm.spec.arms import KINDS, Kind, arguments_of, kind_of, variant_named
from gdvm.spec.recipe import (
    CONVOLUTIONAL,
    DEFAULTS,
    MAX_BETA,
    MAX_EPOCHS,
    Arguments,
    RecipeSettings,
)
from gdvm.spec.setting import check_fields
from gdvm.training.examples import capacity
from gdvm.training.profile import PointSet, Profile

# These fields are stored only where they are set, so that stored arms and studies keep their ids.
_OMITTED_IF_DEFAULT = list(DEFAULTS)[list(DEFAULTS).index("frames_at") + 1 :]
_RISE = 0.15  # The share of a cycle in which the rate goes up.
# A settling rate follows a cycle of this many epochs, but stays at this share of its peak once it
# has fallen that far. It ignores the run's length, so the run can be steered and lengthened.
_SETTLING = (40, 0.1)


@dataclass(frozen=True, kw_only=True)
class Recipe(RecipeSettings):
    """One model's training. gdvm/spec/recipe.py declares the fields.

    Recipes that differ only in `variant` or β are paired: they share examples, initial weights,
    batch order, augmentation and dropout masks.
    """

    def __post_init__(self) -> None:
        if not isinstance(self.frames_at, tuple | list):
            raise InputError(f"frames_at must be a list of epochs; got {self.frames_at!r}.")
        epochs = {check_whole("frames_at", epoch, 1, MAX_EPOCHS) for epoch in self.frames_at}
        object.__setattr__(self, "frames_at", tuple(sorted(epochs)))
        object.__setattr__(self, "beta_events", _checked_events(self.beta_events))
        object.__setattr__(self, "variant", variant_named(self.variant, "variant"))
        object.__setattr__(self, "arguments", _checked_arguments(self.variant, self.arguments))
        check_fields(self)

    @property
    def kind(self) -> Kind:
        return kind_of(self.variant)

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.n_train / self.batch_size)

    @property
    def profile(self) -> Profile:
        """What a view needs to know of an arm with this recipe."""
        # Only in a search do the seed and n_train decide which points are held out.
        sampled = self if self.stage == "search" else Recipe
        scored_on: Literal["training", "test"] = (
            "training" if own.is_everything(self.data) else "test"
        )
        return Profile(
            kind=self.kind,
            latent_dim=self.latent_dim,
            steps_per_epoch=self.steps_per_epoch,
            points=PointSet(self.data, self.stage, sampled.seed, sampled.n_train),
            frames_on=scored_on if self.stage == "refit" else "validation",
            scored_on=scored_on,
            head=self.head,
            beta_history=((0, self.beta), *self.beta_events),
        )

    @property
    def total_steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    @property
    def can_lengthen(self) -> bool:
        """Whether a run of more epochs begins with exactly this run."""
        return self.schedule != "one-cycle"

    def beta_at(self, step: int) -> float:
        """The β of the step that follows `step` finished ones."""
        return next((beta for at, beta in reversed(self.beta_events) if at <= step), self.beta)

    def rate_at(self, step: int) -> float:
        """The learning rate of the step that follows `step` finished ones."""
        if self.schedule == "constant":
            return self.learning_rate
        epochs, floor = _SETTLING if self.schedule == "settling" else (self.epochs, 0.0)
        done = (step + 0.5) / (epochs * self.steps_per_epoch)
        return self.learning_rate * min(done / _RISE, max(floor, (1 - done) / (1 - _RISE)))

    def resolved(self, data: Dataset | None = None) -> Self:
        """Check the recipe against its data, and normalise it so that equal arms get equal ids."""
        data = data or catalogue.load(self.data)
        fewest = len(data.classes) if data.task == "multiclass" else 1
        fewest = max(fewest, 8) if self.stage == "search" else fewest  # Two are then held out.
        most = capacity(data, self.stage, self.seed)
        if not fewest <= self.n_train <= most:
            why = " (one per class)" if fewest == len(data.classes) else ""
            raise InputError(
                f"n_train must be from {fewest}{why} to {most} for {self.data}; got {self.n_train}."
            )
        network = self.network
        if network == "auto":
            network = "small" if data.is_images else "mlp"
        if network in CONVOLUTIONAL and not data.is_images:
            raise InputError(
                f"The {network} network needs images, and {self.data} has none. "
                "Choose an image set, or the mlp network."
            )
        normalised: dict[str, Any] = {"network": network}
        if data.task != "zeroshot":
            normalised["head"] = "linear"
        if data.task != "multiclass":
            normalised["label_smoothing"] = 0.0
        if not (self.augment and data.is_images):
            normalised["augmentation"] = "affine"
        return self.as_variant(self.variant, **normalised)

    def as_variant(self, variant: str, **changes: Any) -> Self:
        """This recipe for another kind of arm. Settings that the kind ignores get a fixed value."""
        kind = kind_of(variant)
        if variant != self.variant:
            changes = {"arguments": ()} | changes
        if not kind.has_beta:
            changes |= {"beta": 0.0, "beta_events": (), "kl_reduction": "mean"}
        if not kind.noise and self.latent_relu == "sigma":  # Only μ's ReLU is left.
            changes["latent_relu"] = "log-variance"
        # A ReLU on log σ² keeps σ at 1 or more, and with one on σ no layer gives log σ².
        if not kind.noise or self.latent_relu != "none":
            changes["initial_log_var"] = 0.0
        return replace(self, variant=variant, **changes)

    def to_dict(self) -> dict[str, Any]:
        """The settings as plain values, ready for JSON."""
        unset = [name for name in _OMITTED_IF_DEFAULT if getattr(self, name) == DEFAULTS[name]]
        return {name: value for name, value in asdict(self).items() if name not in unset}

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Self:
        for name in settings:
            check_choice("A recipe's setting", name, DEFAULTS)
        return cls(**settings)


def _checked_arguments(variant: str, arguments: Any) -> Arguments:
    """The arguments in order of name. Those at their defaults are left out, so that ids match."""
    try:
        given = dict(arguments)
    except (TypeError, ValueError):
        raise InputError(f"arguments must be (name, value) pairs; got {arguments!r}.") from None
    if variant in KINDS or variant in own_methods.LOADED:
        declared = arguments_of(variant)
        for name in given.keys() - declared.keys():
            takes = f"takes only {', '.join(declared)}" if declared else "takes no arguments"
            raise InputError(f"{kind_of(variant).short_name} {takes}; got {name!r}.")
        given = {name: declared[name].check(name, value) for name, value in given.items()}
        given = {name: value for name, value in given.items() if value != declared[name].default}
    for name, value in given.items():  # A stored run opens without its method's declarations.
        if not isinstance(name, str) or not isinstance(value, bool | int | float | str):
            raise InputError(f"An argument must be a name with a number or text; got {name!r}.")
    return tuple(sorted(given.items()))


def _checked_events(events: Any) -> tuple[tuple[int, float], ...]:
    try:
        pairs = [(step, beta) for step, beta in events]
    except (TypeError, ValueError):
        raise InputError(f"beta_events must be (step, beta) pairs; got {events!r}.") from None
    steps = [check_whole("The step of a β change", step, 0, 10**9) for step, _ in pairs]
    if steps != sorted(set(steps)):
        raise InputError(f"The steps of β changes must increase; got {steps}.")
    betas = [check_number("beta", beta, 0, MAX_BETA) for _, beta in pairs]
    return tuple(zip(steps, betas, strict=True))
