"""GDVMClassifier's defaults against MLPClassifier's, on every CSV table in a folder.

The label is a table's last column. All models get the same folds, imputing and scaling.
"""

import argparse
import math
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.common import report
from gdvm import GDVMClassifier
from gdvm.analysis.intervals import from_summary

FOLDS = 5

Array = NDArray[Any]


def stopped_early(x: Array, y: Array, seed: int) -> Any:
    """An MLP with our width, batch and rate, whose epochs a held-out fifth chooses.

    MLPClassifier's own early stopping goes by accuracy and does not refit, which is weaker.
    """

    def new(**more: int) -> Any:
        size = min(100, len(train))
        return MLPClassifier(
            (512,), batch_size=size, learning_rate_init=0.003, random_state=seed, **more
        )

    train, held_out, known, truth = train_test_split(
        x, y, test_size=0.2, stratify=y, random_state=seed
    )
    model, lowest, best = new(), math.inf, 0
    for epoch in range(1, 1000):
        model.partial_fit(train, known, classes=np.unique(y))
        if (loss := log_loss(truth, model.predict_proba(held_out))) < lowest - 1e-3:
            lowest, best = loss, epoch
        if epoch - best >= max(60 / math.ceil(len(train) / 100), best / 2):
            break
    return new(max_iter=best, n_iter_no_change=best).fit(x, y)


MODELS: dict[str, Callable[[Array, Array, int], Any]] = {
    "GDVMClassifier": lambda x, y, seed: GDVMClassifier(random_state=seed).fit(x, y),
    'variant="cnn"': lambda x, y, seed: GDVMClassifier(variant="cnn", random_state=seed).fit(x, y),
    "MLPClassifier": lambda x, y, seed: MLPClassifier(random_state=seed).fit(x, y),
    "MLP with early stopping": stopped_early,
    "LogisticRegression": lambda x, y, _: LogisticRegression().fit(x, y),
}


def read(path: Path) -> tuple[Array, Array]:
    table = pd.read_csv(path, header=None, dtype=str)
    x = table.iloc[:, :-1].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    first = int(np.isnan(x[0]).all())  # A header has no numbers.
    return x[first:], np.unique(table.iloc[first:, -1], return_inverse=True)[1]


def scores(x: Array, y: Array, train: Array, test: Array, seed: int) -> list[tuple[float, float]]:
    """Each model's accuracy in percent and log-loss on one fold."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    scale = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(x[train])
    known, new = scale.transform(x[train]), scale.transform(x[test])
    answers = (fit(known, y[train], seed).predict_proba(new) for fit in MODELS.values())
    return [(100 * np.mean(p.argmax(axis=1) == y[test]), log_loss(y[test], p)) for p in answers]


def margin(differences: Array) -> float:
    """Half a 95% interval for the mean of (tables, folds), allowing for the folds' overlap."""
    tables, folds = differences.shape
    deviations = (differences.std(axis=1, ddof=1) / tables).tolist()
    return from_summary(differences.mean(), deviations, folds, 1 / (FOLDS - 1)).margin or 0.0


def show(name: str, means: Array) -> None:
    print(f"{name:24}", *(f"{accuracy:13.1f} {loss:.3f}" for accuracy, loss in means), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=2, help=f"of {FOLDS}-fold cross-validation")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 4))
    args = parser.parse_args()
    if not (paths := sorted(args.folder.glob("*.csv"))):
        parser.error(f"{args.folder} has no CSV files.")
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=args.repeats, random_state=0)
    print(f"{'accuracy, log-loss':24}", *(f"{name:>19}" for name in MODELS))
    tables = []
    for path in paths:
        x, y = read(path)
        work = (delayed(scores)(x, y, *rows, seed) for seed, rows in enumerate(folds.split(x, y)))
        tables.append(Parallel(args.jobs)(work))
        show(path.stem, np.mean(tables[-1], axis=0))
    results = np.array(tables)  # (tables, folds, models, measures)
    show("mean", results.mean(axis=(0, 1)))
    gains = {name: results[:, :, 0] - results[:, :, k] for k, name in enumerate(MODELS) if k}
    for name, gain in gains.items():
        accuracy, loss = gain[..., 0], gain[..., 1]
        print(
            f"GDVMClassifier − {name}: accuracy {accuracy.mean():+.1f} ± {margin(accuracy):.1f}, "
            f"log-loss {loss.mean():+.3f} ± {margin(loss):.3f}"
        )
    accuracy, loss = gains["MLPClassifier"].mean(axis=(0, 1))
    met = [
        report("accuracy against MLPClassifier, points", accuracy, least=0),
        report("log-loss against MLPClassifier", loss, most=0),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
