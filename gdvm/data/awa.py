"""Animals with Attributes."""

from pathlib import Path

import numpy as np

from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import stratified_order


def surf(listed: Path, features: Path) -> Dataset:
    classes, predicates = (
        (listed.parent / f"{name}.txt").read_text().split()[1::2]
        for name in ("classes", "predicates")
    )
    unseen = [classes.index(n) for n in (listed.parent / "testclasses.txt").read_text().split()]
    matrix = np.loadtxt(listed.parent / "predicate-matrix-continuous.txt")
    matrix = np.where(matrix == -1, matrix.mean(axis=0, where=matrix != -1), matrix)
    with np.load(features, allow_pickle=False) as file:
        counts, y = file["X"].astype(np.float64), file["y"].astype(np.int64)
    x = np.sqrt(counts / counts.sum(axis=1, keepdims=True)) * np.sqrt(counts.shape[1])
    rng = np.random.default_rng(0)
    seen = np.setdiff1d(np.arange(len(classes)), unseen)
    withheld = rng.choice(seen, len(seen) // 5, replace=False)
    tested, validated = np.isin(y, unseen), np.isin(y, withheld)
    for label in np.setdiff1d(seen, withheld):
        validated[rng.permutation(np.flatnonzero(y == label))[:5]] = True
    whole = Split(x.astype(np.float32), y)
    validation, test = (
        whole.take(np.flatnonzero(rows)[stratified_order(y[rows], rng)])
        for rows in (validated, tested)
    )
    return Dataset(
        tuple(name.replace("+", " ") for name in classes),
        whole.take(~(tested | validated)),
        validation,
        test,
        attributes=matrix.astype(np.float32),
        attribute_names=tuple(predicates),
    )
