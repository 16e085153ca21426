"""The held-out points behind the rows of an arm's frames."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis import information
from gdvm.analysis.metrics import log_loss, neighbours_and_calibration
from gdvm.analysis.retrieval import Retrieval
from gdvm.analysis.separation import Labels
from gdvm.analysis.tasks import MultiClass, Task
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset, Split
from gdvm.plots import thumbnails
from gdvm.runs import watched
from gdvm.runs.recordings import figure_3
from gdvm.training import examples
from gdvm.training.frames import Frame, Metrics
from gdvm.training.profile import HasProfile, PointSet
from gdvm.training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Points:
    data: Dataset
    shown: Split
    task: Task
    unshown: int = 0
    """How many more points the scores are measured on, beyond those that frames show."""
    sampled_from: int | None = None
    """For a watched network: how many held-out examples it was given, if that is known."""
    is_watched: bool = False

    @property
    def sample_size(self) -> str:
        """Such as "1,000 of 10,000" if the scores are measured on a sample, and otherwise empty."""
        count, total = len(self.shown.y), self.sampled_from or 0
        return f"{count:,} of {total:,}" if total > count else ""

    @cached_property
    def unseen(self) -> Labels:
        """The classes that these points are scored on, if the data is zero-shot."""
        classes: Labels = np.unique(self.shown.y[self.task.graded(self.shown.y)])
        return classes

    @cached_property
    def sheet(self) -> bytes:
        return thumbnails.sheet(self.shown.x)

    def predicted(self, frame: Frame) -> NDArray[Any]:
        if isinstance(self.task, Retrieval):
            return self.task.neighbours_labels(frame.mu, self.shown.y)
        return self.task.decide(frame.outputs, self.shown.y)

    def levels(self, frame: Frame) -> dict[str, list[int]]:
        """What the points can be coloured by, as small whole numbers.

        Confidence is in twentieths, and the mean of σ over the dimensions in tenths of its log.
        """
        levels = {}
        if not isinstance(self.task, Retrieval):
            levels["confidence"] = 20 * self.task.confidence(frame.outputs, self.shown.y)
        if frame.sigma is not None:
            levels["sigma"] = 10 * np.log(np.maximum(frame.sigma.mean(axis=1), 1e-9))
        return {name: np.rint(values).astype(int).tolist() for name, values in levels.items()}

    def metrics(self, frame: Frame) -> Metrics:
        """The frame's metrics, completed with those that it was stored without."""
        metrics = frame.metrics | self._rate_and_distortion(frame)
        if "cosine_silhouette" in metrics:
            return metrics
        graded = self.task.graded(self.shown.y)
        mu, y = frame.mu[graded], self.shown.y[graded]
        return metrics | neighbours_and_calibration(self.task, y, mu, frame.outputs[graded])

    def _rate_and_distortion(self, frame: Frame) -> Metrics:
        """Both are measured on the shown points. Without noise, the rate is infinite and left out.

        A frame's own loss and KL serve where they are over the same points.
        """
        if self.is_watched or self.data.task != "multiclass":
            return {}
        y, mu, sigma, stored = self.shown.y, frame.mu, frame.sigma, frame.metrics
        if sigma is None:
            return {"distortion": log_loss(frame.outputs, y) if self.unshown else stored["loss"]}
        rate = information.rate(mu, sigma) if self.unshown else stored["kl"]
        if "distortion" in stored:  # A VAE's comes from a probe that the frame does not keep.
            return {"rate": rate}
        distortion = information.distortion(mu, sigma, frame.weight, frame.bias, y)
        return {"rate": rate, "distortion": distortion}


def of(subject: HasProfile) -> Points:
    """The points of a recipe, an arm or a run. Raises InputError if their files are missing."""
    profile = subject.profile
    if profile.points_folder:
        return _stored(profile.points_folder)
    is_figure_3 = (profile.data, profile.points.stage) == (figure_3.DATA, "live")
    if is_figure_3 and not catalogue.is_present(profile.data):
        return _of_figure_3()
    return _from_data_set(profile.points, profile.head)


@cache
def _of_figure_3() -> Points:
    data = figure_3.without_images()
    return Points(data, data.validation, MultiClass())


@lru_cache(16)
def _stored(folder: Path) -> Points:
    data, task, total = watched.held_out(folder)
    return Points(data, data.validation, task, sampled_from=total, is_watched=True)


@lru_cache(16)
def _from_data_set(points: PointSet, head: str) -> Points:
    recipe = Recipe(**points._asdict(), head=head)
    shown = examples.shown(recipe)
    unshown = len(examples.held_out(recipe).y) - len(shown.y)
    return Points(catalogue.load(recipe.data), shown, examples.task(recipe), unshown)
