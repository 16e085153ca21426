"""Several runs side by side: what differs, their scores and their curves."""

from collections.abc import Sequence
from html import escape
from itertools import cycle

import streamlit as st

from gdvm.export import summary
from gdvm.plots.graph_objects import go
from gdvm.plots.theme import CHART_CONFIG, CLASS_COLOURS
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import ShelvedRun
from gdvm.server import services
from gdvm.spec.tasks import TASKS
from gdvm.ui import shell

MOST = 6


def _arm_name(run: Run, arm: Arm) -> str:
    """A final model and a watched one have no test score, so they get rows of their own."""
    if arm.profile.scored_on == "held-out":
        return f"{arm.name}, held out" if len(run.arms) > 1 else "held out"
    trained_on_everything = arm.profile.trained_on_everything
    return f"{arm.name} on its training examples" if trained_on_everything else arm.name


def _table(runs: dict[str, Run]) -> summary.Rows:
    store = services.current().store
    settings = summary.setting_table([run.arms[-1] for run in runs.values()])
    rows = {heading: cells for heading, cells in settings.items() if len(set(cells)) > 1}
    arms = [{_arm_name(run, arm): arm for arm in run.arms} for run in runs.values()]
    for name in dict.fromkeys(name for by_name in arms for name in by_name):
        having = [by_name[name] for by_name in arms if name in by_name]
        for heading, cells in summary.score_table(store, having).items():
            remaining = iter(cells)
            rows[f"{heading}, {name}"] = [
                next(remaining) if name in by_name else "–" for by_name in arms
            ]
    return rows


def _curves(runs: dict[str, Run]) -> list[go.Figure]:
    score, loss = figures = [go.Figure(), go.Figure()]
    for (title, run), colour in zip(runs.items(), cycle(CLASS_COLOURS)):
        for arm, frames in summary.histories(services.current().store, run).items():
            common = {
                "x": [frame.epoch for frame in frames],
                "name": escape(f"{title}, {_arm_name(run, arm)}", quote=False),
                "mode": "lines",
                "line": {"color": colour, "dash": arm.profile.kind.dash},
            }
            task_scores = (t.scores[0] for t in TASKS.values() if t.scores[0] in frames[0].metrics)
            if (metric := next(task_scores, None)) is None:  # A watched embedding has no score.
                continue
            score.add_scatter(y=[frame.metrics[metric] for frame in frames], **common)
            loss.add_scatter(y=[frame.metrics["loss"] for frame in frames], **common)
    for figure, title in zip(figures, ("accuracy or micro-F1", "task loss"), strict=True):
        margin = {"l": 10, "r": 10, "t": 10, "b": 10}
        figure.update_layout(height=240, margin=margin, xaxis_title="epoch", yaxis_title=title)
    score.update_yaxes(tickformat=".0%")
    return figures


def show(chosen: Sequence[ShelvedRun]) -> None:
    if len(chosen) > MOST:
        st.info(f"Choose up to {MOST} runs to compare them.")
        return
    for entry in chosen:
        shell.visitor().shelf.unfold(entry.run.id)
    runs = {entry.name or f"run {entry.run.id[:6]}": entry.run for entry in chosen}
    left, right = st.columns(2, gap="large")
    with left:
        rows = _table(runs)
        st.table(
            {
                shell.plain(title): {name: shell.plain(cells[k]) for name, cells in rows.items()}
                for k, title in enumerate(runs)
            }
        )
        splits = " or ".join(sorted({run.profile.scored_on for run in runs.values()}))
        st.caption(
            f"The settings that differ, then the scores on {splits} examples. Each run is one "
            "seed; a study shows whether a difference is more than chance."
        )
    with right:
        for k, figure in enumerate(_curves(runs)):
            st.plotly_chart(figure, config=CHART_CONFIG, key=f"runs-curves-{k}")
        splits = " or ".join(sorted({run.profile.frames_on for run in runs.values()}))
        st.caption(f"On {splits} examples. An evicted run has no curves.")
