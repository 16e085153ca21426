"""The studies that make up a data set's landscape. Every arm tries the same learning rates."""

from typing import Any, NamedTuple

from gdvm.data.dataset import Dataset
from gdvm.errors import InputError
from gdvm.spec import kl_weight
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.spec.recipe import DEFAULTS
from gdvm.spec.tasks import TASKS
from gdvm.studies.grid.study import Study
from gdvm.training.examples import capacity

SIZES = (100, 300, 1000)
DIMENSIONS = (2, 4, 8, 64)
WEIGHTS = (0.0015, 0.005, 0.015, 0.05, 0.15, 0.5, 1.5)
"""Values of β ÷ d, from too weak to collapse."""
TUNED_WEIGHTS = 3
"""A tuned GDVM is chosen from this many middle weights, as many as a rival has strengths."""
RIVAL_STRENGTHS = {"dropout": [0.1, 0.3, 0.5], "label_smoothing": [0.03, 0.1, 0.3]}
RATES: list[dict[str, list[Any]]] = [
    {"schedule": ["constant"], "learning_rate": [0.01]},
    {"schedule": ["settling"], "learning_rate": [0.005, 0.015, 0.03]},
]
SEEDS = 5
TUNING_SEEDS = 2


class Part(NamedTuple):
    """One study of the landscape. `kind` is "gdvm", "cnn", or the setting that makes a rival."""

    kind: str
    study: Study


def sizes(data: Dataset) -> list[int]:
    """The usual training sizes that the data allows. A smaller set ends with all its examples."""
    fewest, most = len(data.classes) if data.task == "multiclass" else 1, capacity(data)
    if most < fewest:
        raise InputError(f"A landscape needs an example of each class, and there are only {most}.")
    return sorted({min(max(size, fewest), most) for size in SIZES})


def weights(data: Dataset) -> list[float]:
    """The values of β ÷ d. They shrink with β for a task whose loss is smaller."""
    scale = (TASKS[data.task].beta or DEFAULTS["beta"]) / DEFAULTS["beta"]
    return [_rounded(scale * weight) for weight in WEIGHTS]


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")


def parts(name: str, data: Dataset) -> list[Part]:
    def study(variant: str, vary: dict[str, list[Any]], strengths: dict[str, list[float]]) -> Study:
        return Study(
            data=name,
            variants=[variant],
            seeds=SEEDS,
            tuning_seeds=TUNING_SEEDS,
            validation="fixed",
            vary={"n_train": sizes(data)} | vary,
            search=[rates | strengths for rates in RATES],
        )

    dimensions = {"latent_dim": list(DIMENSIONS)}
    planned = [Part(BASELINE, study(BASELINE, dimensions, {}))]
    for dimension in DIMENSIONS:
        betas = [kl_weight.beta_for(weight, dimension) for weight in weights(data)]
        planned.append(Part(METHOD, study(METHOD, {"latent_dim": [dimension], "beta": betas}, {})))
    for setting, strengths in RIVAL_STRENGTHS.items():
        if setting != "label_smoothing" or data.task == "multiclass":
            planned.append(Part(setting, study(BASELINE, dimensions, {setting: strengths})))
    return planned
