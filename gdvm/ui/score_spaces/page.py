"""The parts of the Score spaces page."""

import numpy as np
import streamlit as st

from gdvm.errors import InputError, TrainingError
from gdvm.plots import score_spaces as figures
from gdvm.plots.graph_objects import go
from gdvm.plots.theme import CHART_CONFIG
from gdvm.server import services
from gdvm.spec.link import Link
from gdvm.studies.scorespace.showcase import Showcase
from gdvm.training import devices
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.ui import shell
from gdvm.ui.form import Form
from gdvm.views.page_links import VECTORS
from gdvm.workers.job import Job
from gdvm.workers.pool import IDLE, Lane

_TOP, _BOTTOM = 295, 285  # Pixels, so that the page fits 1366×768.
_LANE = Lane("score spaces", idle=IDLE)
_ROWS = {
    "map": "MAP",
    "none": "No labels",
    "concatenated": "Concatenated",
    "weighted": "**Posterior-weighted**",
    "top": "TOP (log-odds)",
}


@st.cache_resource(max_entries=200, show_spinner="Fitting the models…")
def _fitted(data: str, model: str, k: int, score_map: str, temperature: int) -> Showcase:
    """Fit in a worker. Visitors who ask for the same settings share one fit."""
    shell.visitor().spend("computations", ("scores", data, model, k, score_map, temperature))
    job = Job(
        "gdvm.studies.scorespace.showcase_job:build", (data, model, k, score_map, temperature)
    )
    showcase: Showcase = _LANE.run(job)
    return showcase


def fitted(form: Form[Link]) -> Showcase:
    try:
        return _fitted(
            form["data"], form["model"], form["components"], form["map"], form["temperature"]
        )
    except (InputError, TrainingError) as error:
        st.warning(shell.plain(error))
        st.stop()


def chosen(form: Form[Link], showcase: Showcase) -> int:
    """The example that was clicked, or else the one that the models are least sure of."""
    return int(form["example"] if form["example"] >= 0 else showcase.posterior.max(axis=1).argmin())


def headline(showcase: Showcase) -> None:
    base, weighted = (showcase.scores[use].accuracy for use in ("map", "weighted"))
    error = np.sqrt(base * (1 - base) / len(showcase.data.test.y))
    verdict = "no clear difference"
    if abs(weighted - base) > 2 * error:
        verdict = "it adds what the models miss" if weighted > base else "it does worse"
    st.markdown(
        f"The models alone (MAP: the most probable class) get **{base:.1%}** right. A linear "
        f"classifier on their weighted scores gets **{weighted:.1%}**: {verdict}."
    )


def follow_clicks(form: Form[Link], showcase: Showcase) -> None:
    """Choose the example whose point is clicked in any chart."""

    def choose(number: int) -> None:
        if number in range(len(showcase.posterior)):
            form.edit("example", int(number))

    shell.mount("pages/chart_clicks", {}, choose=choose)


def _chart(name: str, figure: go.Figure, height: int) -> None:
    figure.update_layout(height=height)
    st.plotly_chart(figure, key=f"scores-chart-{name}", config=CHART_CONFIG)


def _heading(title: str, detail: str) -> None:
    st.markdown(f"**{title}** &ensp;:small[:gray[{detail}]]")


def components(form: Form[Link], showcase: Showcase) -> None:
    detail = {
        "vectors": "Ellipses at 2σ. Click a point, here or below.",
        "numbers": "At 1σ. The example is grey, from its large dot. Click a point below.",
        "symbols": "A column per state, with its self-transition probability. Click a point below.",
    }
    _heading("Fitted components", detail[showcase.data.train.kind])
    _chart("components", figures.components(showcase, chosen(form, showcase)), _TOP)


def weights(form: Form[Link], showcase: Showcase) -> None:
    number, shown = chosen(form, showcase), showcase.data.validation
    _heading(
        "Posterior weights",
        f"Example {number}, of class “{showcase.data.classes[shown.y[number]]}”",
    )
    height = _TOP
    if shown.kind == "symbols":
        st.markdown(f"`{shown.samples[number]}`")
        height -= 42
    _chart("weights", figures.weights(showcase, number), height)


def space(form: Form[Link], showcase: Showcase, use: str) -> None:
    title = {"concatenated": "Unweighted space", "weighted": "Weighted space"}[use]
    _heading(title, f"PCA, {showcase.pictures[use].share:.0%} of the variance")
    _chart(use, figures.space(showcase, use, chosen(form, showcase)), _BOTTOM)


def accuracy(form: Form[Link], showcase: Showcase) -> None:
    data = form["data"]
    _heading("Accuracy", f"On {len(showcase.data.test.y):,} test examples")
    waiting = data in VECTORS and data not in st.session_state.setdefault("scores networks", {})

    @st.fragment(run_every=1 if waiting else None)
    def table() -> None:
        rows = [(_ROWS[use], f"{s.width or ''}", s.accuracy) for use, s in showcase.scores.items()]
        note = "GDVM needs inputs of one size, so it has no row here."
        if data in VECTORS:
            networks, note = _networks(
                data, may_wait=st.session_state.pop("scores table shown", False)
            )
            if waiting and data in st.session_state["scores networks"]:
                st.rerun()  # It stops the timer.
            st.session_state["scores table shown"] = True
            rows += [(name, str(Recipe.latent_dim), value) for name, value in networks.items()]
        base = showcase.scores["map"].accuracy
        lines = ["| | dims | accuracy | vs MAP |", "|---|--:|--:|--:|"]
        for name, width, value in rows:
            gain = "" if name == "MAP" else f"{100 * (value - base):+z.1f}".replace("-", "−")
            lines.append(f"| {name} | {width} | {value:.1%} | {gain} |")
        with st.container(key="scores-table", gap=None):
            st.markdown("\n".join(lines))
            st.caption(shell.plain(note))

    st.session_state["scores table shown"] = False
    table()


def _networks(data: str, may_wait: bool) -> tuple[dict[str, float], str]:
    """Test accuracies from the Lab's default run. Asking keeps it training, in the workers."""
    accuracies, shared = st.session_state["scores networks"], services.current()

    if data not in accuracies and may_wait:  # A cold worker takes seconds: draw the page first.
        try:
            device = devices.choose(shared.scheduler.devices())
            run = shared.store.add_run(Comparison.of(Recipe(data=data)), device)
            shell.visitor().follow(run, shell.viewer())
        except (InputError, TrainingError, OSError) as error:
            return {}, shell.reason(error)
        statuses = {arm.name: shared.scheduler.status(arm) for arm in run.arms}
        if problems := [status.message for status in statuses.values() if status.message]:
            return {}, problems[0]
        tests = {name: status.test["accuracy"] for name, status in statuses.items() if status.test}
        if len(tests) == len(statuses):
            accuracies[data] = tests
    if data in accuracies:
        return accuracies[data], "Networks: the Lab’s defaults, same examples."
    return {}, "Training the CNN and GDVM on the same examples…"
