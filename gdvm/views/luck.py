"""The results of Is it luck?: bands over seeds for the curves, and intervals in words."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from gdvm.analysis.intervals import Estimate, differences, estimate, mean_difference, verdict
from gdvm.errors import how_it_ended
from gdvm.runs.arm import Run
from gdvm.spec.metrics import METRICS, SEPARATIONS
from gdvm.studies.report.wording import signed
from gdvm.training.frames import Metrics
from gdvm.views import points, wire

Curve = list[Metrics]
"""An arm's validation metrics at each frame."""
Line = list[str]
"""A sentence in parts, of which every second one is stressed."""

_VERDICTS = {"better": "a clear win", "worse": "a clear loss"}


class Seed(NamedTuple):
    number: int
    curves: list[Curve | None]
    """A curve for each arm, or None for an arm that stopped early."""
    errors: Mapping[int, str] = {}
    """Why each such arm stopped, by its place in `curves`."""


def bands(seeds: Sequence[Seed]) -> list[dict[str, list[tuple[float, float]]]]:
    """For each arm and metric: the lowest and the highest of the seeds, frame by frame."""
    by_arm: list[dict[str, list[tuple[float, float]]]] = []
    for arm_curves in zip(*(seed.curves for seed in seeds), strict=True):
        curves = [curve for curve in arm_curves if curve]
        if len(curves) < 2:
            by_arm.append({})
            continue
        frames = list(zip(*curves, strict=True))
        shared = [name for name in METRICS if all(name in metrics for metrics in chain(*curves))]
        by_arm.append(
            {
                name: [_span([metrics[name] for metrics in frame]) for frame in frames]
                for name in shared
            }
        )
    return by_arm


def _span(values: Sequence[float]) -> tuple[float, float]:
    return float(f"{min(values):.4g}"), float(f"{max(values):.4g}")


def _finals(seeds: Sequence[Seed], k: int, metric: str) -> dict[int, float]:
    """Arm k's last value of the metric by seed, with shares in percent."""
    scale = 100 if _is_share(metric) else 1
    curves = ((seed.number, seed.curves[k]) for seed in seeds)
    return {
        number: scale * curve[-1][metric]
        for number, curve in curves
        if curve and metric in curve[-1]
    }


def _is_share(metric: str) -> bool:
    return METRICS[metric].style.endswith("%")


def _digits(interval: Estimate, metric: str) -> int:
    """The decimals to show: one more than usual if an end of the interval would round to zero."""
    usual = 1 if _is_share(metric) else 2
    return usual + 1 if any(round(end, usual) == 0 for end in interval.ends or ()) else usual


def _difference(seeds: Sequence[Seed], k: int, metric: str) -> Line:
    """Say how the last arm differs from arm k, paired by seed."""
    gains = differences(_finals(seeds, -1, metric), _finals(seeds, k, metric))
    if len(gains) < 2:
        return ["has ", "too few seeds to tell"]
    if not any(gains):
        return ["is ", "the same at every seed"]
    interval = mean_difference(gains)
    digits, unit = _digits(interval, metric), " points" if _is_share(metric) else ""
    low, high = (signed(end, f"+.{digits}f") for end in interval.ends or ())
    size = f"{abs(interval.mean):.{digits}f}{unit} {'higher' if interval.mean >= 0 else 'lower'}"
    return [f"is {size} ({low} to {high}): ", _VERDICTS.get(verdict(interval), "it could be luck")]


def _level(seeds: Sequence[Seed], metric: str) -> Line:
    """Say the mean and its interval, for a run that has only one arm."""
    if len(values := list(_finals(seeds, -1, metric).values())) < 2:
        return ["has ", "too few seeds to tell"]
    interval, unit = estimate(values), "%" if _is_share(metric) else ""
    style = f".{_digits(interval, metric)}f"
    mean, low, high = (
        signed(value, style) + unit for value in (interval.mean, *(interval.ends or ()))
    )
    return ["is ", f"{mean} ({low} to {high})"]


def _lines(run: Run, seeds: Sequence[Seed], score: str, measure: str) -> list[Line]:
    *others, last = run.arms
    separation = SEPARATIONS[measure]
    metrics = score, separation.metric.format(score)
    parts = {
        f"Against {other.name}, ": [_difference(seeds, k, metric) for metric in metrics]
        for k, other in enumerate(others)
    } or {"": [_level(seeds, metric) for metric in metrics]}
    return [
        [
            f"{opening}{last.name}’s {METRICS[score].title} {first[0]}",
            first[1],
            f". Separation by {separation.phrase} {second[0]}",
            second[1],
            ".",
        ]
        for opening, (first, second) in parts.items()
    ]


def _note(run: Run, seeds: Sequence[Seed]) -> str:
    scored_on = "training" if run.profile.trained_on_everything else "validation"
    paired = "paired " if len(run.arms) > 1 else ""
    sentences = [
        f"Final {scored_on} scores of {len(seeds)} seeds, with {paired}95% intervals.",
        "Bands span the seeds.",
    ]
    for k, arm in enumerate(run.arms):
        stopped: dict[str, list[str]] = {}
        for seed in seeds:
            if k in seed.errors:
                stopped.setdefault(how_it_ended(seed.errors[k]), []).append(str(seed.number))
        for verb, numbers in stopped.items():
            which = (
                f"seeds {', '.join(numbers)}, which are"
                if numbers[1:]
                else f"seed {numbers[0]}, which is"
            )
            sentences.append(f"{arm.name} {verb} at {which} left out of its scores.")
    return " ".join(sentences)


def words(run: Run, seeds: Sequence[Seed]) -> wire.Json:
    """For each measure of separation, a line on the last arm against each other one; and a note."""
    score = points.of(run.recipe).task.metric
    lines = {measure: _lines(run, seeds, score, measure) for measure in SEPARATIONS}
    return {"lines": lines, "note": _note(run, seeds)}
