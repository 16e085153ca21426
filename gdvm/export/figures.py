"""A run's figures for print, drawn by matplotlib so that no browser is needed."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import NDArray

from gdvm.analysis.pca import projected_covariance
from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import InputError
from gdvm.export.figure_options import USUAL, FigureOptions
from gdvm.export.figure_views import Arms, Flat, flatten
from gdvm.plots import theme
from gdvm.runs.arm import Arm
from gdvm.runs.watched import LOOP_VALUE
from gdvm.spec.metrics import Metric, shown_in
from gdvm.training.frames import Frame
from gdvm.training.profile import HasProfile
from gdvm.views import points

_SHAPES = "o^sDv"
_ELLIPSES = 60
_MOST_NAMED = 20
_IN_A_ROW = 5
_PANEL, _NARROWEST_PANEL, _CHART, _NARROWEST_CHART = 4.2, 1.4, 2.9, 1.6  # Widths in inches.
_TYPE_SIZE, _SMALLEST_TYPE = 10, 6  # Points.
_CURVES = {name: metric for name, metric in shown_in("report").items() if metric.chart}


class _Group(NamedTuple):
    name: str
    colour: str
    shape: str
    members: NDArray[np.bool_]


def _groups(held_out: points.Points) -> list[_Group]:
    """The groups of points, in the live view's colours. A background group comes first."""
    y, classes = held_out.shown.y, held_out.data.classes
    if isinstance(held_out.task, MultiLabel):
        k = int(y.sum(axis=0).argmax())
        without = _Group(f"no {classes[k]}", theme.GUIDE, ".", ~y[:, k])
        return [without, _Group(classes[k], theme.CLASS_COLOURS[6], "^", y[:, k])]
    drawn: Sequence[int] = range(len(classes))
    colours: Sequence[str] = theme.CLASS_COLOURS
    groups = []
    if isinstance(held_out.task, ZeroShot):
        drawn, colours = (
            held_out.unseen.tolist(),
            theme.unseen_colours([classes[k] for k in held_out.unseen]),
        )
        groups.append(_Group("seen classes", theme.GUIDE, ".", held_out.task.seen[y]))
    for n, k in enumerate(drawn):
        groups.append(_Group(classes[k], colours[n % len(colours)], _SHAPES[n % 5], y == k))
    return [group for group in groups if group.members.any()]


def _ellipses(axes: Axes, xy: Floats, covariance: Floats, colours: Sequence[str]) -> None:
    xx, both, yy = covariance.T
    mean, radius = (xx + yy) / 2, np.hypot((xx - yy) / 2, both)
    ellipses = EllipseCollection(
        2 * np.sqrt(mean + radius),
        2 * np.sqrt(np.maximum(mean - radius, 0)),
        np.degrees(np.arctan2(2 * both, xx - yy) / 2),
        units="xy",
        offsets=xy,
        offset_transform=axes.transData,
        facecolors="none",
        edgecolors=colours,
        linewidths=0.5,
        alpha=0.4,
        zorder=0.5,  # Under the points.
    )
    axes.add_collection(ellipses, autolim=False)


def _panel(axes: Axes, flat: Flat, groups: Sequence[_Group], sigma: Floats | None) -> None:
    """The points, and with `sigma` the ellipses of the first few."""
    xy, is_strip = flat.xy.copy(), flat.axes is not None and len(flat.axes) == 1
    axes.set_xlabel(flat.labels[0])
    axes.set_ylabel(flat.labels[1])
    colours = np.full(len(xy), theme.GUIDE)
    area = 12 * (rcParams["font.size"] / _TYPE_SIZE) ** 3
    for row, (_, colour, shape, members) in enumerate(groups):
        colours[members] = colour
        if is_strip:  # A strip per class.
            xy[members, 1] = -row - 0.6 * (np.flatnonzero(members) * 0.618034 % 1)
        opacity = 0.4 if shape == "." else 0.85
        x, y = xy[members].T
        axes.scatter(x, y, s=area, c=colour, marker=shape, alpha=opacity, linewidths=0)
    if is_strip:
        axes.set(yticks=[])
        return
    axes.set_aspect("equal", adjustable="datalim")
    if flat.axes is None:  # The coordinates of t-SNE and UMAP mean nothing.
        axes.set(xticks=[], yticks=[])
    elif sigma is not None:
        rows = np.flatnonzero(np.isfinite(xy[:, 0]))[:_ELLIPSES]
        covariance = projected_covariance(sigma[rows], flat.axes)
        _ellipses(axes, xy[rows], covariance, colours[rows].tolist())


