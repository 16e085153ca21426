"""A lesson's tables and still figures, as HTML for the page and for a handed-in file alike."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape

import numpy as np

from gdvm.analysis.separation import Floats, Labels
from gdvm.lessons.formula import number
from gdvm.lessons.lesson import Experiment
from gdvm.lessons.quantities import DEFAULTS, TITLES, spell
from gdvm.lessons.worksheet import Attempt
from gdvm.paths import ASSETS
from gdvm.plots.theme import CLASS_COLOURS

_PATHS = {
    "CNN": "x | trunk: layer | μ | Φ: layer | task loss, or a class",
    "GDVM, training": "x | trunk: layer | μ, σ: new | z = μ + ε·σ: new | Φ: layer | "
    "task loss + β·KL: new",
    "GDVM, predicting": "x | trunk: layer | μ | Φ: layer | a class",
}


@cache
def style() -> str:
    return (ASSETS / "web" / "pages" / "lessons.css").read_text(encoding="utf-8")


def paths() -> str:
    """The three data paths, with what GDVM adds picked out."""
    rows = []
    for name, path in _PATHS.items():
        stages = (stage.partition(": ") for stage in path.split(" | "))
        items = "".join(f'<li><span class="{kind}">{text}</span></li>' for text, _, kind in stages)
        rows.append(f"<div><strong>{name}</strong><ol>{items}</ol></div>")
    return f'<div class="lesson-figure paths">{"".join(rows)}</div>'


def _current(trial: Attempt, trials: Sequence[Attempt]) -> str:
    return ' aria-current="true"' if trial is trials[-1] else ""


def _controls(experiment: Experiment, trial: Attempt) -> list[float | str]:
    return [(DEFAULTS | trial.settings)[name] for name in experiment.controls]


def table(experiment: Experiment, trials: Sequence[Attempt]) -> str:
    """A row for each of the student's runs, in the order of their settings."""
    if not experiment.table or not trials:
        return ""
    names = (*experiment.controls, *experiment.table)
    rows = ["<tr>" + "".join(f'<th scope="col">{TITLES[name]}</th>' for name in names) + "</tr>"]
    for trial in sorted(trials, key=lambda trial: _controls(experiment, trial)):
        known = DEFAULTS | trial.values | trial.settings
        cells = (escape(spell(name, known[name])) if name in known else "–" for name in names)
        rows.append(f"<tr{_current(trial, trials)}><td>{'</td><td>'.join(cells)}</td></tr>")
    body = f"<table><caption>Your runs</caption>{''.join(rows)}</table>"
    return f'<div class="lesson-figure trials">{body}</div>'


def _axis(values: Sequence[float]) -> tuple[list[float], Callable[[float], float]]:
    """Ticks, and a value's place from 0 to 1. Long reaches such as KL's are drawn as log(1 + x)."""
    low, high = min(0, *values), max(0, *values)
    if low == 0 and high > 10:
        rungs = [
            digit * 10.0**power for power in range(int(math.log10(high)) + 2) for digit in (1, 3)
        ]
        ticks = [0, *(rung for rung in rungs if rung < high), next(r for r in rungs if r >= high)]
        return ticks, lambda value: math.log1p(value) / math.log1p(ticks[-1])
    span = high - low or 1
    unit = 10.0 ** math.floor(math.log10(span / 5))
    gap = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= span / 5)
    ticks = [k * gap for k in range(math.floor(low / gap), math.ceil((low + span) / gap) + 1)]
    return ticks, lambda value: (value - ticks[0]) / (ticks[-1] - ticks[0])


def plot(experiment: Experiment, trials: Sequence[Attempt]) -> str:
    """A point for each of the student's runs, named by its controls."""
    shown = [trial for trial in trials if trial.values.keys() >= set(experiment.plot)]
    if not experiment.plot or not shown:
        return ""
    across, up = experiment.plot
    (x_ticks, x_share), (y_ticks, y_share) = (
        _axis([trial.values[name] for trial in shown]) for name in experiment.plot
    )

    def x(value: float) -> int:
        return round(42 + 320 * x_share(value))

    def y(value: float) -> int:
        return round(230 - 190 * y_share(value))

    def text(left: float, top: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [text(0, 13, TITLES[up], "start"), text(202, 266, TITLES[across])]
    for tick in x_ticks:
        parts += [f'<path d="M{x(tick)} 40V230"/>', text(x(tick), 247, number(tick))]
    for tick in y_ticks:
        parts += [f'<path d="M42 {y(tick)}H362"/>', text(35, y(tick) + 4, number(tick), "end")]
    named: list[tuple[int, int]] = []
    for trial in reversed(shown):
        left, top = x(trial.values[across]), y(trial.values[up])
        parts.append(f'<circle cx="{left}" cy="{top}" r="5"{_current(trial, trials)}/>')
        if all(abs(left - a) > 42 or abs(top - b) > 13 for a, b in named):
            named.append((left, top))
            words = map(spell, experiment.controls, _controls(experiment, trial))
            parts.append(text(left + 5, top - 8, ", ".join(words), "start"))
    if experiment.controls:
        labels = ", ".join(TITLES[name] for name in experiment.controls)
        parts.append(text(400, 13, f"Labels: {labels}", "end"))
    about = f'role="img" aria-label="{TITLES[up]} against {TITLES[across]}"'
    svg = f'<svg viewBox="0 0 400 272" {about}>{"".join(parts)}</svg>'
    return f'<div class="lesson-figure plot">{svg}</div>'


def _scatter(xy: Floats, labels: Labels, classes: Sequence[str]) -> str:
    low, high = xy.min(axis=0), xy.max(axis=0)
    pixels = 200 + (xy - (low + high) / 2) * [1, -1] * 380 / max(float((high - low).max()), 1e-6)
    dots, names = [], []
    for label in np.unique(labels):
        own = pixels[labels == label]
        path = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in own)
        dots.append(f'<path stroke="{CLASS_COLOURS[label % len(CLASS_COLOURS)]}" d="{path}"/>')
        x, y = np.median(own, axis=0)
        names.append(f'<text x="{x:.0f}" y="{y + 5:.0f}">{escape(classes[label])}</text>')
    return f'<svg viewBox="0 0 400 400" role="img">{"".join(dots + names)}</svg>'


def maps(pictures: Mapping[str, Floats | str], labels: Labels, classes: Sequence[str]) -> str:
    """The same points side by side, by caption. Text stands in for a picture still to come."""
    panels = (
        f"<figure><figcaption>{escape(caption)}</figcaption>"
        + (
            f'<p class="waiting">{escape(picture)}</p>'
            if isinstance(picture, str)
            else _scatter(picture, labels, classes)
        )
        + "</figure>"
        for caption, picture in pictures.items()
    )
    return f'<div class="lesson-figure maps">{"".join(panels)}</div>'
