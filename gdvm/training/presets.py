"""The named recipes, `live`, `auto`, `paper` and `best`, as they apply to a data set."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from gdvm.analysis.tasks import ZeroShot
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import check_choice
from gdvm.spec import kl_weight
from gdvm.spec.arm_spec import ArmSpec
from gdvm.spec.recipe import MAX_EPOCHS, SETTINGS
from gdvm.spec.tasks import TASKS
from gdvm.training import auto
from gdvm.training.examples import capacity
from gdvm.training.recipe import Recipe

TITLES = {
    "live": "Live: trains in seconds",
    "auto": "Auto: a model to use",
    "paper": "The paper’s (slow)",
    "best": "Best (slow)",
}
NAMES = tuple(TITLES)

Settings = dict[str, Any]


def _settling(rate: float) -> Settings:
    return {"schedule": "settling", "learning_rate": rate}


TUNED: dict[str, Settings] = {
    "mnist-small": _settling(0.015),
    "fashion-small": _settling(0.03),
    "fashion-shelves": _settling(0.03),
}
"""The rates at which `live` departs from `Recipe()`, so that a shared rate holds neither arm back.

`python -m benchmarks.fairness` checks them on validation data. The other bundled sets are fair at
the usual rate.
"""
_FEWEST_TO_SETTLE = 200

KL_WEIGHTS = {
    "fashion-small": 0.05,
    "fashion-dyed": 0.005,
    "moons": 0.015,
    "cifar10-jpeg-small": 0.05,  # At 0.15, GDVM collapses before it has learnt anything.
}
"""The sets on which `live` departs from its task's KL weight, β ÷ d.

`python -m benchmarks.fairness --weights` chooses them on validation data.
"""

_SHARE_OF_VARIANCE = 0.07
_LONG_VECTORS = 128  # Attributes. With fewer, as in AwA, the wide network is no clear gain.


def _tuned_rate(data: str, n_train: int) -> Settings:
    """With few examples, a settling rate peaks within a few steps, and that harms the CNN most."""
    if data in TUNED and n_train < _FEWEST_TO_SETTLE:
        return {"schedule": "constant", "learning_rate": 0.01}
    return TUNED.get(data, {})


def _task_beta(data: Dataset) -> Settings:
    return {"beta": beta} if (beta := TASKS[data.task].beta) else {}


def task_weight(data: Dataset) -> float:
    """The KL weight that suits the loss of this data's task."""
    return kl_weight.weight(_task_beta(data).get("beta", Recipe.beta), Recipe.latent_dim)


def _largest_weight(data: Dataset, head: str) -> float:
    """The most that a default KL weight may be on zero-shot data.

    Under a squared distance, z drops each direction in which the targets' variance is below half
    the KL weight. Long class vectors vary little in any one direction, least of all uncentred, as
    the ReLU head has them. So the limit is a share of their largest variance.
    """
    assert data.attributes is not None
    seen = np.isin(np.arange(len(data.classes)), data.pool.y)
    targets = ZeroShot.describing(data.attributes, seen, rectified=head == "relu").vectors[seen]
    variance = np.linalg.norm(targets - targets.mean(axis=0), ord=2) ** 2 / len(targets)
    return float(f"{_SHARE_OF_VARIANCE * variance:.1g}")


def sigma_start(data: Dataset) -> Settings:
    return {"initial_log_var": start} if (start := TASKS[data.task].initial_log_var) else {}


def _paper(network: str, optimizer: str, rate: float, **others: Any) -> Settings:
    named = {"network": network, "optimizer": optimizer, "learning_rate": rate}
    return named | {"latent_relu": "log-variance"} | others


# Each recipe is one point of the paper's grid. The paper gives no optimiser for AwA.
PAPER = {
    "mnist": _paper(
        "paper-mnist", "rmsprop", 0.001, latent_dim=64, beta=1.0, dropout=0.5, epochs=50
    ),
    "cifar10": _paper(
        "paper-cifar10", "sgd", 0.05, latent_dim=64, beta=1.0, dropout=0.2, epochs=200
    ),
    "nuswide": _paper("paper-nuswide", "adam", 0.001, latent_dim=512, beta=0.1, epochs=20),
    "awa": _paper("paper-awa", "adam", 0.0001, latent_dim=512, beta=0.01, epochs=20, head="relu"),
}


