"""The information plane of a classifier with a Gaussian layer (Alemi et al., 2017), in nats.

The rate R is the mean KL, an upper bound on I(z; x). The distortion D is the mean cross-entropy
with z sampled, and H(y) − D is a lower bound on I(z; y). On the same examples, R + D ≥ H(y).
"""

from functools import lru_cache

import numpy as np

from gdvm.analysis.predictions import kl_per_dimension
from gdvm.analysis.separation import Floats, Labels

_PAIRS_OF_SAMPLES = 2


def entropy(y: Labels) -> float:
    """H(y), from the share of each class among these labels."""
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return float(-(shares * np.log(shares)).sum())


def rate(mu: Floats, sigma: Floats) -> float:
    return float(kl_per_dimension(mu, sigma).sum())


@lru_cache(4)
def _noise(shape: tuple[int, ...]) -> Floats:
    """Each ε comes with −ε, which cancels much of the sampling error.

    Every frame gets the same ε, so that a run moves only when its model does.
    """
    half = np.random.default_rng(0).standard_normal((_PAIRS_OF_SAMPLES, *shape), np.float32)
    return np.concatenate([half, -half])


def distortion(mu: Floats, sigma: Floats, weight: Floats, bias: Floats, y: Labels) -> float:
    """The mean cross-entropy of the linear head z·weightᵀ + bias, with z = μ + ε·σ."""
    z = (mu + _noise(mu.shape) * sigma).reshape(-1, mu.shape[1])
    labels = np.resize(y, len(z))
    logits = weight @ z.T + bias[:, None]  # With a row for each class, the sums are much quicker.
    logits -= logits.max(axis=0)
    losses = np.log(np.exp(logits).sum(axis=0)) - logits[labels, np.arange(len(z))]
    return float(losses.mean(dtype=np.float64))
