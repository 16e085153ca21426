"""The chart of one of the paper's claims."""

from collections.abc import Sequence

from plotly.subplots import make_subplots

from gdvm.analysis.intervals import Estimate
from gdvm.plots.graph_objects import go
from gdvm.plots.theme import GUIDE
from gdvm.spec.arms import KINDS, METHOD
from gdvm.spec.metrics import METRICS
from gdvm.spec.recipe import show
from gdvm.studies.report import paper, wording
from gdvm.studies.report.cases import Case


def _label(case: Case) -> str:
    published = case.published[METHOD]
    if published.n_train:
        lines = [show(published.n_train), show(published.dropout)]
    else:
        lines = [METRICS[published.metric].title]
    return "<br>".join(filter(None, [*lines, wording.settings(case.variation)]))


def _marks(
    points: Sequence[Estimate | None], variant: str, shift: float, *, is_ours: bool
) -> go.Scatter:
    """A mark for each case, `shift` away from its tick."""
    by_x = {place + shift: point for place, point in enumerate(points) if point}
    colour, name = KINDS[variant].colour, KINDS[variant].name
    margins = [point.margin for point in by_x.values()]
    return go.Scatter(
        x=list(by_x),
        y=[point.mean for point in by_x.values()],
        error_y={"array": margins, "color": colour, "thickness": 1.2, "width": 0},
        name=name if is_ours else f"{name}, paper",
        mode="markers",
        marker={"color": colour, "size": 8, "symbol": "circle" if is_ours else "diamond-open"},
        hovertemplate="%{y:.2f}",
    )


def beside_paper(table: str, cases: Sequence[Case]) -> go.Figure:
    """Each variant's published score and ours, and beneath them GDVM's gain over the CNN."""
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.6, 0.4], vertical_spacing=0.05)
    for place, variant in enumerate(cases[0].published, -1):
        theirs = [paper.score(table, case.published[variant]) for case in cases]
        ours = [case.ours[variant][1].score if variant in case.ours else None for case in cases]
        figure.add_trace(_marks(theirs, variant, 0.11 * place - 0.2, is_ours=False), 1, 1)
        figure.add_trace(_marks(ours, variant, 0.11 * place + 0.2, is_ours=True), 1, 1)
    gains = (
        _marks([paper.gain(table, case.published) for case in cases], METHOD, -0.2, is_ours=False),
        _marks([case.gain() for case in cases], METHOD, 0.2, is_ours=True),
    )
    for trace in gains:
        figure.add_trace(trace.update(showlegend=False), 2, 1)
    figure.add_hline(0, line={"color": GUIDE, "dash": "dot"}, row=2, col=1)
    for place in range(1, len(cases)):
        figure.add_vline(place - 0.5, line={"color": GUIDE, "width": 0.5}, opacity=0.5)
    ticks = {"tickvals": list(range(len(cases))), "ticktext": list(map(_label, cases))}
    figure.update_xaxes(range=[-0.5, len(cases) - 0.5], tickangle=0, zeroline=False, **ticks)
    return figure.update_layout(
        height=440,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis2_title="training examples, and dropout" if cases[0].published[METHOD].n_train else "",
        yaxis_title="test score, %",
        yaxis2_title="gain over CNN",
        dragmode=False,  # A finger on the chart scrolls the page.
    )
