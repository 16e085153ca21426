"""Multi-label and zero-shot examples, made from the bundled Fashion-MNIST images.

Each split is made from the same split of the source, so no item occurs in two of them.
Within a split items recur, so validation points that a study samples from it are a little easy.
"""

import numpy as np

from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import stratified_order

_SHELVED = ("Trouser", "Pullover", "Sneaker", "Bag")

# Attributes vary mostly in two ways, red to blue and clothing to footwear, so that a 2-D latent
# can place an unseen class. Telling a sandal from a sneaker takes more dimensions.
_DYES = {"red": 0, "pink": 1 / 3, "purple": 2 / 3, "blue": 1}  # The share of blue in each.
_TINTS = {
    "red": (1, 0.2, 0.2),
    "pink": (1, 0.3, 0.7),
    "purple": (0.7, 0.3, 1),
    "blue": (0.2, 0.4, 1),
}
_DYED = {
    "Pullover": {"clothing": 1, "sleeves": 0.6},
    "Dress": {"clothing": 1, "skirt": 0.6},
    "Sandal": {"footwear": 1, "straps": 0.6},
    "Sneaker": {"footwear": 1, "laces": 0.6},
}
_TRAITS = ("red", "blue", "clothing", "footwear", "sleeves", "skirt", "straps", "laces")
# In both sets, classes share dyes and items, so that neither alone tells them apart.
_VALIDATED = ("pink dress", "pink sandal", "pink sneaker", "blue sneaker")
_TESTED = ("red pullover", "purple pullover", "purple dress", "purple sandal")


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
    """Four items in four dyes. Attributes describe a class's dye and item; eight are unseen."""
    pairs = [(dye, item) for dye in _DYES for item in _DYED]
    classes = tuple(f"{dye} {item.lower()}" for dye, item in pairs)
    rng = np.random.default_rng(0)

    def paint(source: Split, counts: dict[str, int | None]) -> Split:
        images, labels = [], []
        for name, count in counts.items():
            dye, item = pairs[classes.index(name)]
            grey = rng.permutation(source.x[source.y == fashion.classes.index(item)])[:count]
            tint = _TINTS[dye] * rng.uniform(0.75, 1, (len(grey), 3))
            images.append((grey * tint[:, :, None, None]).astype(np.uint8))
            labels.append(np.full(len(grey), classes.index(name), np.int64))
        x, y = np.concatenate(images), np.concatenate(labels)
        return Split(x, y).take(stratified_order(y, rng))

    seen = [name for name in classes if name not in _VALIDATED + _TESTED]
    traits = [{"red": 1 - _DYES[dye], "blue": _DYES[dye], **_DYED[item]} for dye, item in pairs]
    return Dataset(
        classes,
        paint(fashion.pool, dict.fromkeys(seen)),
        paint(fashion.validation, dict.fromkeys(seen, 40) | dict.fromkeys(_VALIDATED)),
        paint(fashion.test, dict.fromkeys(_TESTED)),
        attributes=np.array(
            [[values.get(name, 0) for name in _TRAITS] for values in traits], np.float32
        ),
        attribute_names=_TRAITS,
    )
