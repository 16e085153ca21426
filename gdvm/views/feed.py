"""Stored frames, projected to the plane and captioned for the live view."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gdvm.analysis import predictions
from gdvm.analysis.diagnosis import CurveTerms, diagnose, diagnose_watched
from gdvm.analysis.pca import principal_plane, projected_covariance
from gdvm.analysis.seed_spread import SeedSpread
from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import ZeroShot
from gdvm.runs.arm import Arm, Run
from gdvm.runs.status import Status
from gdvm.runs.store import Store
from gdvm.training.frames import Frame, Metrics
from gdvm.views import arrays, class_planes, histograms, points, wire

_BATCH = 8  # Frames per answer. The first answer has just two, to be drawn the sooner.
_TRACKS = 96  # A few MB each.


def _draw_vectors(vectors: Floats, frame: Frame, axes: Floats, rectified: bool) -> wire.Json:
    """A star for each unseen class's vector, and the regions among them where those are exact."""
    if rectified:  # A class's best place may lie at infinity, so its best point stands in.
        closeness = predictions.attributes(frame.outputs, rectified=True) @ vectors.T
        return {"stars": wire.floats(frame.mu[closeness.argmax(axis=0)] @ axes)}
    stars = predictions.places(vectors, frame.mu, axes, frame.weight, frame.bias)
    drawn = {"stars": wire.floats(stars)}
    if len(axes) <= 2:
        drawn["head"] = wire.floats(vectors @ np.column_stack([frame.weight @ axes, frame.bias]))
    return drawn


class _Track:
    """One arm's frames, ready to draw. Each PCA is aligned with the last, so order matters."""

    def __init__(self, store: Store, arm: Arm) -> None:
        self._store, self._arm, self._held = store, arm, points.of(arm)
        self._lock = threading.Lock()
        self._drawn: list[wire.Json] = []
        self._previous: Floats | None = None

    def at(self, steps: Sequence[int]) -> list[wire.Json]:
        """The frames at `steps`, which must be the arm's first few steps."""
        with self._lock:
            for step in steps[len(self._drawn) :]:
                self._drawn.append(self._draw(self._store.frame(self._arm, step)))
            return self._drawn[: len(steps)]

    def _draw(self, frame: Frame) -> wire.Json:
        dimensions, task = frame.mu.shape[1], self._held.task
        predicted = wire.labels(self._held.predicted(frame))
        drawn: wire.Json = {"metrics": self._held.metrics(frame), "predicted": predicted}
        drawn |= self._held.levels(frame)
        axes: Floats = np.eye(dimensions, 2)
        if dimensions > 2:
            axes, drawn["share"] = principal_plane(frame.mu, self._previous)
            drawn |= histograms.draw(self._held, frame)
            if planes := class_planes.of(self._held):
                drawn |= planes.draw(frame)
        elif frame.has_head and not isinstance(task, ZeroShot):
            drawn["head"] = wire.floats(np.column_stack([frame.weight @ axes, frame.bias]))
        if isinstance(task, ZeroShot):
            drawn |= _draw_vectors(task.vectors[self._held.unseen], frame, axes, task.rectified)
        self._previous = xy = frame.mu @ axes
        self.axes = axes
        drawn["xy"] = wire.floats(xy)
        drawn["reach"] = np.quantile(np.abs(xy), 0.998, axis=0).tolist()
        if frame.sigma is not None:
            drawn["covariance"] = wire.floats(projected_covariance(frame.sigma, axes))
        if frame.input_regions is not None:
            drawn["inputRegions"] = arrays.runs(frame.input_regions)
        return drawn


def _kl_weights(arm: Arm, history: Sequence[Metrics]) -> list[float]:
    """The weight of the summed KL in the loss, at each frame. Empty if the loss has no KL."""
    if not arm.is_watched and arm.recipe.variant == "vae":
        beta = float(dict(arm.recipe.arguments).get("beta", 1))
        return [beta if beta > 1 else 0] * len(arm.steps)  # The ELBO's β is never to blame.
    if not arm.profile.kind.has_beta:  # A watched arm's frames bring their own.
        return [metrics["kl_weight"] for metrics in history if "kl_weight" in metrics]
    divisor = arm.recipe.latent_dim if arm.recipe.kl_reduction == "mean" else 1
    return [arm.recipe.beta_at(step) / divisor for step in arm.steps]


def sentences(run: Run, metrics: Mapping[str, Sequence[Metrics]], indices: range) -> list[str]:
    """The sentence above each of these frames. `metrics` lists each arm's, by the arm's name."""
    epochs = [round(step / run.profile.steps_per_epoch, 2) for step in run.steps]
    weights = {arm.name: _kl_weights(arm, metrics[arm.name]) for arm in run.arms}
    held_out = points.of(run)
    terms = CurveTerms.of(
        held_out.task, len(held_out.data.attribute_names or held_out.data.classes)
    )
    if run.is_watched:
        terms = terms._replace(sample_size=held_out.sample_size)
    else:
        narrowest = min(arm.profile.latent_dim for arm in run.arms)
        spread = SeedSpread(run.recipe.n_train, len(held_out.shown.y), narrowest)
        terms = terms._replace(spread=spread, last_epoch=epochs[-1])
    if run.profile.trained_on_everything:
        terms = terms._replace(points="training")
    sentence = diagnose_watched if run.is_watched else diagnose
    return [
        sentence(
            {name: history[: index + 1] for name, history in metrics.items()},
            epochs[: index + 1],
            {name: by_frame[: index + 1] for name, by_frame in weights.items() if by_frame},
            terms,
        )
        for index in indices
    ]


def frames_ready(statuses: Sequence[Status]) -> int:
    """How many frames can be played. An arm that has stopped does not hold up the others."""
    running = [status.frames for status in statuses if not status.ended]
    return min(running) if running else max(status.frames for status in statuses)


class Feed:
    def __init__(self, store: Store) -> None:
        self._tracks = lru_cache(_TRACKS)(lambda arm: _Track(store, arm))

    def _track(self, arm: Arm) -> _Track:
        return self._tracks(replace(arm, steps=()))  # A watched arm keeps its track as it grows.

    def last_axes(self, arm: Arm) -> Floats:
        """The projection axes of a finished arm's last frame."""
        track = self._track(arm)
        track.at(arm.steps)
        return track.axes

    def answer(self, run: Run, statuses: Sequence[Status], start: int) -> wire.Json:
        """The next frames for the browser, with the arms' statuses and whether that is all."""
        frames = self.frames(run, statuses, start)
        ended = all(status.ended for status in statuses)
        return {
            "frames": frames,
            "statuses": [status._asdict() for status in statuses],
            "complete": ended and start + len(frames) >= frames_ready(statuses),
        }

    def frames(self, run: Run, statuses: Sequence[Status], start: int) -> list[wire.Json]:
        """The next few frames from `start`. An arm that stopped before a frame is None in it."""
        stop = min(frames_ready(statuses), start + (_BATCH if start else 2))
        if stop <= start:
            return []
        tracks = {
            arm.name: self._track(arm).at(arm.steps[: min(stop, status.frames)])
            for arm, status in zip(run.arms, statuses, strict=True)
        }
        metrics = {name: [drawn["metrics"] for drawn in track] for name, track in tracks.items()}
        indices = range(start, stop)
        return [
            {
                "arms": [track[index] if index < len(track) else None for track in tracks.values()],
                "sentence": sentence,
            }
            for index, sentence in zip(indices, sentences(run, metrics, indices), strict=True)
        ]
