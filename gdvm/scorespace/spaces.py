"""The uses of labels: how the vectors of one model, or of one per class, make a score space."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from gdvm.errors import InputError
from gdvm.scorespace.batch import Batch, Floats, Indices
from gdvm.scorespace.maps import Model, fit_model, scores, width
from gdvm.scorespace.settings import ModelSettings

LEAD = 10.0
"""The scale of r_c beside a normalised block of length about 1. A penalty on the weights then
barely touches those that make the MAP rule, so a strong one leads back to that rule."""

MOST_NUMBERS = 1 << 28
_CLIP = 4.0


class Scale(NamedTuple):
    """Standardises one model's vectors, cuts off outliers, and makes the length about 1."""

    mean: Floats
    factor: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Scale":
        spread = vectors.std(axis=0)
        varies = spread > 1e-6  # The rest is rounding, or a component that nothing visits.
        return cls(vectors.mean(axis=0), varies / np.where(varies, spread, 1))

    def __call__(self, vectors: Floats) -> Floats:
        standard = np.clip((vectors - self.mean) * self.factor, -_CLIP, _CLIP)
        return np.asarray(standard / np.sqrt(np.count_nonzero(self.factor) or 1))


@dataclass(frozen=True, eq=False)
class Blocks:
    """The score vectors and log-likelihoods of some samples, under each of the models."""

    log_prior: Floats
    log_joint: Floats
    """log π_c + log p(x | c): (samples, models). Its argmax is the MAP decision."""
    vectors: dict[str, list[Floats]]
    """For each map, a block per model."""
    normalised: bool

    def posterior(self, temperature: float = 1.0) -> Floats:
        return np.asarray(softmax(self.log_joint / temperature, axis=1))

    def space(self, score_map: str, use: str, temperature: float = 1.0) -> list[Floats]:
        """The score space as one matrix. TOP with more than two classes has one per class."""
        blocks = self.vectors[score_map]
        if use == "top":
            return [self._top(c) for c in (range(len(blocks)) if len(blocks) > 2 else [1])]
        if use != "weighted":
            return [np.hstack(blocks)]
        log_r = log_softmax(self.log_joint / temperature, axis=1)
        leads, parts = self._leads(score_map), []
        for c, block in enumerate(blocks):
            r = np.exp(log_r[:, [c]])
            r[r < 1e-100] = 0  # Products of smaller numbers are denormal, and very slow.
            entropy = [r * log_r[:, [c]]] if score_map == "fess" else []
            parts += [r * leads[c], *entropy, r * block]
        return [np.hstack(parts)]

    def map_weights(self, score_map: str) -> Floats:
        """W such that (weighted space) Wᵀ = r. That linear classifier is the MAP classifier."""
        extra = 2 if score_map == "fess" else 1
        widths = np.array([extra + block.shape[1] for block in self.vectors[score_map]])
        weights = np.zeros((len(widths), widths.sum()))
        weights[np.arange(len(widths)), np.cumsum(widths) - widths] = 1 / self._leads(score_map)
        return weights

    def _leads(self, score_map: str) -> Floats:
        """What multiplies r_c in the first coordinate of block c."""
        if self.normalised:
            return np.full_like(self.log_prior, LEAD)
        return -self.log_prior if score_map == "fess" else np.ones_like(self.log_prior)

    def _top(self, c: int) -> Floats:
        """The log-odds of class c against the rest, and its gradient."""
        rest = self.log_joint.copy()
        rest[:, c] = -np.inf
        log_odds = self.log_joint[:, c] - logsumexp(rest, axis=1)
        slopes = -softmax(rest, axis=1)
        slopes[slopes > -1e-100] = 0
        slopes[:, c] = 1
        gradient = [slopes[:, [k]] * block for k, block in enumerate(self.vectors["fs"])]
        return np.column_stack([np.arcsinh(log_odds) if self.normalised else log_odds, *gradient])


class Models:
    """A model for each class. Give every sample class 0 for one model of them all."""

    def __init__(self, models: list[Model], log_prior: Floats, maps: Sequence[str]) -> None:
        self.models, self.log_prior, self.maps = models, log_prior, maps
        self.scales: dict[str, list[Scale]] = {}

    @classmethod
    def fit(
        cls,
        batch: Batch,
        y: Indices,
        settings: ModelSettings,
        maps: Sequence[str],
        seed: int = 0,
        normalise: bool = True,
    ) -> tuple["Models", Blocks]:
        """The models, and the blocks of the samples that they were fitted to."""
        sizes = np.bincount(y)
        check_size(len(batch) * len(sizes) * width(batch, settings))
        members = (batch.take(np.flatnonzero(y == c)) for c in range(len(sizes)))
        models = [fit_model(of_class, settings, seed) for of_class in members]
        fitted = cls(models, np.log(sizes / len(y)), maps)
        raw = fitted.blocks(batch)
        if normalise:
            for name, blocks in raw.vectors.items():
                fitted.scales[name] = [Scale.of(x / batch.lengths[:, None]) for x in blocks]
        return fitted, fitted._scaled(raw, batch)

    def blocks(self, batch: Batch) -> Blocks:
        by_model = [scores(model, batch, self.maps) for model in self.models]
        log_joint = np.column_stack([result.log_likelihood for result in by_model]) + self.log_prior
        vectors = {name: [result.vectors[name] for result in by_model] for name in self.maps}
        return self._scaled(Blocks(self.log_prior, log_joint, vectors, False), batch)

    def _scaled(self, raw: Blocks, batch: Batch) -> Blocks:
        for name, scales in self.scales.items():
            blocks = raw.vectors[name]
            for c, scale in enumerate(scales):
                blocks[c] = scale(blocks[c] / batch.lengths[:, None])
        return Blocks(raw.log_prior, raw.log_joint, raw.vectors, bool(self.scales))


def check_size(numbers: int) -> None:
    if numbers > MOST_NUMBERS:
        raise InputError(
            f"This score space would take about {numbers * 8 / 2**30:.0f} GiB. Use fewer "
            "components, features or samples, or covariance_type='diag'."
        )
