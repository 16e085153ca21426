"""What several seeds of one comparison say: bands for its curves, and intervals in words."""

from collections.abc import Sequence
from typing import NamedTuple

from gdvm.analysis.intervals import Estimate, differences, estimate, verdict
from gdvm.data import own
from gdvm.runs.arm import Run
from gdvm.spec.metrics import METRICS, SEPARATIONS
from gdvm.studies.report.wording import signed
from gdvm.training.frames import Metrics
from gdvm.views import points, wire

Curve = list[Metrics]
"""An arm's validation figures at each frame."""
Line = list[str]
"""A sentence in parts, of which every second one is stressed."""

_VERDICTS = {"better": "a clear win", "worse": "a clear loss"}


class Seed(NamedTuple):
    number: int
    curves: list[Curve | None]
    """One for each arm. An arm that diverged has none."""


def bands(seeds: Sequence[Seed]) -> list[dict[str, list[tuple[float, float]]]]:
    """For each arm and metric: the lowest and the highest of the seeds, frame by frame."""
    found = []
    for of_arm in zip(*(seed.curves for seed in seeds), strict=True):
        curves = [curve for curve in of_arm if curve]
        frames = list(zip(*curves, strict=True)) if len(curves) > 1 else []
        always = [n for n in METRICS if frames and all(n in m for curve in curves for m in curve)]
        found.append({name: [_span([m[name] for m in at]) for at in frames] for name in always})
    return found


def _span(values: Sequence[float]) -> tuple[float, float]:
    return float(f"{min(values):.4g}"), float(f"{max(values):.4g}")


def _finals(seeds: Sequence[Seed], k: int, metric: str) -> dict[int, float]:
    """Arm k's last figure by seed, with shares in percent."""
    scale = 100 if _is_share(metric) else 1
    curves = ((seed.number, seed.curves[k]) for seed in seeds)
    return {number: scale * c[-1][metric] for number, c in curves if c and metric in c[-1]}


def _is_share(metric: str) -> bool:
    return METRICS[metric].style.endswith("%")


def _digits(found: Estimate, metric: str) -> int:
    """One more than usual where rounding would hide on which side of zero the interval ends."""
    usual = 1 if _is_share(metric) else 2
    return usual + any(round(end, usual) == 0 for end in found.ends or ())


def _difference(seeds: Sequence[Seed], k: int, metric: str) -> Line:
    """The last arm less arm k, seed by seed."""
    gains = differences(_finals(seeds, -1, metric), _finals(seeds, k, metric))
    if len(gains) < 2:
        return ["has ", "too few seeds to tell"]
    if not any(gains):
        return ["is ", "the same at every seed"]
    found = estimate(gains)
    digits, unit = _digits(found, metric), " points" * _is_share(metric)
    low, high = (signed(end, f"+.{digits}f") for end in found.ends or ())
    size = f"{abs(found.mean):.{digits}f}{unit} {'higher' if found.mean >= 0 else 'lower'}"
    return [f"is {size} ({low} to {high}): ", _VERDICTS.get(verdict(found), "it could be luck")]


def _level(seeds: Sequence[Seed], metric: str) -> Line:
    """For an arm that is compared with nothing."""
    if len(values := list(_finals(seeds, -1, metric).values())) < 2:
        return ["has ", "too few seeds to tell"]
    found, unit = estimate(values), "%" * _is_share(metric)
    style = f".{_digits(found, metric)}f"
    mean, low, high = (signed(each, style) + unit for each in (found.mean, *(found.ends or ())))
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
    figures = "training" if own.is_everything(run.recipe.data) else "validation"
    paired = "paired " * (len(run.arms) > 1)
    sentences = [
        f"Final {figures} scores of {len(seeds)} seeds, with {paired}95% intervals.",
        "Bands span the seeds.",
    ]
    for k, arm in enumerate(run.arms):
        if lost := [str(seed.number) for seed in seeds if seed.curves[k] is None]:
            which = (
                f"seeds {', '.join(lost)}, which are" if lost[1:] else f"seed {lost[0]}, which is"
            )
            sentences.append(f"{arm.name} diverged at {which} left out of its scores.")
    return " ".join(sentences)


def words(run: Run, seeds: Sequence[Seed]) -> wire.Json:
    """For each measure of separation, a line on the last arm against each other one; and a note."""
    score = points.of(run.recipe).task.metric
    lines = {measure: _lines(run, seeds, score, measure) for measure in SEPARATIONS}
    return {"lines": lines, "note": _note(run, seeds)}
