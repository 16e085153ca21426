"""Which examples a recipe is trained, validated and tested on. This needs no torch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.tasks import MultiClass, MultiLabel, Task, ZeroShot
from gdvm.data import catalogue, groups
from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import stratified_order, with_label_noise
from gdvm.spec.recipe import RecipeSettings

SHOWN = 1000
"""A frame keeps μ and σ of this many held-out points at most. Its scores count them all."""
HELD_OUT_SHARE = 0.2

# One independent stream per use, so that a variant which skips one leaves the others in step.
_STREAMS = (
    "subset",
    "labels",
    "weights",
    "order",
    "augment",
    "dropout",
    "noise",
    "classes",
    "held-out labels",
    "method",
)

Rows = NDArray[np.intp]


def stream_seed(seed: int, stream: str) -> int:
    return int(np.random.SeedSequence([seed, _STREAMS.index(stream)]).generate_state(1)[0])


def _rng(seed: int, stream: str) -> np.random.Generator:
    return np.random.default_rng(stream_seed(seed, stream))


class _Selection(NamedTuple):
    source: Split
    usable: Rows
    """The rows of `source` that may be trained on, in the order in which they are taken."""
    withheld: Rows
    """The rows that a search must validate on: whole classes, whole groups or the user's own."""


def _select(data: Dataset, stage: str, seed: int) -> _Selection:
    source = data.pool if stage == "live" else data.whole
    order = stratified_order(source.y, _rng(seed, "subset"))
    if stage != "search":
        return _Selection(source, order, order[:0])
    withheld = _withheld(data, seed)[order]
    return _Selection(source, order[~withheld], order[withheld])


def _withheld(data: Dataset, seed: int) -> groups.Mask:
    """The rows of `data.whole` that a search never trains on. With no groups, any row will do."""
    y, rng = data.whole.y, _rng(seed, "classes")
    if data.task == "zeroshot":
        classes = rng.permutation(np.unique(y))
        return np.isin(y, classes[: max(2, round(HELD_OUT_SHARE * len(classes)))])
    if data.has_own_validation:
        return np.arange(len(y)) >= len(data.pool.y)
    if data.groups is None:
        return np.zeros(len(y), bool)
    return groups.hold_out(y, data.groups, HELD_OUT_SHARE, rng)


def capacity(data: Dataset, stage: str = "live", seed: int = 0) -> int:
    """The largest n_train that this data set allows at this stage."""
    if stage == "live":
        return len(data.pool.y)
    count = len(data.pool.y) + len(data.validation.y)
    if stage == "refit":
        return count
    if data.task == "zeroshot" or data.has_own_validation or data.groups is not None:
        return len(_select(data, stage, seed).usable)
    return round(count * (1 - HELD_OUT_SHARE))


def training_set(recipe: RecipeSettings, data: Dataset | None = None) -> Split:
    data = data or catalogue.load(recipe.data)
    source, usable, _ = _select(data, recipe.stage, recipe.seed)
    x, y = source.take(usable[: recipe.n_train])
    rng = _rng(recipe.seed, "labels")
    if data.task != "zeroshot":
        return Split(x, with_label_noise(y, recipe.label_noise, len(data.classes), rng))
    # A wrong label must not name an unseen class, which would then be seen.
    seen = np.unique(source.y[usable])
    noisy = with_label_noise(np.searchsorted(seen, y), recipe.label_noise, len(seen), rng)
    return Split(x, seen[noisy])


def held_out(recipe: RecipeSettings, data: Dataset | None = None) -> Split:
    """The points that frames are taken on. None of them is trained on."""
    data = data or catalogue.load(recipe.data)
    if recipe.stage == "live":
        return data.validation
    if recipe.stage == "refit":
        return data.test.take(slice(SHOWN))
    source, usable, withheld = _select(data, recipe.stage, recipe.seed)
    if data.task == "zeroshot":
        return source.take(withheld)
    end = round(recipe.n_train / (1 - HELD_OUT_SHARE))
    if not len(withheld):
        withheld = usable[recipe.n_train : end]
    elif not data.has_own_validation:
        withheld = withheld[: end - recipe.n_train]
    x, y = source.take(withheld)
    # They are part of the training data, so their labels are no better than the others'.
    rng = _rng(recipe.seed, "held-out labels")
    return Split(x, with_label_noise(y, recipe.label_noise, len(data.classes), rng))


def shown(recipe: RecipeSettings) -> Split:
    """The held-out examples whose μ a frame stores, in the same order."""
    return held_out(recipe).take(slice(SHOWN))


def task(recipe: RecipeSettings, data: Dataset | None = None) -> Task:
    data = data or catalogue.load(recipe.data)
    if data.attributes is None:
        return MultiLabel() if data.task == "multilabel" else MultiClass()
    source, usable, _ = _select(data, recipe.stage, recipe.seed)
    seen = np.isin(np.arange(len(data.classes)), source.y[usable])
    return ZeroShot.describing(data.attributes, seen, rectified=recipe.head == "relu")
