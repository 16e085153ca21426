"""A study's figures."""

import html
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from plotly.subplots import make_subplots

from gdvm.analysis.intervals import Estimate
from gdvm.plots.graph_objects import go
from gdvm.plots.theme import CLASS_COLOURS, GUIDE
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.spec.metrics import METRICS
from gdvm.spec.recipe import DEFAULTS, show
from gdvm.studies.grid import study_arms
from gdvm.studies.grid.results import Results
from gdvm.studies.grid.study import LINEAR
from gdvm.studies.report import wording
from gdvm.studies.report.slices import Curves
from gdvm.studies.verdict.result import Verdict
from gdvm.training.comparison import colours

_LINEAR = "#a96b59"
_MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_SYMBOLS = ("circle", "triangle-up", "square", "diamond", "triangle-down")


def _colours(arms: Iterable[str]) -> dict[str, str]:
    """A colour for each of a study's arms. Arms of one kind get different ones."""
    networks = [arm for arm in dict.fromkeys(arms) if arm != LINEAR]
    in_order = colours([study_arms.kind(arm) for arm in networks]) if networks else []
    return dict(zip(networks, in_order, strict=True)) | {LINEAR: _LINEAR}


def _line(variant: str, colour: str, points: dict[float, Estimate], **style: object) -> go.Scatter:
    name, xs = html.escape(wording.variant(variant)), sorted(points)
    return go.Scatter(
        x=xs,
        y=[points[x].mean for x in xs],
        error_y={"array": [points[x].margin for x in xs], "thickness": 1.2, "color": colour},
        name=name,
        mode="lines+markers",
        line={"color": colour},
        hovertemplate="%{y:.2f}% at %{x}",
    ).update(style)


def curves(ours: Curves, x_title: str, y_title: str, published: Curves | None = None) -> go.Figure:
    """Means with 95% intervals over a logarithmic axis. A variant with no x is a flat band."""
    xs = sorted({x for points in ours.values() for x in points if x is not None})
    figure, colour_of = go.Figure(), _colours([*ours, *(published or {})])
    for variant, points in ours.items():
        if None not in points:
            figure.add_trace(_line(variant, colour_of[variant], points))
            continue
        level = points[None]
        ends = dict.fromkeys((xs[0], xs[-1]), level._replace(margin=None))
        figure.add_trace(trace := _line(variant, colour_of[variant], ends, mode="lines"))
        if level.ends:
            figure.add_hrect(*level.ends, fillcolor=trace.line.color, opacity=0.13, line_width=0)
    for variant, points in (published or {}).items():
        name = f"{wording.variant(variant)}, paper"
        style = {"name": name, "line_dash": "dot", "marker_symbol": "x"}
        figure.add_trace(_line(variant, colour_of[variant], points, **style))
    axis: dict[str, Any]
    ticks = {"tickvals": xs, "ticktext": [show(x) for x in xs]}
    if isinstance(xs[0], str | bool):  # Nothing lies between two choices, so no line joins them.
        figure.for_each_trace(lambda trace: trace.update(x=list(map(show, trace.x))))
        figure.update_traces(mode="markers").update_layout(scattermode="group", scattergap=0.7)
        axis = {"type": "category", "categoryarray": ticks["ticktext"]}
    elif xs[0] > 0:
        axis = {"type": "log", **ticks}
    else:  # A logarithmic axis has no place for 0.
        axis = {"type": "category", "categoryarray": xs, **ticks}
    return figure.update_layout(
        height=320,
        margin=_MARGIN,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        showlegend=True,
        xaxis={"title": x_title, **axis},
        yaxis={"title": y_title, "autorangeoptions": {"clipmin": -1, "clipmax": 101}},
        dragmode=False,  # A finger on the chart scrolls the page.
    )


def learning(studies: Sequence[Results], y_title: str) -> go.Figure:
    """Validation scores by epoch, for the first seed of each setting that was tried."""
    trials = [t for results in studies for t in results.trials if t.curve and t.seed == 0]
    figure = go.Figure()
    arms = study_arms.checked(arm for results in studies for arm in results.study.variants)
    for variant, colour in _colours(arms).items():
        of_variant = [trial for trial in trials if trial.cell["variant"] == variant]
        settings = [name for name in DEFAULTS if name not in ("epochs", "frames_at")]
        differing = [
            name for name in settings if len({str(t.setting(name)) for t in of_variant}) > 1
        ]
        for trial, dash in zip(of_variant, cycle(_DASHES)):
            distinguishing = {name: trial.setting(name) for name in differing}
            epochs, scores = np.array(trial.curve).T
            figure.add_scatter(
                x=epochs,
                y=100 * scores,
                name=wording.settings({"variant": variant} | distinguishing),
                mode="lines+markers",
                line={"color": colour, "dash": dash},
                marker={"size": 4},
            )
    axes = {"xaxis_title": "epoch", "yaxis_title": y_title}
    return figure.update_layout(height=360, margin=_MARGIN, legend_itemwidth=45, **axes)


