"""One split: validation chooses each method's settings, which are refitted and tested once.

Each generative model is fitted once, and serves all maps, uses, temperatures and penalties.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gdvm.errors import InputError
from gdvm.scorespace.batch import Batch, Floats, Indices
from gdvm.scorespace.inputs import Encoder
from gdvm.scorespace.linear import ridge
from gdvm.scorespace.maps import width
from gdvm.scorespace.settings import MAPS, ModelSettings
from gdvm.scorespace.spaces import MOST_NUMBERS, Blocks, Models
from gdvm.studies.scorespace.splits import Examples, folds

TEMPERATURES = (1.0, 10.0, 100.0)
PENALTIES = (0.1, 1.0, 10.0)
_ENOUGH_VALIDATED = 600
"""Validation stops at the fold that brings it to this many examples."""


class Method(NamedTuple):
    """One way to classify: a use of labels, a score map, a temperature and a ridge penalty."""

    use: str
    """A use of labels, or `map` for the baseline."""
    score_map: str = ""
    temperature: float = 1.0
    alpha: float = 0.0


class MethodScore(NamedTuple):
    settings: ModelSettings
    method: Method
    validation: float
    accuracy: float


SPACES = [*product(("none", "concatenated", "weighted"), MAPS), ("top", "fs")]
METHODS = [Method("map")] + [
    Method(use, score_map, temperature, alpha)
    for use, score_map in SPACES
    for temperature in (TEMPERATURES if use == "weighted" else (1.0,))
    for alpha in PENALTIES
]
ROWS: dict[str, list[Method]] = {
    "map": METHODS[:1],
    **{"/".join(space): [m for m in METHODS if m[:2] == space] for space in SPACES},
    **{use: [m for m in METHODS if m.use == use] for use in ("none", "concatenated", "weighted")},
    "weighted at 1": [m for m in METHODS if m.use == "weighted" and m.temperature == 1],
    "picked": METHODS,
}
"""The rows of the results, each with the methods that validation chooses among."""


def candidates(train: Examples) -> list[ModelSettings]:
    """The generative models that validation tries, for the baseline and every space alike."""
    typical = int(np.median([len(x) for x in train.samples]))
    if train.kind == "symbols":
        ordered = sorted({max(1, min(typical // 4, 25)), min(typical, 100)})
        settings = [
            ModelSettings("ergodic", 4),
            *(ModelSettings("left-to-right", k) for k in ordered),
        ]
    else:
        shapes = [("gmm", 1), ("gmm", 3)]
        if train.kind == "numbers":
            ordered = sorted({3, min(max(typical // 2, 2), 24)})
            shapes = [("gmm", 2), ("ergodic", 3), *(("left-to-right", k) for k in ordered)]
        covariances = ("diag", "full") if 1 < train.samples[0].shape[-1] <= 64 else ("diag",)
        grid = product(shapes, covariances, (0.03, 0.3))
        settings = [ModelSettings(*shape, covariance, reg) for shape, covariance, reg in grid]
    example = Encoder.fit(train.samples, train.kind).batch(train.samples[:1], train.kind)
    copies = len(train.y) * len(set(train.y)) * (len(set(train.y)) + len(MAPS))
    if small_enough := [
        candidate for candidate in settings if copies * width(example, candidate) <= MOST_NUMBERS
    ]:
        return small_enough
    raise InputError("These score spaces would not fit in memory. Use fewer examples or classes.")


def trial(
    train: Examples,
    test: Examples,
    n_folds: int,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, MethodScore]:
    """The outcome of each of `ROWS`. Ties in accuracy go to the lower squared error."""
    grid, parts, checked = candidates(train), [], 0
    for inner, validation in folds(train, n_folds, seed):
        if checked < _ENOUGH_VALIDATED:
            parts.append((inner, validation))
            checked += len(validation.y)
    if len(set(train.y)) < 2 or not parts or not test.y.size:
        raise InputError(
            "A study needs two classes, and enough different examples to train, validate and "
            "test: about five of each. Add more."
        )
    losses: dict[tuple[ModelSettings, Method], Floats] = defaultdict(lambda: np.zeros(2))
    for done, (settings, (inner, validation)) in enumerate(product(grid, parts)):
        progress(done / (len(grid) * (len(parts) + 1)))
        for method, loss in evaluate(inner, validation, settings, METHODS, seed):
            losses[settings, method] += loss
    chosen = {
        row: min(product(grid, methods), key=lambda pair: tuple(losses[pair]))
        for row, methods in ROWS.items()
    }
    errors = {}
    for settings in dict.fromkeys(settings for settings, _ in chosen.values()):
        methods = {method for its_settings, method in chosen.values() if its_settings == settings}
        for method, loss in evaluate(train, test, settings, methods, seed):
            errors[settings, method] = loss[0] / len(test.y)
    return {
        row: MethodScore(*pair, float(1 - losses[pair][0] / checked), float(1 - errors[pair]))
        for row, pair in chosen.items()
    }


def evaluate(
    train: Examples, test: Examples, settings: ModelSettings, methods: Collection[Method], seed: int
) -> Iterator[tuple[Method, Floats]]:
    """Each method's count of errors on `test`, and its summed squared error."""
    encoder = Encoder.fit(train.samples, train.kind)
    train_batch, test_batch = (encoder.batch(part.samples, train.kind) for part in (train, test))
    classes, y = np.unique(train.y, return_inverse=True)
    truth = test.y[:, None] == classes
    for pooled in (False, True):
        selected = [method for method in methods if (method.use == "none") == pooled]
        if selected:
            train_blocks, test_blocks = _blocks(
                train_batch, test_batch, y * (not pooled), settings, selected, seed
            )
            for method, outputs in classify(train_blocks, test_blocks, y, selected):
                wrong = classes[outputs.argmax(axis=1)] != test.y
                yield method, np.array([wrong.sum(), np.square(outputs - truth).sum()])


def classify(
    train_blocks: Blocks, test_blocks: Blocks, y: Indices, methods: Sequence[Method]
) -> Iterator[tuple[Method, Floats]]:
    """Each method's outputs for `test_blocks`: (samples, classes)."""
    spaces: dict[tuple[str, str, float], list[Method]] = defaultdict(list)
    for method in methods:
        if method.use == "map":
            yield method, test_blocks.posterior()
        else:
            spaces[method.score_map, method.use, method.temperature].append(method)
    for space, sharing in spaces.items():
        fitted = ridge(train_blocks.space(*space), y, [method.alpha for method in sharing])
        vectors = test_blocks.space(*space)
        for method, linear in zip(sharing, fitted, strict=True):
            yield method, linear(vectors)


def _blocks(
    train_batch: Batch,
    test_batch: Batch,
    y: Indices,
    settings: ModelSettings,
    methods: list[Method],
    seed: int,
) -> tuple[Blocks, Blocks]:
    maps = sorted({method.score_map for method in methods} - {""})
    models, train_blocks = Models.fit(train_batch, y, settings, maps, seed)
    return train_blocks, models.blocks(test_batch)
