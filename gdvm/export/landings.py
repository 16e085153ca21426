"""Where new inputs land in a latent space, and a model's answers, as the browser reads them."""

import numpy as np

from gdvm.analysis.class_span import covariance_factors
from gdvm.analysis.pca import projected_covariance
from gdvm.analysis.separation import Floats
from gdvm.export.answers import Answers
from gdvm.views import wire
from gdvm.views.class_planes import ClassPlanes

_RANKED = 3
_NEIGHBOURS = 5


def of(
    answers: Answers,
    axes: Floats,
    count: int,
    known: Floats | None = None,
    planes: ClassPlanes | None = None,
) -> list[wire.Json]:
    """Where the first `count` inputs land in the plane of `axes`, with the model's answers.

    t-SNE and UMAP have no axes. For them, a landing lists its nearest rows of `known`, the μ of
    the projected points. With `planes`, it also has its place in the span of their class means.
    """
    landings = []
    basis = planes.basis(known) if planes and known is not None else None
    for i, (scores, label) in enumerate(zip(answers.scores[:count], answers.labels, strict=False)):
        order = np.argsort(-scores)
        landing = {"xy": (answers.mu[i] @ axes).tolist(), "label": label}
        if answers.sigma is not None:
            landing["covariance"] = projected_covariance(answers.sigma[i], axes).tolist()
            landing["sigma"] = float(answers.sigma[i].mean())
        if known is not None:
            distances = np.square(known - answers.mu[i]).sum(axis=1)
            landing["neighbours"] = distances.argsort()[:_NEIGHBOURS].tolist()
        if basis is not None:
            landing["span"] = (answers.mu[i] @ basis).tolist()
            if answers.sigma is not None:
                landing["spanFactor"] = covariance_factors(answers.sigma[[i]], basis)[0].tolist()
        if answers.task == "multilabel":
            landing["label"] = ", ".join(label) or "no label"
        if not all(answers.seen):
            landing["remark"] = f"Among all classes, seen too: {answers.classes[order[0]]}"
            order = order[~np.array(answers.seen)[order]]
        landing["ranked"] = [(answers.classes[k], float(scores[k])) for k in order[:_RANKED]]
        landings.append(landing)
    return landings
