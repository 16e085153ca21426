"""A lesson's tables and still figures, as HTML for the page and for a handed-in file alike."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape
from typing import Any, NamedTuple

import numpy as np

from gdvm.analysis.separation import Floats, Labels
from gdvm.lessons import arms
from gdvm.lessons.attempts import Attempt, comparable, with_current_settings
from gdvm.lessons.formula import number
from gdvm.lessons.lesson import Experiment
from gdvm.lessons.quantities import OF_EACH_ARM, TITLES, UNSET, of_arms, spell
from gdvm.paths import ASSETS
from gdvm.plots.theme import CLASS_COLOURS

_RECORDED = "The recording, which another computer trained, is not counted"
_TRAINED = "Runs that this computer trained are not counted with the recording"
_EARLIER = "Your runs from before this step’s settings changed, which are not counted"
_LETTER_WIDTH = 7  # Roughly, in the plot's units.
_PATHS = {
    "CNN": "x | encoder: layer | μ | Φ: layer | task loss, or a class",
    "GDVM, training": "x | encoder: layer | μ, σ: new | z = μ + ε·σ: new | Φ: layer | "
    "task loss + β·KL: new",
    "GDVM, predicting": "x | encoder: layer | μ | Φ: layer | a class",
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

    values: dict[str, Any]
    arm: str
    """The arm's title, if the row is for one arm."""
    mark: str
    """The attribute that picks out the latest run."""


def _rows(
    experiment: Experiment, attempts: Sequence[Attempt], names: Sequence[str], latest: Attempt
) -> list[_Row]:
    """A row for each run, or for each arm of each run if a quantity names no arm."""
    rows = []
    for attempt in attempts:
        values = UNSET | attempt.values | attempt.settings
        mark = ' aria-current="true"' if attempt is latest else ""
        if not (per_arm := OF_EACH_ARM.keys() & names):
            rows.append(_Row(values, "", mark))
            continue
        for key, arm in arms.shown(experiment.arms, attempt.settings).items():
            arm_values = {
                name: values[full_name]
                for name in per_arm
                if (full_name := f"{key}.{name}") in values
            }
            rows.append(_Row(values | arm_values, arms.title(arm), mark))
    return rows


def _titles(experiment: Experiment) -> dict[str, str]:
    return TITLES | of_arms(experiment.possible_arms)


def _table(experiment: Experiment, caption: str, rows: Sequence[_Row]) -> str:
    if not rows:
        return ""
    names, titles = (*experiment.controls, *experiment.table), _titles(experiment)
    headings, after_controls = [titles[name] for name in names], len(experiment.controls)
    if rows[0].arm:
        headings.insert(after_controls, "network")
    lines = ["<tr>" + "".join(f'<th scope="col">{title}</th>' for title in headings) + "</tr>"]
    for values, arm, mark in sorted(rows, key=lambda r: [r.values[c] for c in experiment.controls]):
        texts = (escape(spell(name, values[name])) if name in values else "–" for name in names)
        cells = [f"<td>{text}</td>" for text in texts]
        if arm:
            cells.insert(after_controls, f'<th scope="row">{arm}</th>')
        lines.append(f"<tr{mark}>{''.join(cells)}</tr>")
    return f"<table><caption>{caption}</caption>{''.join(lines)}</table>"


def table(experiment: Experiment, attempts: Sequence[Attempt]) -> str:
    """The student's runs, in the order of their settings."""
    if not experiment.table or not attempts:
        return ""
    current = with_current_settings(attempts, experiment.controls)
    # Recordings and runs of this machine differ by rounding, so each have tables of their own.
    groups: dict[tuple[bool, bool], list[Attempt]] = {}
    for attempt in attempts:
        is_other_source = attempt.is_recording != attempts[-1].is_recording
        groups.setdefault((attempt not in current, is_other_source), []).append(attempt)
    body = ""
    for (is_earlier, is_other_source), group in sorted(groups.items()):
        caption = "Your runs"
        if is_earlier:
            caption = _EARLIER
        elif is_other_source:
            caption = _RECORDED if group[0].is_recording else _TRAINED
        body += _table(
            experiment, caption, _rows(experiment, group, experiment.table, attempts[-1])
        )
    return f'<div class="lesson-figure trials">{body}</div>'


