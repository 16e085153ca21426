"""Explore's figures: reliability, KL by dimension, and predicted attributes."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from gdvm.analysis.predictions import Calibration
from gdvm.analysis.separation import Floats
from gdvm.plots.graph_objects import go
from gdvm.plots.theme import GUIDE
from gdvm.runs.arm import Arm


def _figure(x_title: str, y_title: str) -> go.Figure:
    return go.Figure(
        layout={
            "height": 320,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "y": 1.12},
            "showlegend": True,
            "xaxis": {"title": x_title},
            "yaxis": {"title": y_title, "exponentformat": "power"},
        }
    )


def reliability(curves: Mapping[Arm, Calibration], *, of_labels: bool = False) -> go.Figure:
    """Accuracy against confidence. A marker's area grows with the points in its bin."""
    titles = "confidence", "accuracy"
    hover = "%{customdata} points, %{x:.0%} sure, %{y:.0%} right"
    if of_labels:
        titles = "probability given to a label", "share that have it"
        hover = "%{customdata} cases, %{x:.0%} likely, %{y:.0%} have the label"
    figure = _figure(*titles)
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": GUIDE, "dash": "dot"})
    for arm, curve in curves.items():
        figure.add_scatter(
            x=curve.confidence,
            y=curve.accuracy,
            customdata=curve.sizes,
            name=escape(arm.name, quote=False),
            mode="lines+markers",
            line={"color": arm.colour},
            marker={"size": 5 + 16 * np.sqrt(curve.sizes / curve.sizes.sum())},
            hovertemplate=hover,
        )
    axis = {"range": [-0.03, 1.06], "tickformat": ".0%"}
    return figure.update_layout(xaxis=axis, yaxis=axis)


def kl_bars(kl: Mapping[Arm, Floats]) -> go.Figure:
    """A bar for the KL of each latent dimension of each arm, largest first."""
    figure = _figure("latent dimension, largest first", "KL in nats")
    for arm, values in kl.items():
        order = np.argsort(-values)
        figure.add_bar(
            x=np.arange(1, len(values) + 1),
            y=values[order],
            customdata=order + 1,
            name=escape(arm.name, quote=False),
            marker={"color": arm.colour},
            hovertemplate="dimension %{customdata}: %{y:.3g} nats",
        )
    peaks = [float(values.max()) for values in kl.values()]
    if max(peaks) > 20 * min(peaks):  # A GSNN's bars would flatten all others.
        figure.update_yaxes(type="log", dtick=1, title="KL in nats, log scale")
    elif max(peaks) < 1:  # Magnifying a collapsed latent would make it look busy.
        figure.update_yaxes(range=[0, 1])
    if all(len(values) <= 12 for values in kl.values()):
        figure.update_xaxes(dtick=1)
    return figure


def attribute_map(
    classes: Sequence[str], attributes: Sequence[str], vectors: Floats, means: Mapping[str, Floats]
) -> go.Figure:
    """A block of rows per class: its own vector, then each arm's mean prediction."""
    rows: list[Floats] = []
    ticks = {}
    for k, (title, vector) in enumerate(zip(classes, vectors, strict=True)):
        ticks[len(rows)] = f"<b>{escape(title, quote=False)}</b>"
        rows.append(vector)
        for name, predicted in means.items():
            cosine = predicted[k] @ vector / max(float(np.linalg.norm(predicted[k])), 1e-12)
            ticks[len(rows)] = f"{name}, cosine {cosine:z.2f}".replace("-", "−")
            rows.append(predicted[k])
        rows.append(np.full(len(vector), np.nan))
    names, few = [escape(name, quote=False) for name in attributes], len(attributes) <= 20
    limit = float(np.abs(vectors).max())
    heatmap = go.Heatmap(
        z=np.array(rows[:-1]),
        customdata=[names] * (len(rows) - 1),
        zmin=-limit,
        zmax=limit,
        colorscale=[(0, "#9a5fd0"), (0.5, "rgba(140,140,140,0.08)"), (1, "#1fa36b")],
        colorbar={"thickness": 10, "lenmode": "pixels", "len": 130, "y": 1, "yanchor": "top"},
        xgap=1,
        ygap=1,
        hoverongaps=False,
        hovertemplate="%{y}<br>%{customdata}: %{z:.2f}<extra></extra>",
    )
    bare = {"showgrid": False, "zeroline": False, "automargin": True, "fixedrange": True}
    x_axis = {"tickvals": list(range(len(names))), "ticktext": names, "side": "top"}
    x_axis |= {"tickangle": 0 if few else -90, "tickfont": {"size": 13 if few else 10}}
    y_axis = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "autorange": "reversed"}
    layout = {
        "height": max(180, 40 + 22 * len(rows) if few else 90 + 15 * len(rows)),
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "xaxis": bare | x_axis,
        "yaxis": bare | y_axis,
    }
    return go.Figure(heatmap, layout)
