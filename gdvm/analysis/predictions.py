"""Probabilities, calibration and predicted attributes, from a linear head's outputs."""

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


def softmax(outputs: Floats) -> Floats:
    exponentials = np.exp(outputs - outputs.max(axis=1, keepdims=True), dtype=np.float64)
    probabilities: Floats = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities


def calibration(probabilities: Floats, labels: Labels, bins: int = 10) -> Calibration:
    return _binned(probabilities.max(axis=1), probabilities.argmax(axis=1) == labels, bins)


def label_calibration(outputs: Floats, flags: NDArray[np.bool_], bins: int = 10) -> Calibration:
    """Multi-label calibration, which counts every pair of a point and a label."""
    sigmoid = 0.5 + 0.5 * np.tanh(outputs.astype(np.float64) / 2)  # This form cannot overflow.
    return _binned(sigmoid.ravel(), flags.ravel(), bins)


def _binned(confidence: Floats, right: NDArray[np.bool_], bins: int) -> Calibration:
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    count = np.bincount(bin_of)
    used = count > 0
    means = (np.bincount(bin_of, values)[used] / count[used] for values in (confidence, right))
    return Calibration(next(means), next(means), count[used])


def attributes(outputs: Floats, *, rectified: bool) -> Floats:
    """What a zero-shot head predicts. The paper's ends in a ReLU and unit length."""
    if not rectified:
        return outputs
    positive = np.maximum(outputs, 0)
    unit: Floats = positive / np.maximum(np.linalg.norm(positive, axis=1, keepdims=True), 1e-12)
    return unit


def places(vectors: Floats, points: Floats, axes: Floats, weight: Floats, bias: Floats) -> Floats:
    """Where a linear head's output comes nearest to each vector, as coordinates along `axes`.

    The search keeps to the plane that `axes` span through the points' centre.
    """
    centre = points.mean(axis=0, dtype=np.float64)
    moves = np.linalg.lstsq(weight @ axes, (vectors - weight @ centre - bias).T, rcond=1e-6)[0]
    nearest: Floats = centre @ axes + moves.T
    return nearest


def kl_per_dimension(mu: Floats, sigma: Floats) -> Floats:
    """The mean KL from N(0, 1) of each latent dimension, in nats."""
    variance = np.square(sigma, dtype=np.float64)
    kl: Floats = 0.5 * (variance + np.square(mu) - 1 - np.log(variance)).mean(axis=0)
    return kl
