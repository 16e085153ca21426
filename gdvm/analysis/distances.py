"""Histograms of the distances within and between classes, from a fixed sample of pairs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.separation import Floats, Labels, coincide

BINS = 24
LONGEST = 2.0
"""The last bin ends here, and also takes all longer distances."""

_PAIRS = 2500  # Pairs of each kind. All half a million would take longer than training does.


class Pairs(NamedTuple):
    """Indices of points, each array (2, pairs)."""

    within: Labels
    between: Labels


def sample_pairs(y: NDArray[Any]) -> Pairs:
    """Sample pairs of points. Equal labels give equal pairs, so that a histogram does not flicker.

    Two multi-label points count as within a class if they share a label.
    """
    alike = y[:, None] == y if y.ndim == 1 else y.astype(np.float32) @ y.T.astype(np.float32) > 0
    rng = np.random.default_rng(0)

    def sample(allowed: NDArray[np.bool_]) -> Labels:
        places = np.flatnonzero(np.triu(allowed, 1))
        chosen = rng.choice(places, min(_PAIRS, len(places)), replace=False)
        return np.stack(np.divmod(chosen, len(y)))

    return Pairs(sample(alike), sample(~alike))


def _distances(points: Floats, pairs: Labels) -> Floats:
    gaps = points[pairs[0]] - points[pairs[1]]
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return lengths


def histograms(points: Floats, pairs: Pairs) -> Floats | None:
    """The share of the pairs in each bin, (2, BINS): within classes, then between them.

    The unit is the mean distance between classes, so that latent spaces of any size compare.
    None if either kind of pair is lacking, or if the points coincide.
    """
    if not (pairs.within.size and pairs.between.size) or coincide(points):
        return None
    within, between = _distances(points, pairs.within), _distances(points, pairs.between)
    bin_width = max(float(between.mean()), 1e-30) * LONGEST / BINS

    def shares(distances: Floats) -> Floats:
        bins = np.minimum(distances / bin_width, BINS - 1).astype(np.intp)
        return np.bincount(bins, minlength=BINS) / len(distances)

    return np.stack([shares(within), shares(between)])
