"""Where should σ start? GDVM's validation score by `initial_log_var`, in each use of it.

    python -m benchmarks.initial_sigma [USE ...] [--seeds N]

Every start gets the same seeds. No test example is scored.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean

import torch
from sklearn import datasets
from sklearn.metrics import f1_score, log_loss
from sklearn.model_selection import train_test_split

from gdvm import GDVMClassifier, Recipe, Trainer
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.studies.verdict import splits
from gdvm.training import examples, presets

STARTS = (0.0, -3.0, -6.0)
FIRST_SEED = 10  # Test scores use seeds 0 to 9.

Scores = tuple[float, float]
"""Accuracy or micro-F1, and the task's loss."""


def validated(recipe: Recipe) -> Scores:
    trainer = Trainer(recipe, "cpu")
    while not trainer.finished:
        trainer.step()
    metrics = trainer.frame().metrics
    return metrics[examples.task(recipe).metric], metrics["loss"]


def named(recipe: str, data: str, start: float, seed: int) -> Scores:
    usual = Recipe(**presets.preset(recipe, data))
    return validated(replace(usual, initial_log_var=start, seed=seed))


def verdict(data: str, start: float, seed: int) -> Scores:
    """Score a verdict's GDVM at the middle one of its three values of β."""
    study = splits.design(data)
    settings = study.settings | splits.choices(study, "gdvm")[1]
    settings |= {"n_train": examples.capacity(catalogue.load(data)), "initial_log_var": start}
    return validated(Recipe(data=data, seed=seed, **settings))


def estimator(data: str, start: float, seed: int) -> Scores:
    class Started(GDVMClassifier):
        def _recipe(self, data: Dataset) -> Recipe:
            return replace(super()._recipe(data), initial_log_var=start)

    if data in catalogue.CATALOGUE:
        (x, y), (held_out, truth) = catalogue.load(data).pool, catalogue.load(data).validation
    else:
        x, y = getattr(datasets, f"load_{data}")(return_X_y=True)
        x, held_out, y, truth = train_test_split(
            x, y, train_size=0.3, stratify=y, random_state=seed
        )
    model = Started(device="cpu", random_state=seed).fit(x, y)
    shares = model.predict_proba(held_out)
    loss = log_loss(truth.ravel(), shares.ravel()) if y.ndim == 2 else log_loss(truth, shares)
    return f1_score(truth, model.predict(held_out), average="micro"), loss


_BY_TASK = ["fashion-dyed", "awa-surf", "fashion-shelves", "scene", "mnist-small"]
USES: dict[str, tuple[Callable[[str, float, int], Scores], list[str]]] = {
    "lab": (partial(named, "live"), _BY_TASK),
    "best": (partial(named, "best"), ["awa-surf"]),
    "verdict": (verdict, _BY_TASK),
    "estimator": (estimator, ["wine", "breast_cancer", "digits", "scene"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("uses", nargs="*", default=USES, help=", ".join(USES))
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    torch.set_num_threads(1)
    for use in args.uses:
        score, sets = USES[use]
        for data in sets:
            for start in STARTS:
                by_seed = [score(data, start, FIRST_SEED + k) for k in range(args.seeds)]
                shares, losses = zip(*by_seed, strict=True)
                listed = " ".join(f"{share:.1%}" for share in shares)
                line = f"{fmean(shares):.1%} ({listed}), loss {fmean(losses):.3f}"
                print(f"{use}, {data}, from {start:g}: {line}", flush=True)


if __name__ == "__main__":
    main()
