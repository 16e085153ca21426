"""Find input columns that give the label away, judging by their values and never their names.

There is one test. Sort the rows by a column, and count how often neighbours differ in class. If
that happens far less often than by chance, the column predicts the label.

A real input can do the same, so a leak is only warned of. Nothing is left out here.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own.import_notes import listed
from gdvm.data.own.inference.features import Feature

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

# The largest share of the chance disagreements that a leak has. A column of codes may have more,
# from typing mistakes. The petal width of the iris data, an honest measurement, has 0.1.
_MEASURED, _CODED = 0.08, 0.2
_FALSE_ALARMS = 0.01  # The probability that any column of a table of noise passes the test.
_REPEATED = 0.7  # Equal values are compared only if this share of the rows has a repeated value.
_FILLED = 0.05  # A column that is filled in fewer rows than this can hardly raise a score.
# In a few filled rows, a strong honest column is often perfect by luck. So they start with errors.
_HANDICAP = 2
_FEW_VALUES, _MOST_CATEGORIES = 12, 50
_FEWEST_ROWS, _SAMPLE, _BLOCK = 20, 1000, 256
_MOST_PAIRED, _LARGEST_COMBINATION, _MOST_NAMED = 10, 4, 5
_WORD = 1e200  # Beyond every number, so that each word among numbers is a value of its own.


class Leak(NamedTuple):
    columns: tuple[str, ...]
    warning: str


class _Neighbours(NamedTuple):
    """Pairs of rows that lie side by side when sorted, and how many of them differ in class."""

    pairs: float
    differing: float

    def share_of(self, chance: float) -> float:
        return self.differing / (chance * self.pairs) if chance * self.pairs > 0 else math.inf

    def is_leak(self, chance: float, allowed: float, tests: int) -> bool:
        """Whether few pairs differ, and Chernoff's bound rules luck out in so many tests."""
        if self.share_of(chance) > allowed:
            return False
        rate = max(self.differing / self.pairs, 1e-9)
        kl = rate * math.log(rate / chance) + (1 - rate) * math.log((1 - rate) / (1 - chance))
        return self.pairs * kl >= math.log(tests / _FALSE_ALARMS)


def _codes(values: NDArray[Any]) -> Ints:
    """Number the values in rising order. All blanks (NaN) share the last number."""
    return np.unique(values, return_inverse=True)[1]


def _chance(y: Ints, everyone: Ints) -> float:
    """The probability that a row of `y` differs in class from a random row of `everyone`."""
    return 1 - float(np.bincount(everyone)[y].mean()) / len(everyone)


