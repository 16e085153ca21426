"""Multi-label and zero-shot examples, made from the bundled Fashion-MNIST images.

Each split is made from the same split of the source, so no item occurs in two of them.
"""

import numpy as np

from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import stratified_order

_SHELVED = ("Trouser", "Pullover", "Sneaker", "Bag")

_DYED = ("Pullover", "Dress", "Sandal", "Sneaker")
_DYES = {"red": (1, 0.2, 0.2), "green": (0.2, 1, 0.2), "blue": (0.3, 0.4, 1), "yellow": (1, 1, 0.2)}
# In both, two classes share a dye, so that colour alone does not tell them apart.
_VALIDATED = ("red sandal", "red sneaker", "yellow dress")
_TESTED = ("blue pullover", "blue dress", "green sandal")


def shelves(fashion: Dataset) -> Dataset:
    """Pictures of one to three items at half size, each in a random corner."""
    rng, kinds = np.random.default_rng(0), len(_SHELVED)

    def arrange(source: Split) -> Split:
        count, half = len(source.y), source.x.shape[-1] // 2
        shuffled = np.tile(np.arange(kinds), (count, 1))
        present = rng.permuted(shuffled, axis=1) < rng.integers(1, 4, (count, 1))
        corners = rng.permuted(shuffled, axis=1)
        x = np.zeros((count, 2, half, 2, half), np.uint8)
        for kind, name in enumerate(_SHELVED):
            rows = np.flatnonzero(present[:, kind])
            items = rng.choice(source.x[source.y == fashion.classes.index(name)], len(rows))
            row, column = np.divmod(corners[rows, kind], 2)
            x[rows, row, :, column] = items.reshape(-1, half, 2, half, 2).mean(axis=(2, 4))
        return Split(x.reshape(source.x.shape), present)

    return Dataset(_SHELVED, *map(arrange, (fashion.pool, fashion.validation, fashion.test)))


def dyed(fashion: Dataset) -> Dataset:
    """Four items in four dyes. A class is described by its dye and its item; six are unseen."""
    pairs = [(dye, item) for dye in _DYES for item in _DYED]
    classes = tuple(f"{dye} {item.lower()}" for dye, item in pairs)
    rng = np.random.default_rng(0)

    def paint(source: Split, counts: dict[str, int | None]) -> Split:
        images, labels = [], []
        for name, count in counts.items():
            dye, item = pairs[classes.index(name)]
            grey = rng.permutation(source.x[source.y == fashion.classes.index(item)])[:count]
            tint = _DYES[dye] * rng.uniform(0.6, 1, (len(grey), 3))
            images.append((grey * tint[:, :, None, None]).astype(np.uint8))
            labels.append(np.full(len(grey), classes.index(name), np.int64))
        x, y = np.concatenate(images), np.concatenate(labels)
        return Split(x, y).take(stratified_order(y, rng))

    seen = [name for name in classes if name not in _VALIDATED + _TESTED]
    traits = (*_DYES, *_DYED)
    return Dataset(
        classes,
        paint(fashion.pool, dict.fromkeys(seen)),
        paint(fashion.validation, dict.fromkeys(seen, 40) | dict.fromkeys(_VALIDATED)),
        paint(fashion.test, dict.fromkeys(_TESTED)),
        attributes=np.array([[trait in pair for trait in traits] for pair in pairs], np.float32),
        attribute_names=tuple(trait.lower() for trait in traits),
    )
