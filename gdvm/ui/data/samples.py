"""The Data page's sample data sets, built as the files that a user would upload."""

import csv
import io
from collections.abc import Callable
from functools import cache

from gdvm.data import catalogue
from gdvm.export.parts import zipped
from gdvm.plots.thumbnails import png

_DIGITS = 300


@cache
def _digits() -> dict[str, bytes]:
    data = catalogue.load("mnist-small")
    examples = enumerate(zip(*data.pool.take(slice(_DIGITS)), strict=True))
    images = {f"{data.classes[y]}/{index:03}.png": png(x[0]) for index, (x, y) in examples}
    return {"digits.zip": zipped(images)}


@cache
def _tumours() -> dict[str, bytes]:
    """The Wisconsin diagnostic data of Wolberg, Street and Mangasarian, from scikit-learn."""
    from sklearn.datasets import load_breast_cancer

    data, buffer = load_breast_cancer(), io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow([*data.feature_names, "diagnosis"])
    writer.writerows(
        [*x, data.target_names[y]] for x, y in zip(data.data, data.target, strict=True)
    )
    return {"tumours.csv": buffer.getvalue().encode()}


SAMPLES: dict[str, Callable[[], dict[str, bytes]]] = {
    f"{_DIGITS} digits": _digits,
    "A table": _tumours,
}
