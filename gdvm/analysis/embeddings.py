"""t-SNE and UMAP. Both are slow to import, so only a worker should call these."""

import warnings
from typing import Any

import numpy as np

from gdvm.analysis.pca import principal_plane
from gdvm.analysis.projection import Report, Settings
from gdvm.analysis.separation import Floats
from gdvm.analysis.umap_workarounds import import_umap, progress_options

_EXAGGERATED = 150  # Iterations of early exaggeration, before those that the settings ask for.
_REPORT_EVERY = 25
THETA = 0.8  # Coarser than the usual 0.5: quicker, and no less trustworthy (benchmarks/tsne.py).


def embed(points: Floats, settings: Settings, report: Report) -> tuple[Floats, str]:
    """Project distinct points to two dimensions. The note names any setting that was lowered."""
    return (_tsne if settings.method == "tsne" else _umap)(points, settings, report)


def pca_start(points: Floats, seed: int) -> Floats:
    """PCA at unit scale, with a little noise so that points on a line can leave it."""
    xy = points @ principal_plane(points).axes
    start: Floats = xy / xy[:, 0].std() + np.random.default_rng(seed).normal(0, 0.01, xy.shape)
    return start


def _lowered(name: str, asked: float, used: float, count: int) -> str:
    if used == asked:
        return ""
    return f"{name} {asked:g} is too high for {count} distinct points, so {used:g} is used."


def tsne_affinities(points: Floats, perplexity: float) -> tuple[Any, float]:
    """openTSNE's affinities, and the perplexity, which is lowered if the points are too few."""
    from openTSNE import affinity, nearest_neighbors

    # Each point is compared with three times as many neighbours as the perplexity.
    perplexity = min(perplexity, (len(points) - 1) // 3)
    # Left to choose the search, openTSNE would import and compile pynndescent, and not use it.
    nearest = nearest_neighbors.Sklearn(points, k=int(3 * perplexity))
    return affinity.PerplexityBasedNN(knn_index=nearest, perplexity=perplexity), perplexity


def _tsne(points: Floats, settings: Settings, report: Report) -> tuple[Floats, str]:
    from openTSNE import TSNE

    affinities, perplexity = tsne_affinities(points, settings.perplexity)
    done = 0

    def progress(_iteration: int, _error: float, xy: Floats) -> None:
        nonlocal done
        done += _REPORT_EVERY
        report(min(1.0, done / (_EXAGGERATED + settings.iterations)), np.array(xy))

    xy = TSNE(
        early_exaggeration_iter=_EXAGGERATED,
        n_iter=settings.iterations,
        initialization=1e-4 * pca_start(points, settings.seed),
        negative_gradient_method="bh",
        theta=THETA,
        callbacks=progress,
        callbacks_every_iters=_REPORT_EVERY,
        random_state=settings.seed,
    ).fit(points, affinities=affinities)
    return np.array(xy), _lowered("Perplexity", settings.perplexity, perplexity, len(points))


def fit_umap(points: Floats, settings: Settings, start: Floats, **options: Any) -> Floats:
    """`options` are further arguments of UMAP."""
    from sklearn.metrics import pairwise_distances

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "using precomputed metric")
        xy: Floats = import_umap()(
            n_neighbors=min(settings.neighbours, len(points) - 1),
            min_dist=settings.min_dist,
            metric="precomputed",  # UMAP's own exact distances make a Python call per pair.
            init=start.astype(np.float32),
            random_state=settings.seed,
            n_jobs=1,
            compatibility_layout=True,
            **options,
        ).fit_transform(pairwise_distances(points))
    return xy


def _umap(points: Floats, settings: Settings, report: Report) -> tuple[Floats, str]:
    progress = progress_options(lambda done: report(done, None))
    xy = fit_umap(points, settings, pca_start(points, settings.seed), tqdm_kwds=progress)
    neighbours = min(settings.neighbours, len(points) - 1)
    return xy, _lowered("A neighbourhood of", settings.neighbours, neighbours, len(points))
