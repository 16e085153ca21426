"""The latent vectors of the points in a run's frames, as CSV."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

from numpy.typing import NDArray

from gdvm import spreadsheet
from gdvm.data import own
from gdvm.data.own import datasets, source_rows, storage
from gdvm.data.own.raw_table import unique_names
from gdvm.export.answers import latent_headings
from gdvm.runs.watched import Watched
from gdvm.training import examples
from gdvm.training.frames import Frame
from gdvm.training.recipe import Recipe
from gdvm.views import points


def _named(y: NDArray[Any], classes: Sequence[str]) -> list[str]:
    return ["; ".join(compress(classes, row)) if row.ndim else classes[row] for row in y]


def _sources(recipe: Recipe | Watched) -> source_rows.Cells:
    """Each point's file or row, and the columns that name it. Only own data has these."""
    if isinstance(recipe, Watched) or not own.is_own(recipe.data):
        return {}
    rows = examples.held_out(recipe, datasets.indices(recipe.data)).x[: examples.SHOWN]
    stored = storage.sources(recipe.data)
    return {heading: [cells[row] for row in rows] for heading, cells in stored.items()}


def _rows(arms: Mapping[str, tuple[Recipe | Watched, Frame]]) -> Iterator[list[Any]]:
    width = max(frame.mu.shape[1] for _, frame in arms.values())
    headings = ["variant", "point", "label", "prediction", *latent_headings(width, with_sigma=True)]
    sources = {name: _sources(recipe) for name, (recipe, _) in arms.items()}
    carried = list(dict.fromkeys(heading for cells in sources.values() for heading in cells))
    yield unique_names([*headings, *carried])
    for name, (recipe, frame) in arms.items():
        held_out = points.of(recipe)
        labels, predicted = (
            _named(y, held_out.data.classes) for y in (held_out.shown.y, held_out.predicted(frame))
        )
        for i, mu in enumerate(frame.mu.tolist()):
            sigma = [] if frame.sigma is None else frame.sigma[i].tolist()
            padded = [[*values, *[""] * (width - len(values))] for values in (mu, sigma)]
            source = [sources[name][key][i] if key in sources[name] else "" for key in carried]
            yield [name, i, labels[i], predicted[i], *padded[0], *padded[1], *source]


def as_csv(arms: Mapping[str, tuple[Recipe | Watched, Frame]]) -> bytes:
    """A row per arm and point. The CNN's σ is left empty."""
    return spreadsheet.encoded(_rows(arms))