def _axis(values: Sequence[float]) -> tuple[list[float], Callable[[float], float]]:
    """The ticks, and a function that places a value from 0 to 1.

    A wide range, such as that of KL, gets the scale log(1 + x).
    """
    low, high = min(0, *values), max(0, *values)
    if low == 0 and high > 10:
        candidates = [
            digit * 10.0**power for power in range(int(math.log10(high)) + 2) for digit in (1, 3)
        ]
        last = next(tick for tick in candidates if tick >= high)
        ticks = [0, *(tick for tick in candidates if tick < high), last]
        return ticks, lambda value: math.log1p(value) / math.log1p(ticks[-1])
    span = high - low or 1
    unit = 10.0 ** math.floor(math.log10(span / 5))
    spacing = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= span / 5)
    ticks = [
        k * spacing for k in range(math.floor(low / spacing), math.ceil((low + span) / spacing) + 1)
    ]
    return ticks, lambda value: (value - ticks[0]) / (ticks[-1] - ticks[0])


def plot(experiment: Experiment, attempts: Sequence[Attempt], span: Sequence[Attempt] = ()) -> str:
    """A point for each of the student's runs or arms, named by its controls.

    The axes also make room for the runs in `span`.
    """
    current, titles = comparable(attempts, experiment.controls), _titles(experiment)
    rows = _rows(experiment, current, experiment.plot, current[-1]) if current else []
    shown = [row for row in rows if row.values.keys() >= set(experiment.plot)]
    if not experiment.plot or not shown:
        return ""
    x_name, y_name = experiment.plot
    spanned = [*shown, *_rows(experiment, span, experiment.plot, current[-1])]
    (x_ticks, x_share), (y_ticks, y_share) = (
        _axis([row.values[name] for row in spanned if name in row.values])
        for name in experiment.plot
    )

    def x(value: float) -> int:
        return round(42 + 320 * x_share(value))

    def y(value: float) -> int:
        return round(230 - 190 * y_share(value))

    def text(left: float, top: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [text(0, 13, titles[y_name], "start"), text(202, 266, titles[x_name])]
    for tick in x_ticks:
        parts += [f'<path d="M{x(tick)} 40V230"/>', text(x(tick), 247, number(tick))]
    for tick in y_ticks:
        parts += [f'<path d="M42 {y(tick)}H362"/>', text(35, y(tick) + 4, number(tick), "end")]
    label_boxes: list[tuple[int, int, int]] = []
    for values, arm, mark in reversed(shown):
        left, top = x(values[x_name]), y(values[y_name])
        parts.append(f'<circle cx="{left}" cy="{top}" r="5"{mark}/>')
        controls = [spell(name, values[name]) for name in experiment.controls]
        label = ", ".join([arm, *controls] if arm else controls)
        width = _LETTER_WIDTH * len(label)
        start = min(left + 5, 400 - width)
        if all(
            start > other_end or start + width < other_start or abs(top - other_top) > 13
            for other_start, other_end, other_top in label_boxes
        ):
            label_boxes.append((start, start + width, top))
            parts.append(text(start, top - 8, label, "start"))
    if experiment.controls:
        labels = ", ".join(TITLES[name] for name in experiment.controls)
        parts.append(text(400, 13, f"Labels: {labels}", "end"))
    accessible_name = f'role="img" aria-label="{titles[y_name]} against {titles[x_name]}"'
    svg = f'<svg viewBox="0 0 400 272" {accessible_name}>{"".join(parts)}</svg>'
    return f'<div class="lesson-figure plot">{svg}</div>'


def _scatter(xy: Floats, labels: Labels, classes: Sequence[str]) -> str:
    low, high = xy.min(axis=0), xy.max(axis=0)
    pixels = 200 + (xy - (low + high) / 2) * [1, -1] * 380 / max(float((high - low).max()), 1e-6)
    dots, names = [], []
    for label in np.unique(labels):
        class_pixels = pixels[labels == label]
        path = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in class_pixels)
        dots.append(f'<path stroke="{CLASS_COLOURS[label % len(CLASS_COLOURS)]}" d="{path}"/>')
        x, y = np.median(class_pixels, axis=0)
        names.append(f'<text x="{x:.0f}" y="{y + 5:.0f}">{escape(classes[label])}</text>')
    return f'<svg viewBox="0 0 400 400" role="img">{"".join(dots + names)}</svg>'


def projections(
    pictures: Mapping[str, Floats | str], labels: Labels, classes: Sequence[str]
) -> str:
    """Scatter plots of the same points, by caption. Text stands in for one still to come."""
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
