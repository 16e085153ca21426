"""A model's predictions for some inputs, and their rows in a CSV file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm import spreadsheet
from gdvm.analysis.separation import Floats
from gdvm.data.own.raw_table import unique_names
from gdvm.data.own.source_rows import Lineup


def latent_headings(dimensions: int, *, with_sigma: bool) -> list[str]:
    parts = ("mu", "sigma") if with_sigma else ("mu",)
    return [f"{part}_{k + 1}" for part in parts for k in range(dimensions)]


@dataclass(frozen=True, eq=False)
class Answers:
    task: str
    classes: Sequence[str]
    names: Sequence[str]
    """The name of each file or row."""
    scores: Floats
    """(inputs, classes): probabilities, or for a zero-shot model cosines to the classes."""
    mu: Floats
    sigma: Floats | None
    """None for a model without noise, such as the CNN."""
    seen: Sequence[bool] = ()
    """For a zero-shot model, per class: whether it was trained on."""
    notes: Sequence[str] = ()
    """How the inputs were read, and what was skipped."""
    warnings: Sequence[str] = ()
    """The notes that cast doubt on some answers."""
    lineup: Lineup | None = None
    """All rows or images that were given, if the inputs came from files."""
    sheets: Sequence[str] = ()
    """The names of all sheets, if the inputs came from a workbook."""
    always_labelled: bool = False
    """For a multi-label model: whether every input gets at least its likeliest label."""

    @property
    def best(self) -> NDArray[np.intp]:
        """Each input's best class. A zero-shot model chooses among the unseen, as when scored."""
        scores = self.scores
        if not all(self.seen):
            scores = np.where(self.seen, -np.inf, scores)
        best: NDArray[np.intp] = scores.argmax(axis=1)
        return best

    @property
    def confidence(self) -> Floats:
        """How sure each answer is: its class's score, or the probability of all its labels."""
        if self.task == "multilabel":
            product: Floats = np.maximum(self.scores, 1 - self.scores).prod(axis=1)
            return product
        return self.scores[np.arange(len(self.scores)), self.best]

    @property
    def labels(self) -> list[Any]:
        """Each input's class, or for a multi-label model the list of its labels."""
        if self.task == "multilabel":
            flags = self.scores > 0.5
            flags[np.arange(len(flags)), self.best] |= self.always_labelled
            return [list(compress(self.classes, row)) for row in flags]
        return [self.classes[k] for k in self.best]

    def rows(self, *, latent: bool = False) -> Iterator[list[Any]]:
        """The headings, then a row for each row or image given. A skipped one has no answer."""
        answers = self._answers(latent=latent)
        if self.lineup is None:
            yield from answers
            return
        names, carried, notes, is_read = self.lineup
        headings = next(answers)
        added = unique_names(["input", "prediction", "confidence", "note", *carried])[4:]
        yield [*headings, *added, "note"]
        for at, name in enumerate(names):
            cells = next(answers) if is_read[at] else [name, *[""] * (len(headings) - 1)]
            yield [*cells, *(column[at] for column in carried.values()), notes[at]]

    def _answers(self, *, latent: bool) -> Iterator[list[Any]]:
        columns: dict[str, Sequence[Any]] = {"input": self.names, "prediction": self.labels}
        if self.task == "multilabel":
            columns["prediction"] = ["; ".join(labels) for labels in columns["prediction"]]
        elif self.task == "zeroshot":
            columns["prediction_among_all"] = [self.classes[k] for k in self.scores.argmax(axis=1)]
        else:
            columns["confidence"] = self.confidence.tolist()
        measure = "cosine" if self.task == "zeroshot" else "p"
        headings, numbers = [*columns, *(f"{measure}({c})" for c in self.classes)], [self.scores]
        if latent:
            headings += latent_headings(self.mu.shape[1], with_sigma=self.sigma is not None)
            numbers += [self.mu] if self.sigma is None else [self.mu, self.sigma]
        yield headings
        for *cells, values in zip(*columns.values(), np.hstack(numbers), strict=True):
            yield cells + values.tolist()

    def csv(self, *, latent: bool = False) -> bytes:
        return spreadsheet.encoded(self.rows(latent=latent))


class Predicted(NamedTuple):
    answers: list[Answers]
    """The answers of each model."""
    picture: str
    """The first images as the models saw them, in a row: a PNG in base64, or empty."""
