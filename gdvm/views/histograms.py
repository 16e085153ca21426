"""A frame's two small charts, distances and KL by dimension, for assets/web/core/histograms.js."""

from functools import lru_cache
from typing import Any

import numpy as np

from gdvm.analysis import distances, predictions
from gdvm.training.frames import Frame
from gdvm.views.points import Points

_MOST_BARS = 32  # A wider latent space shows dimensions at evenly spaced ranks.


@lru_cache(16)
def _scored_pairs(held_out: Points) -> distances.Pairs:
    scored = np.flatnonzero(held_out.task.graded(held_out.shown.y))
    within, between = distances.sample_pairs(held_out.shown.y[scored])
    return distances.Pairs(scored[within], scored[between])


def draw(held_out: Points, frame: Frame) -> dict[str, Any]:
    """The charts' data: distances in thousandths of the pairs, and KL in nats, largest first."""
    drawn: dict[str, Any] = {}
    if (shares := distances.histograms(frame.mu, _scored_pairs(held_out))) is not None:
        drawn["distances"] = np.rint(1000 * shares).astype(int).tolist()
    if frame.sigma is not None:
        scored = held_out.task.graded(held_out.shown.y)
        kl = np.sort(predictions.kl_per_dimension(frame.mu[scored], frame.sigma[scored]))[::-1]
        ranks = np.linspace(0, len(kl) - 1, min(len(kl), _MOST_BARS)).round().astype(int)
        drawn["klByDimension"] = [float(f"{nats:.2g}") for nats in kl[ranks]]
    return drawn
