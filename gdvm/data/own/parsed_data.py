"""The examples read from a user's files, with notes on the guesses made, before they are stored."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data.groups import Rows, strata
from gdvm.data.own import splits, vectorizer
from gdvm.data.own.formats.images import Images
from gdvm.data.own.import_notes import Omitted
from gdvm.data.own.inference.attributes import Attributes
from gdvm.data.own.inference.features import Feature
from gdvm.data.own.inference.leaks import Leak
from gdvm.data.own.inference.leaks import find as find_leaks
from gdvm.data.own.inference.pixels import PixelLayout
from gdvm.data.own.raw_table import RawTable
from gdvm.data.own.source_rows import Cells

PREVIEW_ROWS = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class ParsedData:
    title: str
    classes: tuple[str, ...]
    y: NDArray[Any]
    """int64 indices into `classes`, or for multi-label data bool (n, classes)."""
    parts: NDArray[np.int8]
    """The user's own split: TRAIN, VALIDATION or TEST for each example."""
    groups: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    """For each example, the index of the first one in its group. `inference.grouping` sets it."""
    grouping: tuple[str, ...] = ()
    """Sentences on what was grouped, and why."""
    first_splits: bool = False
    """Whether to split as format 1 did, so that stored arms keep their examples."""
    images: Images | None = None
    photos: tuple[bytes, ...] = ()
    """A large JPEG copy of each image, for a backbone. It is empty for a small image."""
    layout: PixelLayout | None = None
    """The arrangement of the pixels, if the images were given as rows of a table."""
    white: float | None = None
    """The value that became white, if the images have more than 8 bits and fewer than 16."""
    features: tuple[Feature, ...] = ()
    words: dict[str, NDArray[np.int32]] = field(default_factory=dict)
    """For each column of numbers that also has words: which word each row has, or 0 for none."""
    sources: Cells = field(default_factory=dict)
    """Each example's file or row number, and the columns that name it."""
    attributes: Attributes | None = None
    tasks: tuple[str, ...] = ("multiclass",)
    """The tasks that the user could choose for this data."""
    label: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    header: bool | None = None
    sheets: tuple[str, ...] = ()
    preview: dict[str, list[str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    skipped: tuple[Omitted, ...] = ()
    left_out: tuple[Omitted, ...] = ()

    @property
    def kind(self) -> str:
        return "table" if self.images is None else "images"

    @property
    def task(self) -> str:
        if self.attributes:
            return "zeroshot"
        return "multilabel" if self.y.ndim == 2 else "multiclass"

    @property
    def n_samples(self) -> int:
        return len(self.y)

    @property
    def counts(self) -> tuple[int, ...]:
        counts = self.y.sum(axis=0) if self.y.ndim == 2 else np.bincount(self.y)
        return tuple(counts.tolist())

    @property
    def is_photos(self) -> bool:
        return sum(map(bool, self.photos)) > len(self.photos) / 2

    @cached_property
    def leaks(self) -> tuple[Leak, ...]:
        if not self.features:
            return ()
        return tuple(find_leaks(self.features, self.words, self.y, self.groups))

    def own_parts(self, form: str = "") -> NDArray[np.int8]:
        """The user's own split, as far as it holds. It is all TRAIN if there is none."""
        parts = splits.given_parts(self.parts, self.groups)
        is_useless = self.attributes and not splits.has_unseen_test(self.y, parts)
        return np.zeros_like(parts) if is_useless or (form and self.first_splits) else parts

    def divide(self, form: str = "") -> splits.Division:
        by_first = strata(self.y)[self.groups] if self.first_splits else None
        parts, zeroshot = self.own_parts(form), bool(self.attributes)
        return splits.divide(self.y, self.groups, parts, form, zeroshot=zeroshot, strata=by_first)

    @cached_property
    def input_shape(self) -> tuple[int, ...]:
        """The shape of one input. A table has an input for each category of a column.

        A split may have fewer inputs, if its training rows lack the rarest categories.
        """
        if self.images is not None:
            return self.images.shape[1:]
        return (vectorizer.width(vectorizer.fit(self.features, np.arange(self.n_samples))),)

    def thumbnails(self, per_class: int = 8) -> dict[str, NDArray[np.uint8]]:
        """Each class's first images, as (k, side, side, 3). A table has none."""
        if self.images is None:
            return {}
        by_class = {}
        for index, name in enumerate(self.classes):
            rows = np.flatnonzero(self.y[:, index] if self.y.ndim == 2 else self.y == index)
            tiles = self.images[rows[:per_class]].transpose(0, 2, 3, 1)
            by_class[name] = tiles.repeat(3 // tiles.shape[3], axis=3)
        return by_class

    def rows(self, n: int = 10) -> dict[str, list[str]]:
        """The first cells of each column, as they were written."""
        return {name: cells[:n] for name, cells in self.preview.items()}

    def summary(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "n_samples": self.n_samples,
            "input_shape": list(self.input_shape),
            "classes": list(self.classes),
            "notes": [*self.warnings, *self.notes],
            "warnings": list(self.warnings),
            "leaks": [list(leak.columns) for leak in self.leaks],
            "grouping": list(self.grouping),
            "title": self.title,
            "kind": self.kind,
            "counts": list(self.counts),
            "label": list(self.label),
            "features": [feature.name for feature in self.features],
            "attributes": list(self.attributes.names) if self.attributes else [],
            "left_out": [entry._asdict() for entry in self.left_out],
            "skipped": [entry._asdict() for entry in self.skipped],
        }


def table_fields(table: RawTable) -> dict[str, Any]:
    """The fields of `ParsedData` that show the table."""
    preview = {column.name: column.texts(PREVIEW_ROWS) for column in table.columns}
    return {
        "columns": table.names,
        "header": table.header,
        "sheets": table.sheets,
        "preview": preview,
    }
