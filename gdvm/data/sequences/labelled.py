"""Labelled sequences in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdvm.data.sampling import Labels
from gdvm.errors import InputError


@dataclass(frozen=True, eq=False)
class Sequences:
    samples: Sequence[Any]
    """Strings of symbols, or float arrays (length, features)."""
    y: Labels
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, samples: Sequence[Any], labels: Sequence[str], notes: Sequence[str], where: object
    ) -> "Sequences":
        if not samples:
            raise InputError(f"{where} has no sequences. Add one on each line.")
        classes = tuple(sorted(set(labels), key=_natural))
        index = {name: i for i, name in enumerate(classes)}
        return cls(samples, np.array([index[name] for name in labels]), classes, tuple(notes))

    @property
    def alphabet(self) -> str:
        """The symbols that occur, or "" for sequences of numbers."""
        return "".join(sorted(set().union(*self.samples))) if self.has_symbols else ""

    @property
    def has_symbols(self) -> bool:
        return isinstance(self.samples[0], str)

    @property
    def n_features(self) -> int:
        return 1 if self.has_symbols else int(self.samples[0].shape[1])

    def summary(self) -> dict[str, Any]:
        """What `gdvm inspect --json` prints. In `input_shape`, a length that varies is None."""
        lengths = [len(sample) for sample in self.samples]
        shortest, longest = min(lengths), max(lengths)
        notes = [*self.warnings, *self.notes]
        if repeats := len(self.samples) - len(set(map(content, self.samples))):
            notes.append(
                f"Repeats of an earlier sequence: {repeats:,}. A study keeps copies on one side "
                "of each split."
            )
        if len(self.classes) < 2:
            notes.append("There is only one class. A study needs at least two.")
        length = shortest if shortest == longest else None
        return {
            "task": "multiclass",
            "kind": "sequences",
            "n_samples": len(self.samples),
            "input_shape": [length] if self.has_symbols else [length, self.n_features],
            "lengths": {"min": shortest, "median": float(np.median(lengths)), "max": longest},
            "alphabet": list(self.alphabet),
            "classes": list(self.classes),
            "class_counts": np.bincount(self.y).tolist(),
            "notes": notes,
            "warnings": list(self.warnings),
        }

    def description(self) -> str:
        """The summary in words."""
        summary = self.summary()
        shortest, longest = summary["lengths"]["min"], summary["lengths"]["max"]
        length = f"{shortest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"
        noun = "numbers" if self.n_features > 1 else "number"
        steps = f"{self.n_features} {noun} at each step"
        if self.has_symbols:
            steps = f"symbols {' '.join(self.alphabet)}"
        counts = zip(self.classes, summary["class_counts"], strict=True)
        return "\n".join(
            [
                f"{len(self.samples):,} sequences of length {length}; {steps}",
                *(f"Warning: {warning}" for warning in self.warnings),
                f"Classes: {', '.join(f'{name} ({count:,})' for name, count in counts)}",
                *(f"Note: {note}" for note in summary["notes"][len(self.warnings) :]),
                "`gdvm study` compares score spaces on it.",
            ]
        )


def content(sample: Any) -> str | bytes:
    """A key that is equal for equal samples. Adding zero turns -0.0 into 0.0."""
    return sample if isinstance(sample, str) else bytes((sample + 0.0).tobytes())


def _natural(name: str) -> tuple[int, str]:
    return (len(name) if name.isdigit() else 1 << 30, name)
