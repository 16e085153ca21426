"""A table of typed columns, as a reader hands it on."""

from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

Kind = Literal["numeric", "nominal", "text", "date"]


class Column(NamedTuple):
    name: str
    kind: Kind
    values: NDArray[Any]
    """Numeric: float64, NaN if missing. Nominal: int64 indices into `categories`, -1 if missing.
    Text and dates: strings as written, None if missing."""
    categories: tuple[str, ...] = ()


class Table(NamedTuple):
    name: str
    columns: tuple[Column, ...]
