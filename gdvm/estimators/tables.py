"""Encode arrays and data frames for the networks, in the same way as the app encodes a table."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from gdvm.data.own import vectorizer
from gdvm.data.own.formats.numbers import NO_NUMBER
from gdvm.data.own.inference.features import Feature
from gdvm.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_NUMERIC_SHARE = 0.9
_FEW_CATEGORIES = 20  # So many categories are kept however seldom each occurs.
_CHUNK = 10**7  # Cells encoded at once. The limit on a file's size does not apply to an array.

Kind = Literal["number", "date", "category", "unused"]


def is_frame(x: Any) -> bool:
    return hasattr(x, "iloc") and x.ndim == 2


def _parsed(column: "pd.Series[Any]") -> tuple[NDArray[Any], "pd.Series[Any]"]:
    """The column as numbers, and those of its cells that are neither a number nor a gap."""
    import pandas as pd

    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan), column.iloc[:0]
    cells = column.astype(object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    others = cells[np.isnan(numbers)].dropna()
    return numbers, others[~others.astype(str).str.strip().str.lower().isin(NO_NUMBER)]


def _kind(column: "pd.Series[Any]") -> Kind:
    from pandas.api.types import infer_dtype

    if column.dtype == "category":
        return "category"
    if infer_dtype(column) in ("date", "datetime", "datetime64"):
        return "date"
    numbers, words = _parsed(column)
    count = np.count_nonzero(~np.isnan(numbers))
    if count >= _NUMERIC_SHARE * (count + len(words)):
        return "number"
    if column.nunique() <= max(_FEW_CATEGORIES, column.count() / 2):
        return "category"
    warnings.warn(
        f"Column {column.name!r} is left out: its values, such as {words.iloc[0]!r}, seldom "
        "repeat, as in identifiers or free text. Drop it, or turn it into numbers.",
        stacklevel=2,
    )
    return "unused"


def _name(category: object) -> str:
    # One gap turns a column of whole numbers into floats, which must not rename them.
    whole = isinstance(category, float) and category.is_integer()
    return f"{category:.0f}" if whole else str(category)


def _feature(column: "pd.Series[Any]", kind: Kind) -> Feature:
    import pandas as pd

    name = str(column.name)
    if kind == "category":
        codes, categories = column.astype(object).factorize()
        return Feature(name, tuple(map(_name, categories)), np.where(codes < 0, np.nan, codes))
    if kind == "date":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    numbers, words = _parsed(column)
    if np.isinf(numbers).any():
        raise InputError(f"Column {name!r} contains infinity. Replace it with a number or NaN.")
    if len(words):
        warnings.warn(
            f"Column {name!r} holds numbers, so {len(words)} of its cells, such as "
            f"{words.iloc[0]!r}, count as gaps. If it holds categories, use astype('category').",
            stacklevel=2,
        )
    return Feature(name, None, numbers)


class TableEncoder:
    """Learns from the training rows how to fill gaps, scale numbers and encode categories."""

    def __init__(self, training: Any) -> None:
        self._kinds = (
            [_kind(column) for _, column in training.items()] if is_frame(training) else []
        )
        if not (features := self._features(training)):
            raise InputError("X has no usable column. It needs numbers, or categories that recur.")
        self._steps = vectorizer.fit(features, np.arange(len(features[0].values)))

    def transform(self, rows: Any) -> NDArray[np.float32]:
        features = self._features(rows)
        count, chunk = len(features[0].values), max(1, _CHUNK // vectorizer.width(self._steps))
        parts = (
            [feature._replace(values=feature.values[start : start + chunk]) for feature in features]
            for start in range(0, count, chunk)
        )
        return np.concatenate([vectorizer.apply(self._steps, part) for part in parts])

    def _features(self, rows: Any) -> Sequence[Feature]:
        if not self._kinds:
            try:
                floats = np.asarray(rows, np.float64, order="F")
            except ValueError as error:
                raise InputError(f"X: {error}. Pass text columns in a data frame.") from None
            numbers = check_array(floats, ensure_all_finite="allow-nan", input_name="X")
            return [Feature(str(k), None, values) for k, values in enumerate(numbers.T)]
        import pandas as pd

        columns = zip(pd.DataFrame(rows).items(), self._kinds, strict=True)
        return [_feature(column, kind) for (_, column), kind in columns if kind != "unused"]