def _equal_neighbours(codes: Ints, y: Ints) -> _Neighbours:
    """The neighbours with the same code, on average over every order of such rows."""
    classes, sizes = int(y.max()) + 1, np.bincount(codes)
    cells, counts = np.unique(codes * classes + y, return_counts=True)
    agreeing = (counts**2 / sizes[cells // classes]).sum()
    return _Neighbours(len(y) - len(sizes), len(y) - agreeing)


def _all_neighbours(codes: Ints, y: Ints) -> _Neighbours:
    """All neighbours, except the one pair that must differ between each class and the next."""
    in_order = y[np.unique(codes, return_index=True)[1]]
    borders = len(np.unique(in_order)) - 1
    changes = np.count_nonzero(np.diff(in_order)) - borders
    return _Neighbours(len(y) - 1 - borders, _equal_neighbours(codes, y).differing + changes)


def _predicts(values: NDArray[Any], y: Ints, everyone: Ints, tests: int, *, is_text: bool) -> bool:
    """Whether the values give the classes `y` away. These may be a part of `everyone`'s."""
    codes, chance = _codes(values), _chance(y, everyone)
    handicap = _HANDICAP if len(y) < len(everyone) else 0

    def passes(neighbours: _Neighbours, allowed: float) -> bool:
        counted = neighbours._replace(differing=neighbours.differing + handicap)
        return counted.is_leak(chance, allowed, tests)

    is_coded = is_text or codes.max() < min(_FEW_VALUES, len(y) / 8)
    repeats = (np.bincount(codes)[codes] > 1).mean() >= _REPEATED
    if repeats and passes(_equal_neighbours(codes, y), _CODED if is_coded else _MEASURED):
        return True
    return passes(_all_neighbours(codes, y), _MEASURED)


def _sample(y: Ints, groups: Ints) -> Ints:
    """Sample about equally many rows of each class, shuffled to hide the file's order.

    A group gives one row of each class, since its rows agree in columns that are no leak.
    """
    rows = np.unique(groups * (int(y.max()) + 1) + y, return_index=True)[1]
    rows = np.random.default_rng(0).permutation(rows if len(rows) >= _FEWEST_ROWS else len(y))
    counts = np.bincount(y[rows])
    by_class = np.argsort(y[rows], kind="stable")
    rank_in_class = np.empty(len(rows), np.intp)
    rank_in_class[by_class] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rows[(rank_in_class < max(10, _SAMPLE // len(counts))) & (counts[y[rows]] > 1)]


def _blocks(features: Sequence[Feature], rows: Ints) -> Iterator[tuple[Sequence[Feature], Floats]]:
    """Some columns at a time, with their values in these rows, of the shape (columns, rows)."""
    for start in range(0, len(features), _BLOCK):
        block = features[start : start + _BLOCK]
        yield block, np.stack([feature.values[rows] for feature in block])


def _joint_share(columns: Sequence[Ints], y: Ints) -> float:
    """The test for several columns at once. A row that is like no other counts as a guess."""
    joint = columns[0]
    for codes in columns[1:]:
        joint = _codes(joint * (int(codes.max()) + 1) + codes)
    neighbours, chance = _equal_neighbours(joint, y), _chance(y, y)
    alone = np.count_nonzero(np.bincount(joint) == 1)
    with_guesses = _Neighbours(neighbours.pairs + alone, neighbours.differing + alone * chance)
    return with_guesses.share_of(chance)


def _encoding(coded: Mapping[str, Ints], y: Ints, tests: int) -> tuple[str, ...]:
    """The columns that the label predicts, if together they predict it, as a one-hot copy does."""
    derived = {
        name: codes
        for name, codes in coded.items()
        if _equal_neighbours(y, codes).is_leak(_chance(codes, codes), 2 * _CODED, tests)
    }
    is_leak = len(derived) > 1 and _joint_share([*derived.values()], y) <= _CODED
    return tuple(derived) if is_leak else ()


def _combination(coded: Mapping[str, Ints], y: Ints) -> tuple[str, ...]:
    """The fewest columns to blame, if a few columns give the label only together."""

    def share(names: Sequence[str]) -> float:
        return _joint_share([coded[name] for name in names], y)

    if len(coded) < 2 or len(y) < 2 * _FEWEST_ROWS:
        return ()
    likely = sorted([*coded][:200], key=lambda name: share([name]))[:_MOST_PAIRED]
    names: tuple[str, ...] = min(combinations(likely, 2), key=share)
    while share(names) > _MEASURED:
        if len(names) in (_LARGEST_COMBINATION, len(likely)):
            return ()
        names = min(((*names, name) for name in likely if name not in names), key=share)
    if share([strongest := min(names, key=likely.index)]) < 0.5:
        return (strongest,)  # It does most of the work, and honest columns do the rest.
    for name in names:  # An early choice may have been of no use.
        rest = tuple(other for other in names if other != name)
        names = rest if share(rest) <= _MEASURED else names
    return tuple(name for name in coded if name in names)


def _suspects(
    features: Sequence[Feature], labels: Ints, groups: Ints, tests: int
) -> list[tuple[str, ...]]:
    """The columns that give these labels away, each alone or as a set. No column is named twice."""
    rows = _sample(labels, groups)
    if len(np.unique(labels[rows])) < 2:
        return []
    y = _codes(labels[rows])
    chance = _chance(y, y)
    always, where_filled, coded = [], [], {}
    for block, x in _blocks(features, rows):
        # This rough form of the test, on many columns at once, clears nearly all of them.
        is_likely = (np.diff(y[np.argsort(x, axis=1)], axis=1) != 0).mean(axis=1) < 0.75 * chance
        distinct = 1 + (np.diff(np.sort(x, axis=1), axis=1) > 0).sum(axis=1)
        for feature, values, likely, count in zip(block, x, is_likely, distinct, strict=True):
            is_text, filled = feature.categories is not None, ~np.isnan(values)
            if likely and _predicts(values, y, y, tests, is_text=is_text):
                always.append(feature.name)
                continue
            # Among the filled rows, the values may tell the class, or being filled at all may.
            if _FILLED <= filled.mean() < 1 and any(
                _predicts(view[filled], y[filled], y, tests, is_text=is_text)
                for view in (values, filled)
            ):
                where_filled.append(feature.name)
            if count <= (_MOST_CATEGORIES if is_text else _FEW_VALUES):
                coded[feature.name] = _codes(values)
    encoding = _encoding(coded, y, tests)
    alone = [*always, *(name for name in where_filled if name not in encoding)]
    cleared = {name: codes for name, codes in coded.items() if name not in {*alone, *encoding}}
    sets = [encoding, _combination(cleared, y)]
    return [*((name,) for name in alone), *filter(None, sets)]


def _standardised(x: NDArray[Any]) -> Floats:
    """Give each row a mean of zero and a length of one, so that dot products are correlations."""
    x = x - x.mean(axis=1, keepdims=True)
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


def _multilabel_suspects(
    features: Sequence[Feature], y: NDArray[np.bool_], groups: Ints
) -> list[tuple[str, ...]]:
    """Test each column on the whole set of labels, and on the label that it follows most."""
    packed = np.ascontiguousarray(np.packbits(y, axis=1))
    label_sets, tests = _codes(packed.view(f"V{packed.shape[1]}").ravel()), len(features)
    suspects = _suspects(features, label_sets, groups, tests)
    named = {name for names in suspects for name in names}
    rows = np.arange(0, len(y), 1 + len(y) // _SAMPLE)
    labels = _standardised(y[rows].T)
    for block, x in _blocks([f for f in features if f.name not in named], rows):
        # A label may show in the values, or in which cells are blank.
        views = (np.where(x < _WORD, x, 0), np.isnan(x))
        correlations = np.maximum(*(np.abs(_standardised(view) @ labels.T) for view in views))
        for feature, by_label in zip(block, correlations, strict=True):
            if by_label.max() > 0.3:
                label = y[:, by_label.argmax()].astype(np.intp)
                suspects += _suspects([feature], label, groups, tests * len(labels))
    return suspects


def _as_written(feature: Feature, words: NDArray[np.int32] | None) -> Feature:
    if words is None:
        return feature
    return feature._replace(values=np.where(words > 0, _WORD * words, feature.values))


def _leak(columns: tuple[str, ...], how: str) -> Leak:
    if len(columns) == 1:
        warning = f"Column {columns[0]!r} gives the label away. Leave it out, unless it"
    else:
        warning = (
            f"Columns {listed(columns)} {how} give the label away. Leave them out, unless they"
        )
    return Leak(columns, f"{warning} will be known for new examples.")


def find(
    features: Sequence[Feature],
    words: Mapping[str, NDArray[np.int32]],
    y: NDArray[Any],
    groups: Ints,
) -> list[Leak]:
    """Find the leaks. `words` and `groups` are those of `ParsedData`."""
    features = [_as_written(feature, words.get(feature.name)) for feature in features]
    if y.ndim == 2:
        suspects = _multilabel_suspects(features, y, groups)
    else:
        suspects = _suspects(features, y, groups, len(features))
    alone = tuple(names[0] for names in suspects if len(names) == 1)
    # Each column gets a warning of its own, so that it can be left out alone, unless they are many.
    singles = [alone] if len(alone) > _MOST_NAMED else [(name,) for name in alone]
    return [
        *(_leak(names, "each") for names in singles),
        *(_leak(names, "together") for names in suspects if len(names) > 1),
    ]