def _wrapped(text: str, inches: float, type_size: float) -> str:
    """The text, in lines that fit this width. A letter is about 0.55 of the type size wide."""
    return textwrap.fill(text, int(72 * inches / (0.55 * type_size)))


def _type_size(inches: float, usual_inches: float) -> float:
    """Type shrinks with a panel or a chart, but more slowly, so that it can be read in print."""
    return max(_SMALLEST_TYPE, _TYPE_SIZE * min(1, math.sqrt(inches / usual_inches)))


def _legend(figure: Figure, names: Mapping[Line2D, str], **options: Any) -> None:
    legend = figure.legend(list(names), ["-"] * len(names), frameon=False, **options)
    for text, name in zip(legend.get_texts(), names.values(), strict=True):
        # Set afterwards, since matplotlib reads $ as a formula and hides what begins with _.
        text.set(text=name, parse_math=False)


def _add_caveats(figure: Figure, origins: Iterable[HasProfile]) -> None:
    if caveats := {leak_caveat(origin.profile.data) for origin in origins} - {""}:
        size = 0.9 * rcParams["font.size"]
        lines = (_wrapped(caveat, figure.get_figwidth(), size) for caveat in sorted(caveats))
        figure.suptitle("\n".join(lines), fontsize=size, parse_math=False)


def _title(name: str, origin: HasProfile, frame: Frame, *, is_brief: bool) -> list[str]:
    held_out, profile = points.of(origin), origin.profile
    betas = [beta for step, beta in profile.beta_history if step <= frame.step]
    beta = f", β = {betas[-1]:g}" if profile.kind.has_beta else ""
    examples = f"{held_out.sample_size} {profile.frames_on} examples".strip()
    score = f"{held_out.task.metric_title} {frame.metrics[held_out.task.metric]:.1%}"
    if is_brief and not held_out.sample_size:
        return [f"{name}{beta}", f"{profile.frames_on} {score}"]
    return [f"{name}{beta}, epoch {frame.epoch:.4g}", f"{score} on {examples}"]


def _draw_latent_spaces(
    figure: Figure, arms: Arms, flats: Mapping[str, Flat], *, ellipses: bool
) -> None:
    width, type_size = figure.get_figwidth(), rcParams["font.size"]
    text_width = 0.85 * width / len(arms)
    _add_caveats(figure, (origin for origin, _ in arms.values()))
    panels = figure.subplots(1, len(arms), squeeze=False)[0]
    for axes, (name, (origin, frame)) in zip(panels, arms.items(), strict=True):
        flat = flats[name]
        is_drawn = np.isfinite(flat.xy[:, 0])
        groups = [group for group in _groups(points.of(origin)) if is_drawn[group.members].any()]
        _panel(axes, flat, groups, frame.sigma if ellipses else None)
        if origin.profile.has_prior and flat.axes is not None and len(flat.axes) > 1:
            axes.add_patch(Circle((0, 0), 1, fill=False, linestyle="--", linewidth=0.9))
        axes.set_xlabel(_wrapped(axes.get_xlabel(), text_width, type_size))
        title = _title(name, origin, frame, is_brief=text_width < _PANEL / 2)
        lines = (_wrapped(line, text_width, type_size) for line in title)
        axes.set_title("\n".join(lines), fontsize=type_size, parse_math=False)
    key = []
    if any(axes.patches for axes in panels):
        key.append("Dashed: the prior’s unit circle.")
        if any(isinstance(drawn, EllipseCollection) for a in panels for drawn in a.collections):
            key.append(f"Ellipses: σ of the first {_ELLIPSES} points.")
        if len(arms) > 1:
            key.append("Each panel has its own scale.")
        size = max(_SMALLEST_TYPE, 0.9 * type_size)
        figure.supxlabel(_wrapped(" ".join(key), width, size), fontsize=size)
    if len(groups) <= _MOST_NAMED:
        look = {"linestyle": "", "markersize": 0.6 * type_size}
        marks = [Line2D([], [], color=g.colour, marker=g.shape, **look) for g in groups]
        names = [name if len(name) <= 24 else f"{name[:23]}…" for name, *_ in groups]
        columns = math.ceil(len(groups) * 1.5 * type_size / (72 * figure.get_figheight()))
        spacing = {"handlelength": 1, "handletextpad": 0.4, "labelspacing": 0.3, "ncols": columns}
        _legend(figure, dict(zip(marks, names, strict=True)), loc="outside right center", **spacing)


