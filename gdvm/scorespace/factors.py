"""The categorical and Gaussian distributions that the generative models are built from.

With Q the posterior over the hidden variables, log p(x) = Σ η·s(x) + entropy(Q). Each factor owns
some natural parameters η, and reads every map off its expected sufficient statistics s.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gdvm.scorespace.batch import UNSEEN, Batch, Floats

PSEUDO_COUNT = 0.1
"""Added to every count, so that nothing a model allows has probability zero."""

_LOG_2PI = float(np.log(2 * np.pi))


class Terms(Protocol):
    """What one factor contributes to the score maps. Each array has a row per sample."""

    def statistics(self) -> list[Floats]:
        """The expected sufficient statistics s(x)."""

    def gradient(self) -> list[Floats]:
        """The gradient ∂ log p(x) / ∂ parameters."""

    def fit(self) -> Floats:
        """The terms of the expected log-likelihood, E_Q log p(x, hidden)."""

    def gain(self) -> Floats:
        """How much each term of `fit` rises when one EM update adds x to the training data."""


class Evidence(NamedTuple):
    """The result of inference on some samples, from which every score map is read."""

    log_likelihood: Floats
    terms: tuple[Terms, ...]
    entropy: Floats
    """(samples, components): the entropy of Q, divided among the components or states."""


@dataclass(frozen=True, eq=False)
class Table:
    """A categorical distribution in each row: weights, transitions, or a state's symbols."""

    mass: Floats
    """The training data's expected counts, pseudo-counts included."""

    @classmethod
    def estimate(cls, counts: Floats) -> "Table":
        return cls(counts + PSEUDO_COUNT)

    @cached_property
    def p(self) -> Floats:
        return np.asarray(self.mass / self.mass.sum(axis=1, keepdims=True))

    @cached_property
    def log_p(self) -> Floats:
        return np.log(self.p)

    def log_density(self, symbols: NDArray[Any]) -> Floats:
        """log p(symbol | state): (states, steps). An `UNSEEN` symbol gets 0 in every state."""
        return np.pad(self.log_p, ((0, 0), (0, 1))).take(symbols, axis=1)

    def terms(self, batch: Batch, gamma: Floats) -> "Counts":
        return Counts(self, count_symbols(batch, gamma))


def count_symbols(batch: Batch, gamma: Floats) -> Floats:
    """Expected counts (samples, states, symbols), from the posterior `gamma` (states, steps)."""
    seen = np.flatnonzero(batch.values != UNSEEN)
    cells = batch.owners[seen] * batch.n_symbols + batch.values[seen]
    shape = (len(batch) * batch.n_symbols, len(batch.values))
    counts: Floats = sparse.csr_array((np.ones(len(seen)), (cells, seen)), shape) @ gamma.T
    return counts.reshape(len(batch), batch.n_symbols, -1).swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class Counts:
    table: Table
    counts: Floats
    """Expected counts, in the shape (samples, rows, columns)."""

    def statistics(self) -> list[Floats]:
        return [self.counts]

    def gradient(self) -> list[Floats]:
        """The gradient with respect to each row's logits."""
        return [self.counts - self.counts.sum(axis=2, keepdims=True) * self.table.p]

    def fit(self) -> Floats:
        return self.counts * self.table.log_p

    def gain(self) -> Floats:
        mass = self.table.mass
        row = self.counts.sum(axis=2, keepdims=True) / mass.sum(axis=1, keepdims=True)
        return np.asarray(self.counts * (np.log1p(self.counts / mass) - np.log1p(row)))


