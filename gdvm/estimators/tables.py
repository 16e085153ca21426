"""Encode arrays and data frames for the networks, in the same way as the app encodes a table."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from gdvm.data.own import model_columns, vectorizer
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import numbers
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.inference import features
from gdvm.data.own.inference.features import Feature
from gdvm.data.own.raw_table import Column, RawTable, row_numbers, unique_names
from gdvm.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_CHUNK = 10**7  # Cells encoded at once. The limit on a file's size does not apply to an array.


def is_frame(x: Any) -> bool:
    return hasattr(x, "iloc") and x.ndim == 2


def _column(name: str, cells: "pd.Series[Any]") -> Column:
    """The column as a file's reader would return it. Dates and durations become seconds."""
    import pandas as pd

    if pd.api.types.infer_dtype(cells) in ("date", "datetime", "datetime64"):
        cells = pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC")
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    if cells.dtype.kind not in "iuf":
        values = cells.astype(object).where(cells.notna(), None)
        return Column.of(name, values, nominal=cells.dtype == "category")
    if np.isinf(floats := cells.to_numpy(float, na_value=np.nan)).any():
        raise InputError(f"Column {name!r} contains infinity. Replace it with a number or NaN.")
    return Column(name, floats)


def _table(frame: "pd.DataFrame", names: Sequence[str]) -> RawTable:
    pairs = zip(names, frame.items(), strict=True)
    columns = tuple(_column(name, cells) for name, (_, cells) in pairs)
    return RawTable("X", columns, row_numbers(len(frame)))


def _array_features(rows: Any) -> list[Feature]:
    try:
        floats = np.asarray(rows, np.float64, order="F")
    except ValueError as error:
        raise InputError(f"X: {error}. Pass text columns in a data frame.") from None
    checked = check_array(floats, ensure_all_finite="allow-nan", input_name="X")
    return [Feature(str(k), None, values) for k, values in enumerate(checked.T)]


def _warn(notes: ImportNotes) -> None:
    left_out = (f"Column {name!r} is left out ({reason})." for name, reason in notes.left_out)
    for message in (*left_out, *notes.warnings):
        warnings.warn(message, stacklevel=2)


class TableEncoder:
    """Learns from the training rows how to fill gaps, scale numbers and encode categories."""

    def __init__(self, training: Any) -> None:
        self._names = unique_names([*map(str, training.columns)]) if is_frame(training) else []
        if self._names:
            table, notes = _table(training, self._names), ImportNotes()
            declared = tuple(column.name for column in table.columns if column.nominal)
            columns = features.read(table, table.columns, Choices(use=declared), notes)
            _warn(notes)
        else:
            columns = _array_features(training)
        if not columns:
            raise InputError("X has no usable column. It needs numbers, or categories that recur.")
        self._steps = vectorizer.fit(columns, np.arange(len(columns[0].values)))

    def transform(self, rows: Any) -> NDArray[np.float32]:
        columns = self._frame_features(rows) if self._names else _array_features(rows)
        count, chunk = len(columns[0].values), max(1, _CHUNK // vectorizer.width(self._steps))
        parts = (
            [column._replace(values=column.values[start : start + chunk]) for column in columns]
            for start in range(0, count, chunk)
        )
        return np.concatenate([vectorizer.apply(self._steps, part) for part in parts])

    def _frame_features(self, rows: Any) -> list[Feature]:
        import pandas as pd

        table, notes = _table(pd.DataFrame(rows), self._names), ImportNotes()
        by_name, mark = (
            dict(zip(self._names, table.columns, strict=True)),
            numbers.decimal_mark(table, Choices()),
        )
        columns = [
            model_columns.read(by_name[step["name"]], step, mark, table, notes)
            for step in self._steps
        ]
        _warn(notes)
        return columns
