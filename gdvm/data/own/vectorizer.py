"""Turn a table's columns into a network's input vectors, with statistics of the training rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import limits, spellings
from gdvm.data.own.inference.features import Feature

Step = dict[str, Any]
"""How to encode a column: its "name", and "categories" or "fill", "mean", "scale" and "clip".

"low" and "high" are the ends of the training values.
"""

VERSION = 1
"""The version of the JSON that `catalogue.preprocessing` returns."""

MOST_CATEGORIES = 50
_CLIP = 10.0  # In standard deviations. One mistyped value should not swamp a batch.
_FAR = 3.0  # Standard deviations beyond the training values.


def _step(feature: Feature, rows: NDArray[np.intp]) -> Step:
    values = feature.values[rows]
    known = values[~np.isnan(values)]
    if feature.categories is not None:
        counts = np.bincount(known.astype(np.intp), minlength=1)
        commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
        names = [feature.categories[index] for index in sorted(commonest) if counts[index]]
        return {"name": feature.name, "categories": names}
    fill = float(np.median(known)) if len(known) else 0.0
    values = np.nan_to_num(values, nan=fill)
    scale = float(values.std()) if np.ptp(values) else 0.0
    statistics = {"fill": fill, "mean": float(values.mean()), "scale": scale or 1.0}
    statistics |= {"low": float(values.min()), "high": float(values.max())}
    # The weights for a column that never varied in training stay random, so it must stay zero.
    return {"name": feature.name, **statistics, "clip": _CLIP if scale else 0.0}


def fit(features: Sequence[Feature], rows: NDArray[np.intp]) -> list[Step]:
    return [_step(feature, rows) for feature in features]


def width(steps: Sequence[Step]) -> int:
    return sum(max(1, len(step.get("categories", ()))) for step in steps)


def _check_cells(rows: int, inputs: int) -> None:
    limits.check("cells", rows * inputs, "With a column for each category, the table")


def check_size(features: Sequence[Feature]) -> None:
    """Refuse a table whose input vectors could be too large, whichever rows are trained on."""
    widths = (min(len(feature.categories or ()), MOST_CATEGORIES) or 1 for feature in features)
    _check_cells(len(features[0].values), sum(widths))


def category_indices(step: Step, written: Sequence[str]) -> list[int]:
    """The index of each text among the step's categories, or -1. "1" may match "True"."""
    exact = {name: index for index, name in enumerate(step["categories"])}
    folded = {name.casefold(): index for name, index in exact.items()}
    meaning = partial(spellings.loose_form, is_answer=spellings.are_yes_and_no(exact))
    by_meaning = {meaning(name): index for name, index in exact.items()}
    return [exact.get(n, folded.get(n.casefold(), by_meaning.get(meaning(n), -1))) for n in written]


def far_rows(step: Step, values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The indices of values far outside the training range, where the model has seen nothing."""
    margin = _FAR * step["scale"]
    return np.flatnonzero((values < step["low"] - margin) | (values > step["high"] + margin))


def apply(steps: Sequence[Step], features: Sequence[Feature]) -> NDArray[np.float32]:
    """Encode the columns: numbers standardised, and categories one-hot.

    A missing or new category sets none of its column's inputs.
    """
    rows = len(features[0].values)
    _check_cells(rows, width(steps))
    x = np.zeros((rows, width(steps)), np.float32)
    offset = 0
    for step, feature in zip(steps, features, strict=True):
        if "categories" in step:
            lookup = np.array([*category_indices(step, feature.categories or ()), -1])
            codes = lookup[np.nan_to_num(feature.values, nan=-1).astype(np.intp)]
            x[codes >= 0, offset + codes[codes >= 0]] = 1
        else:
            values = np.nan_to_num(feature.values, nan=step["fill"])
            x[:, offset] = np.clip(
                (values - step["mean"]) / step["scale"], -step["clip"], step["clip"]
            )
        offset += width([step])
    return x
