"""What a folded head makes of latent points: probabilities, errors and calibration."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.separation import Floats, Labels


class Calibration(NamedTuple):
    """One entry per bin of confidence that holds any points."""

    confidence: Floats
    accuracy: Floats
    sizes: NDArray[np.intp]

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between confidence and accuracy."""
        return float(np.average(np.abs(self.confidence - self.accuracy), weights=self.sizes))


def probabilities(points: Floats, weight: Floats, bias: Floats) -> Floats:
    scores = points.astype(np.float64) @ weight.T + bias
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def calibration(shares: Floats, labels: Labels, bins: int = 10) -> Calibration:
    confidence, right = shares.max(axis=1), shares.argmax(axis=1) == labels
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    count = np.bincount(bin_of)
    used = count > 0
    means = (np.bincount(bin_of, values)[used] / count[used] for values in (confidence, right))
    return Calibration(next(means), next(means), count[used])


def kl_per_dimension(mu: Floats, sigma: Floats) -> Floats:
    """The mean KL from N(0, 1) of each latent dimension, in nats."""
    variance = np.square(sigma, dtype=np.float64)
    kl: Floats = 0.5 * (variance + np.square(mu) - 1 - np.log(variance)).mean(axis=0)
    return kl