def _best(network: str, epochs: int, rate: float, decay: float, **others: Any) -> Settings:
    shared = {"schedule": "one-cycle", "optimizer": "muon", "latent_dim": 64}
    named = {"network": network, "epochs": epochs, "learning_rate": rate, "weight_decay": decay}
    return shared | named | {"augment": "augmentation" in others} | others


# Each recipe comes with the number of examples that its epochs suit. Eight times as many examples
# get a quarter of the epochs.
_BEST = {
    "grey": (500, _best("best-grey", 240, 0.01, 0.2, beta=10.0, augmentation="elastic")),
    "colour": (5000, _best("best-colour", 40, 0.02, 0.4, beta=1.0, augmentation="photo")),
    "vectors": (5000, _best("wide", 20, 0.002, 0.2, beta=0.3, optimizer="adamw", dropout=0.2)),
}


def best(data: Dataset, n_train: int) -> Settings:
    """The settings of the `best` recipe, with its epochs fitted to `n_train`."""
    kind = "vectors"
    if data.is_images:
        kind = "colour" if data.input_shape[0] == 3 else "grey"
    examples, settings = _BEST[kind]
    epochs = round(settings["epochs"] * (examples / max(n_train, 100)) ** (2 / 3))
    epochs = min(max(epochs, 5), MAX_EPOCHS)
    return settings | {"epochs": epochs} | _task_beta(data) | sigma_start(data)


def _tuned_live(name: str, data: Dataset, n_train: int, latent_dim: int) -> Settings:
    weight = KL_WEIGHTS.get(name) or task_weight(data)
    settings = {"beta": kl_weight.beta_for(weight, latent_dim)} | _tuned_rate(name, n_train)
    has_long_vectors = data.attributes is not None and data.attributes.shape[1] >= _LONG_VECTORS
    if has_long_vectors and not data.is_images:
        settings["network"] = "wide"  # It does better on unseen classes than the deeper `mlp`.
    return settings


def preset(
    name: str,
    data: str,
    n_train: int | None = None,
    loaded: Dataset | None = None,
    latent_dim: int | None = None,
    head: str | None = None,
) -> Settings:
    """The settings that the named recipe gives a `Recipe` on this data set.

    `loaded` is the data set, if it is at hand. `live` fits its rate to `n_train`, and `auto` and
    `best` their epochs. `live` and `auto` fit their β to `latent_dim`. On zero-shot data, every
    recipe lowers a β that would collapse z with this `latent_dim` and `head`.
    """
    loaded = loaded or catalogue.load(data)
    settings = untuned(name, data, n_train, loaded)
    if latent_dim is None:
        latent_dim = settings.get("latent_dim", Recipe.latent_dim)
    latent_dim = SETTINGS["latent_dim"].check("latent_dim", latent_dim)
    if name == "auto":
        settings["beta"] = kl_weight.carried(settings["beta"], settings["latent_dim"], latent_dim)
    if name == "live":
        settings |= _tuned_live(data, loaded, settings["n_train"], latent_dim)
    if loaded.task == "zeroshot":
        limit = _largest_weight(loaded, head or settings.get("head", Recipe.head))
        settings["beta"] = min(settings["beta"], kl_weight.beta_for(limit, latent_dim))
    return settings


def untuned(
    name: str, data: str, n_train: int | None = None, loaded: Dataset | None = None
) -> Settings:
    """The named recipe before `live` is tuned to the data set and the dimension.

    A study starts from these settings, since it does its own tuning and must be able to resume.
    """
    check_choice("recipe", name, NAMES)
    loaded = loaded or catalogue.load(data)
    if n_train is None:
        n_train = min(Recipe().n_train, capacity(loaded))
    settings: Settings = {"data": data, "n_train": n_train}
    if name == "auto":
        return settings | auto.model(loaded) | auto.length(n_train) | sigma_start(loaded)
    if name == "best":
        return settings | best(loaded, n_train)
    if name == "live":
        return settings | _task_beta(loaded)
    in_colour = loaded.is_images and loaded.input_shape[0] == 3
    return settings | PAPER[TASKS[loaded.task].paper or ("cifar10" if in_colour else "mnist")]


def preset_arms(name: str, named: Collection[str], arms: Iterable[ArmSpec]) -> list[ArmSpec]:
    """The arms as the named recipe trains them, given which settings the user has `named`.

    If β is left to `live` or `auto`, an arm with a dimension of its own gets the others' KL weight.
    """
    if name not in ("live", "auto") or "beta" in named:
        return list(arms)
    return [arm.at_shared_weight() for arm in arms]
