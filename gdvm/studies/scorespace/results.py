"""Running a score-space study split by split, with a cache so that no split is run twice."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple
from functools import partial
from pathlib import Path

from gdvm import paths
from gdvm.data.sequences.labelled import content
from gdvm.storage import files
from gdvm.storage.cache import Cache
from gdvm.storage.files import Record
from gdvm.storage.shapes import convert
from gdvm.studies.scorespace import protocol
from gdvm.studies.scorespace.finished import FORMAT, SplitRecord
from gdvm.studies.scorespace.sources import Source
from gdvm.studies.scorespace.splits import Examples

FIELDS = ("model", "use", "map", "temperature", "alpha", "validation", "accuracy")
"""What each row of a split lists. `model` is an index into the split's `models`."""

_CODE = 1  # Raise it with any change to the models, the spaces or the protocol.


def read(path: Path) -> Record:
    """Read what `gdvm study --results` wrote."""
    return dict(FORMAT.read(path))


def run(source: Source, progress: Callable[[int, float], None] = lambda *_: None) -> Record:
    """Run every split. `progress` gets the split's number, and the share of it that is done."""
    n_folds = 5 if source.n_splits == 1 else 3
    splits = [
        _split(train, test, n_folds, number, partial(progress, number))
        for number, (train, test) in enumerate(source.splits, 1)
    ]
    return {"kind": "score spaces", "title": source.title, "fields": FIELDS, "splits": splits}


def _split(
    train: Examples, test: Examples, n_folds: int, seed: int, progress: Callable[[float], None]
) -> Record:
    name = files.name_for(_CODE, _digest(train), _digest(test), n_folds, seed)
    cache = Cache.section(paths.home(), "score-spaces")
    if cached := cache.get(name):
        with suppress(ValueError):
            return dict(convert(cached[1].get("split"), SplitRecord))
    outcomes = protocol.trial(train, test, n_folds, seed, progress)
    models = list(dict.fromkeys(outcome.settings for outcome in outcomes.values()))
    split = {
        "n_train": len(train.y),
        "n_test": len(test.y),
        "models": [list(astuple(model)) for model in models],
        "rows": {
            row: [models.index(model), *method, round(validation, 5), round(accuracy, 5)]
            for row, (model, method, validation, accuracy) in outcomes.items()
        },
    }
    with suppress(OSError):  # Without a cache, the study only cannot resume.
        cache.put(name, {}, {"split": split})
    return split


def _digest(examples: Examples) -> str:
    digest = hashlib.sha256(examples.y.tobytes())
    if examples.groups is not None:
        digest.update(examples.groups.tobytes())
    for sample in examples.samples:
        raw = content(sample)
        digest.update(f"{len(sample)} {len(raw)} ".encode())
        digest.update(raw.encode() if isinstance(raw, str) else raw)
    return digest.hexdigest()