def score_spaces(records: Sequence[Mapping[str, Any]]) -> go.Figure:
    """Each method's test accuracy with its standard error. The first is MAP."""
    colour = KINDS[METHOD].colour
    figure = go.Figure().add_scatter(
        x=[record["mean"] for record in records],
        y=[record["method"].replace("posterior-", "") for record in records],
        error_x={"array": [record["standard_error"] for record in records], "color": colour},
        mode="markers",
        marker={"color": colour, "size": 8},
        hovertemplate="%{x:.1f}%<extra></extra>",
    )
    figure.add_vline(records[0]["mean"], line={"color": GUIDE, "dash": "dot"})
    return figure.update_layout(
        height=460,
        margin=_MARGIN,
        xaxis_title="test accuracy, %",
        yaxis={"autorange": "reversed", "dtick": 1},
        dragmode=False,
    )


def gains(verdict: Verdict) -> go.Figure:
    """GDVM's gain over each other model: a dot per split, and the mean with its interval."""
    figure = go.Figure()
    for other, colour in ((LINEAR, _LINEAR), (BASELINE, KINDS[BASELINE].colour)):
        if not (gain := verdict.gain(other)):
            continue
        name, by_split = f"over the {verdict.model(other)}", verdict.differences(other)
        figure.add_scatter(
            x=by_split,
            y=[name] * len(by_split),
            marker={"color": colour, "size": 7, "opacity": 0.45},
            hovertemplate="%{x:+.1f} on one split<extra></extra>",
        )
        figure.add_scatter(
            x=[gain.mean],
            y=[name],
            error_x={"array": [gain.margin], "thickness": 2, "width": 7, "color": colour},
            marker={"color": colour, "size": 13, "symbol": "diamond"},
            hovertemplate="%{x:+.1f} on average<extra></extra>",
        )
    figure.add_vline(0, line={"color": GUIDE, "dash": "dot"})
    return figure.update_traces(mode="markers").update_layout(
        height=150,
        margin=_MARGIN | {"t": 5},
        showlegend=False,
        xaxis={"title": f"GDVM’s gain in {METRICS[verdict.metric].title}, points"},
        yaxis={"range": [-0.6, 1.6]},
    )


def sketches(results: Results) -> go.Figure:
    """A panel per cell, with the variants side by side."""
    columns = len({sketch.cell["variant"] for sketch in results.sketches})
    rows = -(-len(results.sketches) // columns)
    # A line for each setting, since a phone's panels are too narrow for a longer title.
    titles = [wording.settings(sketch.cell).replace(", ", "<br>") for sketch in results.sketches]
    above = 20 * max(len(sketch.cell) for sketch in results.sketches)
    height = (360 + above) * rows
    figure = make_subplots(
        rows,
        columns,
        subplot_titles=titles,
        horizontal_spacing=0.09,
        vertical_spacing=(above + 50) / height,
    )
    for index, sketch in enumerate(results.sketches):
        row, column = (1 + place for place in divmod(index, columns))
        x, y, labels = np.array(sketch.x), np.array(sketch.y), np.array(sketch.labels)
        for k in np.unique(labels):
            marker = {"size": 5, "symbol": _SYMBOLS[k % len(_SYMBOLS)], "opacity": 0.85}
            marker["color"] = CLASS_COLOURS[k % len(CLASS_COLOURS)]
            name = html.escape(results.classes[k])
            points = go.Scatter(x=x[labels == k], y=y[labels == k], mode="markers", marker=marker)
            points.update(name=name, legendgroup=name, showlegend=index == 0, hoverinfo="name")
            figure.add_trace(points, row, column)
        figure.update_yaxes(scaleanchor=f"x{index + 1 if index else ''}", row=row, col=column)
    if results.study.picture == "tsne":  # Its coordinates mean nothing.
        figure.update_xaxes(visible=False).update_yaxes(visible=False)
    return figure.update_annotations(font_size=14).update_layout(
        height=height,
        margin=_MARGIN | {"t": above + 5},
        legend={"itemsizing": "constant", "orientation": "h", "yref": "container", "y": 0},
        dragmode=False,  # A finger on a panel scrolls the page.
    )
