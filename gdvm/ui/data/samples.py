"""Samples to try, as the files that someone would upload."""

import csv
import io
import zipfile
from collections.abc import Callable
from functools import cache

from gdvm.data import catalogue

_DIGITS = 300


@cache
def _digits() -> dict[str, bytes]:
    from PIL import Image

    data, buffer = catalogue.load("mnist-small"), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, (x, y) in enumerate(zip(*data.pool.take(slice(_DIGITS)), strict=True)):
            with archive.open(f"{data.classes[y]}/{index:03}.png", "w") as file:
                Image.fromarray(x[0]).save(file, "PNG")
    return {"digits.zip": buffer.getvalue()}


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
