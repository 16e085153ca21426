"""The usual way to animate in Streamlit: two `st.plotly_chart`s in a fragment."""

import plotly.graph_objects as go
import streamlit as st

from gdvm.data import catalogue
from gdvm.plots.theme import CLASS_COLOURS
from gdvm.runs.store import Store

store = Store()
run = store.run(st.query_params["run"])
labels = catalogue.load(run.recipe.data).validation.y
points = [[store.frame(arm, step).mu for step in run.steps] for arm in run.arms]
trace = go.Scattergl if st.query_params["trace"] == "webgl" else go.Scatter


@st.fragment(run_every=float(st.query_params["every"]))
def animate() -> None:
    count = st.session_state["count"] = st.session_state.get("count", 0) + 1
    for k, column in enumerate(st.columns(2)):
        mu = points[k][count % len(run.steps)]
        traces = [
            trace(x=mu[labels == c, 0], y=mu[labels == c, 1], mode="markers", marker_color=colour)
            for c, colour in enumerate(CLASS_COLOURS)
        ]
        column.plotly_chart(go.Figure(traces, {"title": str(count)}), key=f"chart{k}")


st.set_page_config(layout="wide")
animate()
