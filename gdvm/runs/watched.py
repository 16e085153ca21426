"""Arms that someone's own loop trains. `gdvm.watch` writes their frames, and the views read them.

The loop only writes what the network gave. Whoever reads a frame first measures it.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gdvm.analysis import metrics, predictions
from gdvm.analysis.retrieval import Retrieval
from gdvm.analysis.tasks import MultiClass, MultiLabel, Task
from gdvm.data.dataset import Dataset, Split
from gdvm.runs import formats
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.training.frames import Frame, Metrics
from gdvm.training.profile import PointSet, Profile

RECORD, POINTS = "watched.json", "points.safetensors"

LOOP_VALUE = "figure:"
"""Among a frame's metrics, this stands before the name of each value that the loop gave."""

NOT_OURS = "Your own loop trained it, so GDVM Lab has neither its weights nor its recipe."

HEARTBEAT, SILENCE = 2.0, 15.0
"""Seconds between a running loop's signs of life, and without one until it counts as killed."""


@dataclass(frozen=True, kw_only=True)
class Watched:
    """All that is known of a network that the user's own loop trains. A step is one frame."""

    title: str
    module: str
    """The name of the network's class."""
    layer: str
    latent_dim: int
    noise: bool
    frames_per_epoch: int
    data: str
    """A hash of the points."""
    folder: Path

    @property
    def profile(self) -> Profile:
        kind = KINDS[METHOD if self.noise else BASELINE]
        return Profile(
            kind=kind._replace(name=self.title, has_beta=False),
            latent_dim=self.latent_dim,
            steps_per_epoch=self.frames_per_epoch,
            points=PointSet(self.data, "watched"),
            frames_on="held-out",
            scored_on="held-out",
            points_folder=self.folder,
            has_prior=self.noise,
        )


def as_dataset(classes: tuple[str, ...], points: Split) -> Dataset:
    """The points as the validation part of a data set that has no other."""
    return Dataset(classes, points.take(slice(0)), points, points.take(slice(0)))


class HeldOut(NamedTuple):
    data: Dataset
    task: Task
    total: int | None
    """How many examples the points were taken from, if that is known."""


@lru_cache(16)
def held_out(folder: Path) -> HeldOut:
    """A watched arm's points, with thumbnails in place of the inputs."""
    path = folder / POINTS
    try:
        arrays, record = formats.POINTS.read_safetensors(path)
    except FileNotFoundError:
        raise formats.POINTS.damaged(path, "it is missing") from None
    x, y = arrays["x"], arrays["y"]
    if x.ndim < 2 or x.shape[:1] != y.shape[:1] or not np.all(y < len(record["classes"])):
        raise formats.POINTS.damaged(path, "its labels do not fit its images and classes")
    task = MultiLabel() if y.ndim == 2 else MultiClass()
    data = as_dataset(record["classes"], Split(x, y))
    return HeldOut(data, task if record["has_scores"] else Retrieval(), record["total"])


def measure(frame: Frame, folder: Path) -> Metrics:
    """The metrics of a frame of the arm that is stored in `folder`."""
    data, task, _ = held_out(folder)
    mu, sigma, outputs, y = frame.mu, frame.sigma, frame.outputs, data.validation.y
    gaussian = None
    if sigma is not None:
        z = mu + sigma * np.random.default_rng(0).standard_normal(mu.shape)
        sampled_outputs = z @ frame.weight.T + frame.bias if frame.has_head else None
        kl = float(predictions.kl_per_dimension(mu, sigma).sum())
        gaussian = metrics.Gaussian(sigma, kl, sampled_outputs)
    if isinstance(task, Retrieval):
        return task.measure(mu, y, gaussian)
    return metrics.measure(task, y, mu, outputs, metrics.log_loss(outputs, y), gaussian)
