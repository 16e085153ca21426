"""The four score maps, each of which turns a sample of any length into a vector under one model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gdvm.errors import InputError
from gdvm.scorespace.batch import Batch, Floats
from gdvm.scorespace.factors import Evidence, Gaussians
from gdvm.scorespace.hmm import HMM
from gdvm.scorespace.mixture import Mixture
from gdvm.scorespace.settings import ModelSettings

Model = Mixture | HMM


def fisher_score(evidence: Evidence) -> list[Floats]:
    """FS: the gradient of log p(x) in the parameters."""
    return [part for terms in evidence.terms for part in terms.gradient()]


def free_energy(evidence: Evidence) -> list[Floats]:
    """FESS: the terms of −E_Q log p(x, hidden) − entropy(Q), which sum to −log p(x)."""
    return [*(-terms.fit() for terms in evidence.terms), -evidence.entropy]


def posterior_divergence(evidence: Evidence) -> list[Floats]:
    """PD: how well x fits, how far it moves the model, and how uncertain the fit is."""
    fit = [terms.fit() for terms in evidence.terms]
    return [*fit, *(terms.gain() for terms in evidence.terms), evidence.entropy]


def sufficient_statistics(evidence: Evidence) -> list[Floats]:
    """SS: the expected counts and moments."""
    return [part for terms in evidence.terms for part in terms.statistics()]


_MAPS: dict[str, Callable[[Evidence], list[Floats]]] = {
    "fs": fisher_score,
    "fess": free_energy,
    "pd": posterior_divergence,
    "ss": sufficient_statistics,
}


class Scores(NamedTuple):
    log_likelihood: Floats
    vectors: dict[str, Floats]
    """The samples' vectors, by the score map's name."""


def fit_model(batch: Batch, settings: ModelSettings, seed: int) -> Model:
    if settings.structure != "gmm":
        return HMM.fit(batch, settings, seed)
    if batch.n_symbols:
        raise InputError("A Gaussian mixture needs numbers. For symbols, use model='hmm'.")
    return Mixture.fit(batch, settings, seed)


def width(batch: Batch, settings: ModelSettings) -> int:
    """A bound on the length of one model's vector, under any map."""
    k, d = settings.n_components, batch.n_symbols or batch.values.shape[1]
    products = d * d // 2 if settings.full and not batch.n_symbols else 0
    return k * (2 * d + products + 5 + (2 * k if settings.structure == "ergodic" else 0))


def scores(model: Model, batch: Batch, maps: Sequence[str]) -> Scores:
    """One pass of inference serves all the maps."""
    emissions = model.emissions
    k, size = len(emissions.mass), emissions.mass.size
    per_step = k
    if isinstance(emissions, Gaussians):
        size = emissions.covariances.size
        per_step = emissions.means.size if emissions.full else k + emissions.means.shape[1]
    log_likelihood = []
    vectors: dict[str, list[Floats]] = {name: [] for name in maps}
    for part in batch.chunks(per_step, size):
        evidence = model.evidence(part)
        log_likelihood.append(evidence.log_likelihood)
        for name, parts in vectors.items():
            parts.append(np.hstack([x.reshape(len(part), -1) for x in _MAPS[name](evidence)]))
    joined = {name: np.concatenate(parts) for name, parts in vectors.items()}
    return Scores(np.concatenate(log_likelihood), joined)