def latent_spaces(
    arms: Arms, options: FigureOptions = USUAL, projected: Mapping[str, Floats] | None = None
) -> Figure:
    """A panel per arm: μ of the frame's points, some of their σ, and the prior's unit circle.

    For the views t-SNE and UMAP, `projected` holds each arm's picture.
    """
    width, height = options.inches or (_PANEL * len(arms) + 1.5, 4.6)
    if width < (least := _NARROWEST_PANEL * len(arms)):
        raise InputError(f"A figure of {len(arms)} panels must be at least {least:g} inches wide.")
    flats = flatten(arms, options, projected or {})
    with rc_context({"font.size": _type_size(min(0.85 * width / len(arms), height - 0.4), _PANEL)}):
        figure = Figure((width, height), dpi=200, layout="constrained")
        _draw_latent_spaces(figure, arms, flats, ellipses=options.ellipses)
    return figure


def curves(
    histories: Mapping[Arm, Sequence[Frame]], measured_on: str, options: FigureOptions = USUAL
) -> Figure:
    """A chart for each metric. The charts' number decides the height."""
    keys = dict.fromkeys(key for frames in histories.values() for f in frames for key in f.metrics)
    charts = {name: metric for name, metric in _CURVES.items() if name in keys}
    charts |= {
        key: Metric(key.removeprefix(LOOP_VALUE), "g") for key in keys if key.startswith(LOOP_VALUE)
    }
    given_width = options.inches[0] if options.inches else math.inf
    most_columns = max(1, int(min(_IN_A_ROW, given_width / _NARROWEST_CHART)))
    rows = math.ceil(len(charts) / most_columns)
    columns = math.ceil(len(charts) / rows)
    chart_width = given_width / columns if options.inches else _CHART
    size = chart_width * columns, 0.6 + 0.86 * min(chart_width, _CHART) * rows
    with rc_context({"font.size": _type_size(chart_width, _CHART), "axes.titlesize": "medium"}):
        figure = Figure(size, dpi=200, layout="constrained")
        _draw_curves(figure, histories, charts, columns, measured_on)
    return figure


def _draw_curves(
    figure: Figure,
    histories: Mapping[Arm, Sequence[Frame]],
    charts: Mapping[str, Metric],
    columns: int,
    measured_on: str,
) -> None:
    rows = math.ceil(len(charts) / columns)
    _add_caveats(figure, histories)
    for place, (metric, chart) in enumerate(charts.items(), 1):
        axes = figure.add_subplot(rows, columns, place, sharex=next(iter(figure.axes), None))
        for arm, frames in histories.items():
            for key, dashes in ((metric, "-"), (f"train_{metric}", ":")):
                if values := [(f.epoch, f.metrics[key]) for f in frames if key in f.metrics]:
                    label = arm.name if key == metric else f"{arm.name}, training batches"
                    axes.plot(*np.array(values).T, dashes, c=arm.colour, label=label)
        axes.set_xlabel("epoch")
        axes.set_title(chart.title, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        if chart.style.endswith("%"):
            axes.yaxis.set_major_formatter("{x:.0%}")
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    names = {line: name for name, line in lines.items()}
    title = f"Solid lines are on {measured_on}."
    _legend(figure, names, loc="outside lower center", ncols=columns, title=title)


def encoded(figure: Figure, kind: str) -> bytes:
    """The figure as "pdf", "svg" or "png". The bytes are reproducible, and text stays text."""
    buffer = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    # Publishers refuse the Type 3 fonts that matplotlib would embed in a PDF.
    with (
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "gdvm", "pdf.fonttype": 42}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(buffer, format=kind, metadata=undated.get(kind))
    return buffer.getvalue()
