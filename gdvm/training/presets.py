"""The named recipes, `live` and `paper`, as they apply to a data set."""

from typing import Any

from gdvm.data import catalogue
from gdvm.errors import check_choice
from gdvm.training.examples import capacity
from gdvm.training.recipe import Recipe

NAMES = ("live", "paper")

Settings = dict[str, Any]

# The other tasks' losses are smaller than a cross-entropy, so the same β weighs more.
_LIVE: dict[str, Settings] = {
    "multiclass": {},
    "multilabel": {"beta": 0.03},
    "zeroshot": {"beta": 0.03},
}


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


def preset(name: str, data: str) -> Settings:
    """The settings in which the named recipe differs from `Recipe()` on this data set."""
    check_choice("recipe", name, NAMES)
    loaded = catalogue.load(data)
    settings: Settings = {"data": data, "n_train": min(Recipe().n_train, capacity(loaded))}
    if name == "live":
        return settings | _LIVE[loaded.task]
    if loaded.task != "multiclass":
        return settings | PAPER["awa" if loaded.task == "zeroshot" else "nuswide"]
    in_colour = loaded.is_images and loaded.input_shape[0] == 3
    return settings | PAPER["cifar10" if in_colour else "mnist"]
