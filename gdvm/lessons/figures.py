"""A lesson's tables and still figures, as HTML for the page and for a handed-in file alike."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape
from typing import Any, NamedTuple

import numpy as np

from gdvm.analysis.separation import Floats, Labels
from gdvm.lessons import arms
from gdvm.lessons.formula import number
from gdvm.lessons.lesson import Experiment
from gdvm.lessons.quantities import OF_EACH_ARM, TITLES, UNSET, of_arms, spell
from gdvm.lessons.worksheet import Attempt, comparable
from gdvm.paths import ASSETS
from gdvm.plots.theme import CLASS_COLOURS

_EARLIER = "Your runs from before this step’s settings changed, which are not counted"
_LETTER = 7  # A letter's width in a plot, roughly.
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


class _Row(NamedTuple):
    """A row of a table, or a point of a plot."""

    known: dict[str, Any]
    arm: str
    """Its title, if the row is for one arm."""
    mark: str
    """The attribute that picks out the latest run."""


def _rows(
    experiment: Experiment, trials: Sequence[Attempt], names: Sequence[str], latest: Attempt
) -> list[_Row]:
    """One for each run, or for each arm of each run if a figure names no arm."""
    rows = []
    for trial in trials:
        known = UNSET | trial.values | trial.settings
        mark = ' aria-current="true"' if trial is latest else ""
        if not (of_each := OF_EACH_ARM.keys() & names):
            rows.append(_Row(known, "", mark))
            continue
        for key, arm in arms.shown(experiment.arms, trial.settings).items():
            own = {name: known[full] for name in of_each if (full := f"{key}.{name}") in known}
            rows.append(_Row(known | own, arms.title(arm), mark))
    return rows


def _titles(experiment: Experiment) -> dict[str, str]:
    return TITLES | of_arms(experiment.possible_arms)


def _table(experiment: Experiment, caption: str, rows: Sequence[_Row]) -> str:
    if not rows:
        return ""
    names, titles = (*experiment.controls, *experiment.table), _titles(experiment)
    headings, after_controls = [titles[name] for name in names], len(experiment.controls)
    if rows[0].arm:
        headings.insert(after_controls, "arm")
    lines = ["<tr>" + "".join(f'<th scope="col">{title}</th>' for title in headings) + "</tr>"]
    for known, arm, mark in sorted(rows, key=lambda r: [r.known[c] for c in experiment.controls]):
        texts = (escape(spell(name, known[name])) if name in known else "–" for name in names)
        cells = [f"<td>{text}</td>" for text in texts]
        if arm:
            cells.insert(after_controls, f'<th scope="row">{arm}</th>')
        lines.append(f"<tr{mark}>{''.join(cells)}</tr>")
    return f"<table><caption>{caption}</caption>{''.join(lines)}</table>"


def table(experiment: Experiment, trials: Sequence[Attempt]) -> str:
    """The student's runs, in the order of their settings."""
    if not experiment.table or not trials:
        return ""
    alike = comparable(trials, experiment.controls)
    earlier = [trial for trial in trials if trial not in alike]
    body = "".join(
        _table(experiment, caption, _rows(experiment, each, experiment.table, trials[-1]))
        for caption, each in {"Your runs": alike, _EARLIER: earlier}.items()
    )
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


def plot(experiment: Experiment, trials: Sequence[Attempt], span: Sequence[Attempt] = ()) -> str:
    """A point for each of the student's runs or arms, named by its controls.

    The axes also make room for the runs in `span`.
    """
    alike, titles = comparable(trials, experiment.controls), _titles(experiment)
    rows = _rows(experiment, alike, experiment.plot, alike[-1]) if alike else []
    shown = [row for row in rows if row.known.keys() >= set(experiment.plot)]
    if not experiment.plot or not shown:
        return ""
    across, up = experiment.plot
    spanned = [*shown, *_rows(experiment, span, experiment.plot, alike[-1])]
    (x_ticks, x_share), (y_ticks, y_share) = (
        _axis([row.known[name] for row in spanned if name in row.known]) for name in experiment.plot
    )

    def x(value: float) -> int:
        return round(42 + 320 * x_share(value))

    def y(value: float) -> int:
        return round(230 - 190 * y_share(value))

    def text(left: float, top: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [text(0, 13, titles[up], "start"), text(202, 266, titles[across])]
    for tick in x_ticks:
        parts += [f'<path d="M{x(tick)} 40V230"/>', text(x(tick), 247, number(tick))]
    for tick in y_ticks:
        parts += [f'<path d="M42 {y(tick)}H362"/>', text(35, y(tick) + 4, number(tick), "end")]
    named: list[tuple[int, int, int]] = []
    for known, arm, mark in reversed(shown):
        left, top = x(known[across]), y(known[up])
        parts.append(f'<circle cx="{left}" cy="{top}" r="5"{mark}/>')
        words = [arm] * bool(arm) + [spell(name, known[name]) for name in experiment.controls]
        label = ", ".join(words)
        width = _LETTER * len(label)
        start = min(left + 5, 400 - width)
        if all(start > end or start + width < a or abs(top - b) > 13 for a, end, b in named):
            named.append((start, start + width, top))
            parts.append(text(start, top - 8, label, "start"))
    if experiment.controls:
        labels = ", ".join(TITLES[name] for name in experiment.controls)
        parts.append(text(400, 13, f"Labels: {labels}", "end"))
    about = f'role="img" aria-label="{titles[up]} against {titles[across]}"'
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
