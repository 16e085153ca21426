"""The figures of the Score spaces page. A point's `customdata` is its example's number."""

from typing import Any

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.plots.graph_objects import go
from gdvm.plots.theme import CLASS_COLOURS, GUIDE
from gdvm.studies.scorespace.showcase import Components, Showcase

_SHAPES = ("circle", "square", "diamond", "triangle-up")
_BARE: dict[str, Any] = {
    "showticklabels": False,
    "showgrid": False,
    "zeroline": False,
    "fixedrange": True,
}
_ANGLES = np.linspace(0, 2 * np.pi, 41)
_LEAST_TRANSITION = 0.1  # Rarer transitions get no arrow.

Trace = dict[str, Any]


def _figure(traces: list[Trace], **layout: Any) -> go.Figure:
    usual = {"margin": {"l": 2, "r": 2, "t": 2, "b": 2}, "showlegend": False, "dragmode": False}
    return go.Figure(traces, usual | {"hovermode": "closest"} | layout)


def _points(showcase: Showcase, points: Floats, chosen: int, opacity: float = 0.8) -> list[Trace]:
    y, traces = showcase.data.validation.y[: len(points)], []
    for c, name in enumerate(showcase.data.classes):
        rows, steady = np.flatnonzero(y == c), {"marker": {"opacity": opacity}}
        traces.append(
            _xy(points[rows], mode="markers", customdata=rows[:, None].tolist())
            | {"marker": {"color": CLASS_COLOURS[c], "symbol": _SHAPES[c], "opacity": opacity}}
            | {"selected": steady, "unselected": steady}
            | {"hovertemplate": f"example %{{customdata[0]}}: {name}<extra></extra>"}
        )
    ring = {"symbol": "circle-open", "size": 17, "color": "#2e9e4f", "line": {"width": 3}}
    mark = _xy(points[[chosen]], mode="markers", marker=ring, hoverinfo="skip")
    return [*traces, mark | {"unselected": {"marker": {"opacity": 1}}}]


def _xy(points: Floats, **others: Any) -> Trace:
    x, y = np.round(points, 3).T.tolist()
    return {"type": "scatter", "x": x, "y": y, **others}


def _ellipses(model: Components, c: int, radius: float) -> list[Trace]:
    assert model.covariances is not None
    circle = radius * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    return [
        _xy(mean + circle @ np.linalg.cholesky(covariance).T, mode="lines", hoverinfo="skip")
        | {"line": {"color": CLASS_COLOURS[c], "width": 0.7 + 1.5 * share / model.shares.max()}}
        for share, mean, covariance in zip(
            model.shares, model.means, model.covariances, strict=True
        )
    ]


def _arrows(model: Components, c: int) -> list[Trace]:
    if model.transitions is None:
        return []
    moves = model.transitions * (1 - np.eye(len(model.means)))
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 11], "color": CLASS_COLOURS[c]}
    return [
        _xy([[0.9, 0.1], [0.15, 0.85]] @ model.means[[i, j]], mode="lines+markers", marker=head)
        | {"line": {"color": CLASS_COLOURS[c], "width": 1 + 3 * moves[i, j]}}
        | {"hovertemplate": f"state {i + 1} to {j + 1}: {moves[i, j]:.0%}<extra></extra>"}
        for i, j in zip(*np.nonzero(moves > _LEAST_TRANSITION), strict=True)
    ]


def _symbols(model: Components, c: int, alphabet: list[str]) -> Trace:
    assert model.transitions is not None
    return {
        "type": "heatmap",
        "z": model.means.T.round(3).tolist(),
        "x": [f"{k}: {stay:.0%}" for k, stay in enumerate(model.transitions.diagonal(), 1)],
        "y": alphabet,
        "zmin": 0,
        "zmax": max(0.5, model.means.max()),
        "colorscale": [(0, "rgba(140,140,140,0.05)"), (1, CLASS_COLOURS[c])],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{y}: %{z:.0%}<extra></extra>",
    }


def components(showcase: Showcase, chosen: int) -> go.Figure:
    """Each class's model: over the points if they are vectors, else in a panel of its own."""
    shown, models = showcase.data.validation, showcase.components
    if shown.kind == "vectors":
        traces = [trace for c, model in enumerate(models) for trace in _ellipses(model, c, 2)]
        traces += _points(
            showcase, np.array(shown.samples[: len(showcase.posterior)]), chosen, 0.55
        )
        return _figure(traces, xaxis=_BARE, yaxis=_BARE | {"scaleanchor": "x"})
    traces, layout, titles = [], {}, []
    for c, (name, model) in enumerate(zip(showcase.data.classes, models, strict=True)):
        n = str(c + 1) if c else ""  # Plotly names its axes x, x2, x3 and so on.
        left, right = (c + 0.02) / len(models), (c + 0.98) / len(models)
        if shown.kind == "symbols":
            panel = [_symbols(model, c, sorted(set().union(*shown.samples)))]
            x_axis = {"type": "category", "showticklabels": True, "automargin": True}
            x_axis |= {"dtick": 1, "autotickangles": [0, -90]}  # Upright where columns are narrow.
            y_axis = {"autorange": "reversed", "showticklabels": c == 0}
            axes = _BARE | x_axis | {"tickfont": {"size": 10}}, _BARE | y_axis
        else:
            path = shown.samples[chosen]
            dots = {"color": GUIDE, "size": [10] + [4] * (len(path) - 1)}
            line = {"color": GUIDE, "width": 1}
            panel = [_xy(path, mode="lines+markers", marker=dots, line=line, hoverinfo="skip")]
            panel += _ellipses(model, c, 1) + _arrows(model, c)
            reach = {"range": np.array([-1.05, 1.05]) * max(1.5, np.abs(path).max())}
            axes = _BARE | reach, _BARE | reach | {"scaleanchor": f"x{n}"}
        traces += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in panel]
        layout[f"xaxis{n}"] = axes[0] | {"domain": [left, right], "anchor": f"y{n}"}
        layout[f"yaxis{n}"] = axes[1] | {"anchor": f"x{n}"}
        place = {"x": (left + right) / 2, "xref": "paper", "y": 1, "yref": "paper"}
        titles.append(
            place | {"text": name, "showarrow": False, "xanchor": "center", "yanchor": "bottom"}
        )
    return _figure(traces, annotations=titles, margin={"l": 2, "r": 2, "t": 22, "b": 2}, **layout)


def weights(showcase: Showcase, chosen: int) -> go.Figure:
    """The weight of each class's block. This is also the other figures' legend."""
    r, classes = showcase.weights[chosen], showcase.data.classes
    bars: Trace = {
        "type": "bar",
        "orientation": "h",
        "x": r.tolist(),
        "y": classes,
        "hoverinfo": "skip",
    }
    bars |= {"text": [f"{value:.2f}" for value in r], "textposition": "outside"}
    bars |= {"marker": {"color": CLASS_COLOURS[: len(r)]}}
    key: Trace = {"type": "scatter", "x": [-0.05] * len(r), "y": classes, "hoverinfo": "skip"}
    key |= {"mode": "markers", "marker": {"color": CLASS_COLOURS, "symbol": _SHAPES, "size": 10}}
    y_axis = {"autorange": "reversed", "fixedrange": True, "showgrid": False, "type": "category"}
    return _figure([bars, key], xaxis=_BARE | {"range": [-0.09, 1.16]}, yaxis=y_axis, bargap=0.4)


def space(showcase: Showcase, use: str, chosen: int) -> go.Figure:
    return _figure(
        _points(showcase, showcase.pictures[use].points, chosen), xaxis=_BARE, yaxis=_BARE
    )
