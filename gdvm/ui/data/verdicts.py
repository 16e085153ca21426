"""Request a verdict from the Data page, and show its progress and result."""

import math
from functools import cache

import streamlit as st

from gdvm.data import catalogue, own
from gdvm.errors import InputError
from gdvm.plots.theme import CHART_CONFIG
from gdvm.runs.shelf import Shelf
from gdvm.server import access, services
from gdvm.studies.verdict import verdict_runner
from gdvm.studies.verdict.client import VerdictClient
from gdvm.studies.verdict.result import Verdict, answer
from gdvm.ui import shell
from gdvm.ui.studies import table_view as study_tables
from gdvm.workers.pool import default_workers

_STUDENT_MINUTES = 5
_STUDENT_VALUES = 2_000_000  # The verdict's process holds a copy of them for each split.
_LINKS: tuple[tuple[str, str, dict[str, str]], ...] = (
    ("Try the final model", ":material/play_arrow:", {}),
    ("Export it", ":material/download:", {"tab": "export"}),
)
_BOXES = {"helps": st.success, "hurts": st.warning}


@cache
def _client(owner: str) -> VerdictClient:
    # In class, half the cores stay with the Lab.
    workers = max(1, default_workers(most=8) // 2) if access.in_classroom() else None
    return VerdictClient(Shelf(services.current().store, owner), workers)


def request() -> VerdictClient:
    return _client(shell.visitor().id)


def stored_verdict(name: str) -> Verdict | None:
    return verdict_runner.stored(name, shell.visitor().shelf) if name else None


def last_asked(name: str) -> str:
    """The data set's name with the backbone, if any, of the user's latest verdict on it."""
    return verdict_runner.latest(name, shell.visitor().shelf) or name


def has_model(verdict: Verdict) -> bool:
    return bool(verdict.run and shell.visitor().shelf.holds(verdict.run))


def _inputs(name: str) -> int:
    return math.prod(catalogue.load(own.base(name)).input_shape)


def ask(name: str, examples: int, *, features_only: bool = False) -> None:
    minutes = math.inf
    if not shell.visitor().is_teacher:
        minutes, limit = _STUDENT_MINUTES, _STUDENT_VALUES // _inputs(name)
        if examples > limit:
            raise InputError(
                f"A verdict in class takes up to {limit:,} examples of this size, and there are "
                f"{examples:,}. Upload a part of them."
            )
    shell.visitor().check_disk()  # Its final model is a named run.
    shell.visitor().check_verdict(examples, name)
    request().ask(name, minutes=minutes, features_only=features_only)


@st.fragment(run_every=1)
def _follow(client: VerdictClient, prefix: str) -> None:
    if not client.running:
        st.rerun()
    progress = client.progress
    bar, button = st.columns([8, 1], vertical_alignment="bottom")
    bar.progress(progress.share, shell.plain(f"{prefix}{progress.text}."))
    button.button("Stop", on_click=client.stop, width="stretch")
    if progress.detail:
        st.caption("  \n".join(map(shell.plain, progress.detail)))


def follow(name: str, *, was_busy: bool = False) -> None:
    """Show the progress or error of the user's request, even if it is about other data.

    If the page above was drawn while the request `was_busy`, and it has ended since, the page
    reruns.
    """
    client = request()
    if (was_busy or client.running) and client.data:
        _follow(client, "" if client.data == name else f"{catalogue.title(client.data)}: ")
    elif client.message and client.data == name:
        st.error(shell.plain(client.message))


def show(verdict: Verdict) -> None:
    with st.container(key="verdict"):
        box = st.warning if verdict.warnings else _BOXES.get(answer(verdict.gain()), st.info)
        box(
            "  \n".join(
                [f"**{shell.plain(verdict.sentence)}**", *map(shell.plain, verdict.remarks)]
            )
        )
    if verdict.outcomes:
        from gdvm.plots import studies as figures

        study_tables.table(table := verdict.table(), "verdict-table")
        if verdict.gain():
            st.plotly_chart(figures.gains(verdict), config=CHART_CONFIG)
    st.caption(shell.plain(verdict.about_the_model))
    with st.container(horizontal=True, vertical_alignment="center"):
        if verdict.run and has_model(verdict):
            for label, icon, tab in _LINKS:
                query = {"run": verdict.run} | tab
                st.page_link("pages/runs.py", label=label, icon=icon, query_params=query)
        if verdict.outcomes:
            study_tables.downloads(table, verdict.records(), "verdict")