@dataclass(frozen=True, eq=False)
class Gaussians:
    """One Gaussian for each component or state."""

    means: Floats
    covariances: Floats
    """(components, features) if diagonal, else (components, features, features)."""
    mass: Floats
    """How many training steps each accounts for."""

    @classmethod
    def estimate(cls, count: Floats, first: Floats, second: Floats, reg: float) -> "Gaussians":
        """Estimate from the sums that `Moments` describes. An unvisited state becomes N(0, I)."""
        tiny = 1e-10
        count = count + tiny
        means = first / count[:, None]
        if second.ndim == 2:
            return cls(means, (second + tiny) / count[:, None] - means**2 + reg, count)
        eye = np.eye(means.shape[1])
        squares = (second + tiny * eye) / count[:, None, None]
        return cls(means, squares - means[:, :, None] * means[:, None] + reg * eye, count)

    @property
    def full(self) -> bool:
        return self.covariances.ndim == 3

    @cached_property
    def whitener(self) -> Floats:
        """L⁻¹, where Σ = LLᵀ. Then u = L⁻¹(x − μ) is N(0, I)."""
        if self.full:
            return np.asarray(np.linalg.inv(np.linalg.cholesky(self.covariances)), np.float64)
        return self.covariances**-0.5

    @cached_property
    def log_peak(self) -> Floats:
        """(components, features): each coordinate's share of the log density at the mean."""
        scale = np.diagonal(self.whitener, axis1=1, axis2=2) if self.full else self.whitener
        return np.log(scale) - _LOG_2PI / 2

    def log_density(self, x: Floats) -> Floats:
        """log p(x | component), in the shape (components, steps)."""
        if self.full:
            distance = np.empty((len(self.means), len(x)))
            for k, (mean, whitener) in enumerate(zip(self.means, self.whitener, strict=True)):
                u = (x - mean) @ whitener.T
                np.einsum("td,td->t", u, u, out=distance[k])
        else:
            scaled_means = self.means / self.covariances
            distance = (1 / self.covariances) @ np.square(x).T - 2 * scaled_means @ x.T
            distance += (scaled_means * self.means).sum(axis=1, keepdims=True)
        return np.asarray(self.log_peak.sum(axis=1, keepdims=True) - distance / 2)

    def terms(self, batch: Batch, gamma: Floats) -> "Moments":
        first = np.empty((len(batch), *self.means.shape))
        second = np.empty((len(batch), *self.covariances.shape))
        for length in np.unique(batch.lengths):  # Samples of one length make one matrix product.
            rows = np.flatnonzero(batch.lengths == length)
            steps = batch.starts[rows, None] + np.arange(length)
            x, weights = batch.values[steps], gamma.T[steps].swapaxes(1, 2)
            first[rows] = weights @ x
            if self.full:
                second[rows] = (weights[:, :, None] * x.swapaxes(1, 2)[:, None]) @ x[:, None]
            else:
                second[rows] = weights @ x**2
        return Moments(self, batch.sums(gamma)[..., None], first, second)


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums of 1, x, and x² or xxᵀ over steps, weighted by Q: (samples, components, …)."""

    gaussians: Gaussians
    count: Floats
    first: Floats
    second: Floats

    @cached_property
    def _whitened(self) -> tuple[Floats, Floats, list[Floats]]:
        """The same sums of u, u², and for full covariances uᵢuⱼ with i < j."""
        means, whitener = self.gaussians.means, self.gaussians.whitener
        first = self.first - self.count * means
        if not self.gaussians.full:
            return first * whitener, (self.second - (self.first + first) * means) * whitener**2, []
        centred = self.second - self.first[..., None] * means[:, None]
        centred -= means[..., None] * first[:, :, None]
        second = whitener @ centred @ whitener.swapaxes(1, 2)
        i, j = np.triu_indices(means.shape[1], 1)
        squares = np.diagonal(second, axis1=2, axis2=3)
        return (whitener @ first[..., None])[..., 0], squares, [second[..., i, j]]

    def statistics(self) -> list[Floats]:
        if not self.gaussians.full:
            return [self.count, self.first, self.second]
        i, j = np.triu_indices(self.first.shape[2])
        return [self.count, self.first, self.second[..., i, j]]

    def gradient(self) -> list[Floats]:
        """The gradient in a and the symmetric B of N(μ + La, L exp(B) Lᵀ), at zero: unitless."""
        first, squares, products = self._whitened
        return [first, (squares - self.count) / 2, *products]

    def fit(self) -> Floats:
        """The expected log density of each coordinate, given the coordinates before it."""
        return self.count * self.gaussians.log_peak - self._whitened[1] / 2

    def gain(self) -> Floats:
        """The rise in `fit` when x updates the mean and the variance of each coordinate of u."""
        first, squares, _ = self._whitened
        mass = self.gaussians.mass[:, None]
        total = mass + self.count
        mean = first / total
        # Rounding must not take the variance below the share that the training data keeps.
        variance = np.maximum((mass + squares) / total - mean**2, mass / total)
        after = (squares - 2 * mean * first + self.count * mean**2) / variance
        return np.asarray((squares - after - self.count * np.log(variance)) / 2)
