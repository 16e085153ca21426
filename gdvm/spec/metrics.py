"""The metrics that are measured on a model, by their names in frames and in JSON.

gdvm/analysis/metrics.py computes them. An arm lacks those that do not apply to it.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

Place = Literal["command", "report", "explore", "lessons"]


class Chart(NamedTuple):
    """A curve under the Lab's scatters. assets/web/live/scales.js has the scales."""

    title: str
    aside: str
    scale: Literal["positive", "share", "silhouette", "log"]
    dashed: str = ""
    """A second metric, drawn dashed."""
    least: float = 0
    """On the positive scale, the axis reaches at least this high."""


class Metric(NamedTuple):
    title: str
    """The metric's name within a sentence, such as "task loss"."""
    style: str
    places: Collection[Place] = ("command", "report", "explore", "lessons")
    chart: Chart | None = None
    needs_sigma: bool = False

    @property
    def heading(self) -> str:
        return capitalised(self.title)

    def spell(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.style)


def capitalised(title: str) -> str:
    return title[0].upper() + title[1:]


METRICS = {
    "accuracy": Metric(
        "accuracy", ".1%", chart=Chart("Accuracy", "dashed: z sampled", "share", "sampled_accuracy")
    ),
    "micro_f1": Metric(
        "micro-F1", ".1%", chart=Chart("Micro-F1", "dashed: z sampled", "share", "sampled_micro_f1")
    ),
    "macro_f1": Metric("macro-F1", ".1%"),
    "loss": Metric(
        "task loss", ".3f", chart=Chart("Loss", "dashed: training", "positive", "train_loss", 0.5)
    ),
    "train_loss": Metric("training loss", ".3f", ["lessons"]),
    "silhouette": Metric("separation", ".2f", chart=Chart("Separation", "", "silhouette")),
    "cosine_silhouette": Metric("separation by cosine", ".2f"),
    "knn_accuracy": Metric("nearest neighbour", ".1%"),
    "knn_micro_f1": Metric("nearest neighbour’s micro-F1", ".1%"),
    "margin": Metric("margin", ".2f", ["explore"]),
    "calibration_error": Metric("calibration error", ".1%"),
    "chance": Metric("chance", ".1%", ["explore"]),
    "spread": Metric("spread of μ", ".2f", ["lessons"]),
    "kl": Metric(
        "KL",
        ".3g",
        ["command", "report", "lessons"],
        Chart("KL", "nats, log scale", "log"),
        needs_sigma=True,
    ),
    "sigma": Metric(
        "mean σ",
        ".3g",
        ["command", "lessons"],
        Chart("Mean σ", "(prior: 1)", "positive", least=1.2),
        needs_sigma=True,
    ),
    "rate": Metric("rate", ".2f", ["lessons"], needs_sigma=True),
    "distortion": Metric("distortion", ".2f", ["lessons"]),
    "reconstruction": Metric(
        "reconstruction error",
        ".1f",
        ["command", "report", "lessons"],
        Chart("Reconstruction", "error in nats", "positive"),
        needs_sigma=True,
    ),
    "active_dims": Metric("active dimensions", ".0f", needs_sigma=True),
    "sampled_accuracy": Metric(
        "accuracy with z sampled", ".1%", ["command", "explore", "lessons"], needs_sigma=True
    ),
    "sampled_micro_f1": Metric(
        "micro-F1 with z sampled", ".1%", ["command", "explore", "lessons"], needs_sigma=True
    ),
}


class Separation(NamedTuple):
    """One way to measure how far apart the classes lie."""

    label: str
    metric: str
    """The name of the metric, with {} standing for the name of the task's score."""
    scale: str
    phrase: str


SEPARATIONS = {
    "euclidean": Separation("Euclidean", "silhouette", "silhouette", "Euclidean distance"),
    "cosine": Separation("cosine", "cosine_silhouette", "silhouette", "cosine"),
    "neighbours": Separation("neighbours", "knn_{}", "share", "nearest neighbours"),
}


def shown_in(place: Place) -> dict[str, Metric]:
    return {name: metric for name, metric in METRICS.items() if place in metric.places}
