"""Gaussian mixtures, fitted by scikit-learn. A sample is a vector, or a set of independent ones."""

import warnings
from dataclasses import dataclass

from scipy.special import entr
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from gdvm.scorespace.batch import Batch
from gdvm.scorespace.chains import normalised
from gdvm.scorespace.factors import Counts, Evidence, Gaussians, Table
from gdvm.scorespace.settings import ModelSettings


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Table
    emissions: Gaussians
    n_iter: int = 0

    @classmethod
    def fit(cls, batch: Batch, settings: ModelSettings, seed: int) -> "Mixture":
        """Fit by EM. With fewer distinct points than components, each point gets a component."""
        x = batch.values
        fitted = GaussianMixture(
            min(settings.n_components, len({row.tobytes() for row in x})),
            covariance_type=settings.covariance_type,
            reg_covar=settings.reg_covar,
            max_iter=settings.max_iter,
            random_state=seed,
        )
        # A mixture that has not quite converged is still a model, and its scores are exact.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted.fit(x if len(x) > 1 else x[[0, 0]])  # scikit-learn asks for two points.
        mass = fitted.weights_ * len(x)
        gaussians = Gaussians(fitted.means_, fitted.covariances_, mass)
        return cls(Table(mass[None]), gaussians, fitted.n_iter_)

    def evidence(self, batch: Batch) -> Evidence:
        gamma, log_p = normalised(self.weights.log_p.T + self.emissions.log_density(batch.values))
        weights = Counts(self.weights, batch.sums(gamma)[:, None])
        terms = (weights, self.emissions.terms(batch, gamma))
        return Evidence(batch.sums(log_p), terms, batch.sums(entr(gamma)))
