"""t-SNE and UMAP that follow training: each frame's projection starts from the one before."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from gdvm.analysis import embeddings
from gdvm.analysis.projection import FEWEST_FOR_NEIGHBOURS, Settings, distinct
from gdvm.analysis.separation import Floats, coincide, spread

# benchmarks/live_projections.py measures the cost, faithfulness and steadiness of these settings.
_PERPLEXITY = 20
_TSNE_STEPS = 20
_EXAGGERATION = 1.5  # Lets a cluster that has split find its other half within a few frames.
_FEWEST_TO_EXAGGERATE = 500  # With fewer points, it presses each cluster into a single dot.
_RATE_PER_POINT = 0.3
_UMAP_EPOCHS = 40
_UMAP_RATE = 0.3


def next_projection(algorithm: str, mu: Floats, previous: Floats | None) -> Floats | None:
    """Project μ, starting from an earlier frame's projection. None if it would invent clusters."""
    if coincide(mu):
        return None
    points, first, places = distinct(mu)
    if len(points) < FEWEST_FOR_NEIGHBOURS:
        return None
    advance = _tsne if algorithm == "tsne" else _umap
    if previous is None:  # The first frame gets a second round, since it starts from a PCA.
        start = advance(points, 2 * embeddings.pca_start(points, seed=0))
    else:
        start = previous[first]
    return advance(points, start)[places].astype(np.float32)


def _tsne(points: Floats, start: Floats) -> Floats:
    from openTSNE import TSNEEmbedding

    affinities, _ = embeddings.tsne_affinities(points, _PERPLEXITY)
    xy = TSNEEmbedding(start, affinities, negative_gradient_method="bh").optimize(
        _TSNE_STEPS,
        exaggeration=_EXAGGERATION if len(points) >= _FEWEST_TO_EXAGGERATE else 1,
        learning_rate=_RATE_PER_POINT * len(points),
        theta=embeddings.THETA,
    )
    return np.array(xy)


def _umap(points: Floats, start: Floats) -> Floats:
    """UMAP stretches its start and shakes every point, so its result is turned back and damped."""
    options = {"n_epochs": _UMAP_EPOCHS, "learning_rate": _UMAP_RATE}
    xy = embeddings.fit_umap(points, Settings("umap"), start, **options)
    xy, start = xy - xy.mean(axis=0), start - start.mean(axis=0)
    turned = xy @ orthogonal_procrustes(xy, start)[0]
    damped: Floats = (turned + start * spread(xy) / spread(start)) / 2
    return damped
