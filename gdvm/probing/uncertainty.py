"""The probe of uncertainty: whether confidence and KL tell familiar inputs from unfamiliar ones.

assets/web/live/uncertainty.js shows its result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import Task
from gdvm.export import new_inputs
from gdvm.model.gdvm import GDVM
from gdvm.probing.encoding import Encoded, as_tensor, encode, view_axes
from gdvm.probing.job import trained_model
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage.files import Arrays, Record
from gdvm.views import points

UNFAMILIAR = 1000
_DRAWN = 100
_BINS = 20


class Measured(NamedTuple):
    """The familiar inputs' rows come first."""

    encoded: Encoded
    confidence: Floats
    aurocs: dict[str, float]


def auroc(values: Floats, familiar_count: int) -> float:
    """The area under the ROC curve: how often a familiar input has the higher value of a pair."""
    familiar, unfamiliar = np.split(values, [familiar_count])
    return float((np.sign(familiar[:, None] - unfamiliar).mean() + 1) / 2)


def _log_odds(logits: Floats) -> Floats:
    """Ranks inputs as confidence does, and also those whose softmax rounds to 1."""
    ordered = np.sort(logits.astype(np.float64), axis=1)
    log_odds: Floats = ordered[:, -1] - np.logaddexp.reduce(ordered[:, :-1], axis=1)
    return log_odds


def measure(
    model: GDVM, task: Task, x: NDArray[Any], y: NDArray[Any], unfamiliar: NDArray[Any]
) -> Measured:
    encoded = encode(model, as_tensor(np.concatenate([x, unfamiliar])))
    # A zero-shot model then chooses among the same classes for both kinds of input.
    labels = y[np.arange(len(encoded.mu)) % len(y)]
    confidence = task.confidence(encoded.outputs.astype(np.float64), labels)
    ranking = _log_odds(encoded.outputs) if task.name == "multiclass" else confidence
    aurocs = {"confidence_auroc": auroc(ranking, len(x)), "kl_auroc": auroc(encoded.kl, len(x))}
    return Measured(encoded, confidence, aurocs)


def _histograms(values: Floats, familiar_count: int, end: float) -> Record:
    """The share of each kind of input in equal bins from 0 to `end`. The last takes the rest."""
    familiar, unfamiliar = (
        (np.histogram(part, _BINS, (0, end))[0] / len(part)).round(3).tolist()
        for part in np.split(values.astype(np.float64).clip(0, end), [familiar_count])
    )
    return {"end": end, "familiar": familiar, "unfamiliar": unfamiliar}


def probe(store: Store, arm: Arm) -> Iterator[tuple[Arrays, Record]]:
    """`xy` and `span` say where some of the unfamiliar inputs land."""
    held_out = points.of(arm)
    x, y = held_out.shown.take(np.flatnonzero(held_out.task.graded(held_out.shown.y)))
    title, unfamiliar = new_inputs.unfamiliar(arm.recipe.data, held_out.shown.x, UNFAMILIAR)
    model = trained_model(store, arm)
    encoded, confidence, aurocs = measure(model, held_out.task, x, y, unfamiliar)
    axes, drawn = view_axes(store, arm), encoded.mu[len(x) :][:_DRAWN]
    arrays: Arrays = {"xy": (drawn @ axes.plane).astype(np.float32)}
    if axes.span is not None:
        arrays["span"] = (drawn @ axes.span).astype(np.float32)
    largest_kl = float(f"{max(np.quantile(encoded.kl, 0.99), 0.01):.2g}")
    record = {
        "title": title,
        "hasSigma": model.stochastic,
        "confidence": _histograms(confidence, len(x), 1),
        "kl": _histograms(encoded.kl, len(x), largest_kl),
        "values": aurocs,
    }
    yield arrays, record
