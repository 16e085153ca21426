"""Still figures. Each takes its series by the arm's name."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from gdvm.analysis.predictions import Calibration
from gdvm.analysis.separation import Floats
from gdvm.plots.theme import ARM_COLOURS, GUIDE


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


def reliability(curves: Mapping[str, Calibration]) -> go.Figure:
    """Accuracy against confidence. A marker's area grows with the points in its bin."""
    figure = _figure("confidence", "accuracy")
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": GUIDE, "dash": "dot"})
    for name, curve in curves.items():
        figure.add_scatter(
            x=curve.confidence,
            y=curve.accuracy,
            customdata=curve.sizes,
            name=name,
            mode="lines+markers",
            line={"color": ARM_COLOURS[name]},
            marker={"size": 5 + 16 * np.sqrt(curve.sizes / curve.sizes.sum())},
            hovertemplate="%{customdata} points, %{x:.0%} sure, %{y:.0%} right",
        )
    axis = {"range": [-0.03, 1.06], "tickformat": ".0%"}
    return figure.update_layout(xaxis=axis, yaxis=axis)


def kl_bars(kl: Mapping[str, Floats]) -> go.Figure:
    """Each arm's dimensions, largest KL first."""
    figure = _figure("latent dimension, largest first", "KL in nats")
    for name, values in kl.items():
        order = np.argsort(-values)
        figure.add_bar(
            x=np.arange(1, len(values) + 1),
            y=values[order],
            customdata=order + 1,
            name=name,
            marker={"color": ARM_COLOURS[name]},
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
