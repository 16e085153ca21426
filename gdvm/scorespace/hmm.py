"""Hidden Markov models with Gaussian or discrete emissions, fitted by Baum–Welch."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.scorespace import chains
from gdvm.scorespace.batch import Batch, Floats, Packed
from gdvm.scorespace.factors import Counts, Evidence, Gaussians, Table, count_symbols
from gdvm.scorespace.settings import ModelSettings

_SMOOTHERS = {"ergodic": chains.ergodic, "left-to-right": chains.left_to_right}
_CACHED = 2048
_CONTEXT = 64  # Rarer symbols count as one when they follow another.


@dataclass(frozen=True, eq=False)
class HMM:
    topology: str
    chain: Table
    """The transition probabilities, laid out as the topology's function in `chains` says."""
    emissions: Gaussians | Table
    n_iter: int = 0

    @classmethod
    def fit(cls, batch: Batch, settings: ModelSettings, seed: int, tol: float = 1e-4) -> "HMM":
        """Fit by EM, which stops once the log-likelihood per step rises by less than `tol`."""
        parts = list(batch.chunks(settings.n_components))
        packs = [Packed(part) for part in parts]
        model, before = cls.start(parts, settings, np.random.default_rng(seed)), -np.inf
        for _ in range(settings.max_iter):
            model, log_likelihood = model.improved(packs, settings)
            if log_likelihood - before < tol * len(batch.values):
                break
            before = log_likelihood
        return model

    @classmethod
    def start(cls, parts: list[Batch], settings: ModelSettings, rng: np.random.Generator) -> "HMM":
        """The initial model: assign each step to one state, and estimate from the counts."""
        k, n_symbols = settings.n_components, parts[0].n_symbols
        ordered = settings.structure == "left-to-right"
        paths = [_evenly(part, k) for part in parts] if ordered else _by_value(parts, k, rng)
        counts, sums = np.zeros((k, 2) if ordered else (k + 1, k)), []
        for part, path in zip(parts, paths, strict=True):
            later, previous = part.positions > 0, np.roll(path, 1)
            if ordered:
                np.add.at(counts, (previous[later], (path - previous)[later]), 1)
            else:
                np.add.at(counts, (np.where(later, previous + 1, 0), path), 1)
            gamma = (path == np.arange(k)[:, None]).astype(float)
            sums.append(_sums(part.values, gamma, n_symbols, settings))
        chain = Table.estimate(counts[:-1] if ordered else counts)
        return cls(settings.structure, chain, _emissions(sums, settings))

    def improved(self, packs: list[Packed], settings: ModelSettings) -> tuple["HMM", float]:
        """One round of EM, and the log-likelihood before it."""
        n_symbols = self.emissions.p.shape[1] if isinstance(self.emissions, Table) else 0
        log_likelihood, counts, sums = 0.0, np.zeros_like(self.chain.p), []
        for packed in packs:
            smoothed = self._smoothed(packed, in_detail=False)
            log_likelihood += smoothed.log_likelihood.sum()
            counts += smoothed.counts.sum(axis=2)
            for rows in _stretches(packed):
                x, gamma = packed.values[rows], smoothed.gamma[:, rows]
                sums.append(_sums(x, gamma, n_symbols, settings))
        chain, emissions = Table.estimate(counts), _emissions(sums, settings)
        return HMM(self.topology, chain, emissions, self.n_iter + 1), log_likelihood

    @property
    def transitions(self) -> Floats:
        """The transition matrix P(column | row), for either topology."""
        p = self.chain.p
        if self.topology == "ergodic":
            return p[1:]
        return np.diag(np.append(p[:, 0], 1)) + np.diag(p[:, 1], 1)

    def evidence(self, batch: Batch) -> Evidence:
        packed = Packed(batch)
        log_likelihood, gamma, counts, entropy = self._smoothed(packed, in_detail=True)
        chain = Counts(self.chain, counts.transpose(2, 0, 1)[packed.rank])
        terms = (chain, self.emissions.terms(batch, gamma[:, packed.places]))
        return Evidence(log_likelihood[packed.rank], terms, entropy.T[packed.rank])

    def _smoothed(self, packed: Packed, in_detail: bool) -> chains.Smoothed:
        parts = [self.emissions.log_density(packed.values[rows]) for rows in _stretches(packed)]
        return _SMOOTHERS[self.topology](self.chain, np.hstack(parts), packed, in_detail)


def _stretches(packed: Packed) -> list[slice]:
    """Slices of the steps that fit the processor's cache, which keeps the time linear."""
    return [slice(start, start + _CACHED) for start in range(0, len(packed.values), _CACHED)]


def _evenly(batch: Batch, k: int) -> NDArray[Any]:
    """Initial states that divide each sequence into k equal stretches, of one step at least."""
    stretch = batch.positions * k // batch.lengths[batch.owners]
    return np.asarray(np.minimum(stretch, batch.positions))


def _by_value(parts: list[Batch], k: int, rng: np.random.Generator) -> list[NDArray[Any]]:
    """Initial states by clustering: numbers by value, and symbols by what follows them."""
    x = np.concatenate([part.values for part in parts])
    if n := parts[0].n_symbols:
        common = min(n, _CONTEXT)
        counts = np.bincount(x, minlength=n)
        rank = np.minimum(np.argsort(np.argsort(-counts)), common - 1)
        followers = np.ones((n, common))
        np.add.at(followers, (x[:-1], rank[x[1:]]), 1)
        cluster_of_symbol = _nearest(
            followers / followers.sum(axis=1, keepdims=True), k, rng, counts
        )
        path = np.where(
            rng.random(len(x)) < 0.7, cluster_of_symbol[x], rng.integers(k, size=len(x))
        )
    else:
        path = _nearest(x, k, rng)
    return np.split(path, np.cumsum([len(part.values) for part in parts])[:-1])


def _nearest(x: Floats, k: int, rng: np.random.Generator, weights: Any = None) -> NDArray[Any]:
    """For each row, the nearest of k centres, sampled as in k-means++."""
    nearest, distance = np.zeros(len(x), np.intp), np.full(len(x), np.inf)
    for state in range(k):
        odds = weights
        if state and (far := distance * (1 if weights is None else weights)).any():
            odds = far
        centre = x[rng.choice(len(x), p=None if odds is None else odds / odds.sum())]
        to_centre = np.square(x - centre).sum(axis=1)
        nearest[to_centre < distance] = state
        distance = np.minimum(distance, to_centre)
    return nearest


def _sums(x: NDArray[Any], gamma: Floats, n_symbols: int, settings: ModelSettings) -> list[Floats]:
    """The emissions' sufficient statistics over all these steps."""
    if n_symbols:
        return [count_symbols(Batch(x, np.array([len(x)]), n_symbols), gamma)[0]]
    second = np.stack([(x.T * row) @ x for row in gamma]) if settings.full else gamma @ x**2
    return [gamma.sum(axis=1), gamma @ x, second]


def _emissions(sums: list[list[Floats]], settings: ModelSettings) -> Gaussians | Table:
    count, *moments = (reduce(np.add, terms) for terms in zip(*sums, strict=True))
    if moments:
        return Gaussians.estimate(count, moments[0], moments[1], settings.reg_covar)
    return Table.estimate(count)
