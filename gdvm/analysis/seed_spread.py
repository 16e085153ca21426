"""How far the seed alone moves the difference between two arms, estimated without more seeds.

A seed picks the examples, the initial weights and the noise. The factors here are rounded up from
the paired differences between GDVM and the CNN on the bundled data, at the last epoch.
`python -m benchmarks.false_leads` checks them on other seeds.
"""

import math
from typing import NamedTuple

_NARROW_BELOW = 8
"""In fewer dimensions, a seed also decides which classes become neighbours, so runs vary more."""
_STANDARD_ERRORS = {"narrow": 1.8, "wide": 1.2}
_SILHOUETTES = {
    "silhouette": {"narrow": 0.05, "wide": 0.025},
    "cosine_silhouette": {"narrow": 0.12, "wide": 0.03},
}
_USUAL_SIZE = 1000
_LEAST_VARIANCE = 0.02  # A score near 0 or 1 in one run does not make the next run certain.


class SeedSpread(NamedTuple):
    """The facts about a comparison that the spread of its differences depends on."""

    n_train: int = _USUAL_SIZE
    size: int = _USUAL_SIZE
    """The number of points that the arms are scored on."""
    latent_dim: int = 2
    """The smallest latent dimension among the arms."""

    def deviation(self, metric: str, level: float) -> float:
        """The standard deviation of a difference in `metric`, between arms that score `level`."""
        width = "narrow" if self.latent_dim < _NARROW_BELOW else "wide"
        if metric in _SILHOUETTES:
            return _SILHOUETTES[metric][width] * math.sqrt(max(1, _USUAL_SIZE / self.size))
        variance = max(level * (1 - level), _LEAST_VARIANCE)
        return _STANDARD_ERRORS[width] * math.sqrt(variance * (1 / self.n_train + 1 / self.size))

    def margin(self, metric: str, level: float) -> float:
        """The largest difference that could be luck: two standard deviations."""
        return 2 * self.deviation(metric, level)
