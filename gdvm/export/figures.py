"""A run's figures for print, drawn by matplotlib so that no browser is needed."""

import io
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import NDArray

from gdvm.analysis.pca import principal_plane, projected_covariance
from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.data.own.caveat import leak_caveat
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
        linewidths=0.6,
    )
    axes.add_collection(ellipses, autolim=False)


def _panel(axes: Axes, frame: Frame, groups: Sequence[_Group], *, has_prior: bool) -> None:
    dimensions = frame.mu.shape[1]
    plane: Floats = np.eye(dimensions, 2)
    latent = "μ" if has_prior else "features"
    axes.set(xlabel="μ₁" if has_prior else "feature 1", ylabel="μ₂" if has_prior else "feature 2")
    if dimensions > 2:
        plane, share = principal_plane(frame.mu)
        axes.set(xlabel=f"PCA of {dimensions}-D {latent}: {share:.0%} of the variance", ylabel="")
    xy = frame.mu @ plane
    colours = np.full(len(xy), theme.GUIDE)
    for row, (_, colour, shape, members) in enumerate(groups):
        colours[members] = colour
        if dimensions == 1:  # A strip per class.
            xy[members, 1] = -row - 0.6 * (np.flatnonzero(members) * 0.618034 % 1)
        opacity = 0.4 if shape == "." else 0.85
        x, y = xy[members].T
        axes.scatter(x, y, s=12, c=colour, marker=shape, alpha=opacity, linewidths=0)
    if dimensions == 1:
        axes.set(xlabel=latent, ylabel="", yticks=[])
        return
    if frame.sigma is not None:
        covariance = projected_covariance(frame.sigma[:_ELLIPSES], plane)
        _ellipses(axes, xy[:_ELLIPSES], covariance, colours[:_ELLIPSES].tolist())
    if has_prior:
        axes.add_patch(Circle((0, 0), 1, fill=False, linestyle="--", linewidth=0.9))
    axes.set_aspect("equal", adjustable="datalim")


def _legend(figure: Figure, names: Mapping[Line2D, str], **options: Any) -> None:
    legend = figure.legend(list(names), ["-"] * len(names), frameon=False, **options)
    for text, name in zip(legend.get_texts(), names.values(), strict=True):
        # Set afterwards, since matplotlib reads $ as a formula and hides what begins with _.
        text.set(text=name, parse_math=False)


def _add_caveats(figure: Figure, origins: Iterable[HasProfile]) -> None:
    if caveats := {leak_caveat(origin.profile.data) for origin in origins} - {""}:
        figure.suptitle("\n".join(sorted(caveats)), fontsize=9, parse_math=False)


def latent_spaces(arms: Mapping[str, tuple[HasProfile, Frame]]) -> Figure:
    """A panel per arm: μ of the frame's points, some of their σ, and the prior's unit circle."""
    figure = Figure((4.2 * len(arms) + 1.5, 4.6), dpi=200, layout="constrained")
    _add_caveats(figure, (origin for origin, _ in arms.values()))
    panels = figure.subplots(1, len(arms), squeeze=False)[0]
    for axes, (name, (origin, frame)) in zip(panels, arms.items(), strict=True):
        held_out, profile = points.of(origin), origin.profile
        _panel(axes, frame, groups := _groups(held_out), has_prior=profile.has_prior)
        betas = [beta for step, beta in profile.beta_history if step <= frame.step]
        beta = f", β = {betas[-1]:g}" if profile.kind.has_beta else ""
        examples = f"{held_out.sample_size} {profile.frames_on} examples".strip()
        axes.set_title(
            f"{name}{beta}, epoch {frame.epoch:.4g}\n{held_out.task.metric_title} "
            f"{frame.metrics[held_out.task.metric]:.1%} on {examples}",
            fontsize=11,
            parse_math=False,
        )
    if any(frame.mu.shape[1] > 1 and origin.profile.has_prior for origin, frame in arms.values()):
        key = "Dashed: the prior’s unit circle."
        if any(frame.sigma is not None for _, frame in arms.values()):
            key += f" Ellipses: σ of the first {_ELLIPSES} points."
        if len(arms) > 1:
            key += " Each panel has its own scale."
        figure.supxlabel(key, fontsize=9)
    if len(groups) <= _MOST_NAMED:
        marks = [Line2D([], [], color=g.colour, marker=g.shape, linestyle="") for g in groups]
        names = [name if len(name) <= 24 else f"{name[:23]}…" for name, *_ in groups]
        _legend(figure, dict(zip(marks, names, strict=True)), loc="outside right center")
    return figure


def curves(histories: Mapping[Arm, Sequence[Frame]], measured_on: str) -> Figure:
    keys = dict.fromkeys(key for frames in histories.values() for f in frames for key in f.metrics)
    charts = {name: metric for name, metric in _CURVES.items() if name in keys}
    charts |= {
        key: Metric(key.removeprefix(LOOP_VALUE), "g") for key in keys if key.startswith(LOOP_VALUE)
    }
    rows = math.ceil(len(charts) / _IN_A_ROW)
    columns = math.ceil(len(charts) / rows)
    figure = Figure((2.9 * columns, 0.6 + 2.5 * rows), dpi=200, layout="constrained")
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
    return figure


def encoded(figure: Figure, kind: str) -> bytes:
    """The figure as "svg", whose text stays text, or "png". The bytes are reproducible."""
    buffer = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "gdvm"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(buffer, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()
