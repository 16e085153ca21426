"""The named recipes, `live`, `paper` and `best`, as they apply to a data set."""

from collections.abc import Collection
from typing import Any

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import check_choice
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.spec.tasks import TASKS
from gdvm.training.examples import capacity
from gdvm.training.recipe import Recipe

TITLES = {"live": "Live: trains in seconds", "paper": "The paper’s (slow)", "best": "Best (slow)"}
NAMES = tuple(TITLES)

Settings = dict[str, Any]


def _settling(rate: float) -> Settings:
    return {"schedule": "settling", "learning_rate": rate}


TUNED: dict[str, Settings] = {
    "mnist-small": _settling(0.015),
    "fashion-small": _settling(0.03),
    "fashion-shelves": _settling(0.03),
    "cifar10-jpeg-small": {"beta": 0.1},  # At 0.3, GDVM collapses before it has learnt anything.
}
"""Where `live` departs from `Recipe()`, so that neither arm is held back by a shared setting.

`python -m benchmarks.fairness` checks each on validation data. The other bundled sets are fair
as they are.
"""
_FEWEST_TO_SETTLE = 200


def _tuned(data: str, n_train: int) -> Settings:
    """With few examples a settling rate peaks within a few steps, and that harms the CNN most."""
    tuned = TUNED.get(data, {})
    is_short = "schedule" in tuned and n_train < _FEWEST_TO_SETTLE
    return {"schedule": "constant", "learning_rate": 0.01} if is_short else tuned


def _for_task(data: Dataset) -> Settings:
    return {"beta": beta} if (beta := TASKS[data.task].beta) else {}


def sigma_start(data: Dataset) -> Settings:
    return {"initial_log_var": start} if (start := TASKS[data.task].initial_log_var) else {}


def _paper(network: str, optimizer: str, rate: float, **others: Any) -> Settings:
    return {"network": network, "optimizer": optimizer, "learning_rate": rate} | {
        "latent_relu": "log-variance",
        **others,
    }


# Each is one point of the paper's grid. It gives no optimiser for AwA.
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
    own = {"network": network, "epochs": epochs, "learning_rate": rate, "weight_decay": decay}
    return shared | own | {"augment": "augmentation" in others} | others


# Each with the examples that its epochs suit. Eight times as many get a quarter of the epochs.
_BEST = {
    "grey": (500, _best("best-grey", 240, 0.01, 0.2, beta=10.0, augmentation="elastic")),
    "colour": (5000, _best("best-colour", 40, 0.02, 0.4, beta=1.0, augmentation="photo")),
    "vectors": (5000, _best("wide", 20, 0.002, 0.2, beta=0.3, optimizer="adamw", dropout=0.2)),
}


def best(data: Dataset, n_train: int) -> Settings:
    kind = "vectors" if not data.is_images else "colour" if data.input_shape[0] == 3 else "grey"
    examples, settings = _BEST[kind]
    epochs = round(settings["epochs"] * (examples / max(n_train, 100)) ** (2 / 3))
    epochs = min(max(epochs, 5), MAX_EPOCHS)
    return settings | {"epochs": epochs} | _for_task(data) | sigma_start(data)


def preset(
    name: str, data: str, n_train: int | None = None, loaded: Dataset | None = None
) -> Settings:
    """The settings in which the named recipe differs from `Recipe()` on this data set.

    `best` suits its epochs to `n_train`. `loaded` is the data set, if it is at hand.
    """
    check_choice("recipe", name, NAMES)
    loaded = loaded or catalogue.load(data)
    if n_train is None:
        n_train = min(Recipe().n_train, capacity(loaded))
    settings: Settings = {"data": data, "n_train": n_train}
    if name == "best":
        return settings | best(loaded, n_train)
    if name == "live":
        return settings | _for_task(loaded) | _tuned(data, n_train)
    in_colour = loaded.is_images and loaded.input_shape[0] == 3
    return settings | PAPER[TASKS[loaded.task].paper or ("cifar10" if in_colour else "mnist")]


def implied(name: str, given: Collection[str]) -> Settings:
    """What follows from naming these settings: `live` keeps a rate that is named constant."""
    is_constant = name == "live" and "learning_rate" in given and "schedule" not in given
    return {"schedule": "constant"} if is_constant else {}


def untuned(name: str, data: str, n_train: int | None = None) -> Settings:
    """Like `preset`, without `TUNED`. A study searches for its own rate, and must resume."""
    settings, tuned = preset(name, data, n_train), TUNED.get(data, {}) if name == "live" else {}
    return {key: value for key, value in settings.items() if key not in tuned}
