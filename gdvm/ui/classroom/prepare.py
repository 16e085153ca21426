"""The teacher's button that trains the usual settings before class."""

import streamlit as st

from gdvm.classroom.preparation import Preparation, PreparedArms
from gdvm.lessons import library
from gdvm.lessons.grid import QUICK, QUICK_LESSONS, Grid
from gdvm.runs import prepared
from gdvm.server import services
from gdvm.ui import shell

_PREPARATION = Preparation()
_FOLLOWED = "follows the preparation"


def _start(*, quick: bool) -> None:
    lessons = list(library.load().lessons.values())
    grid = Grid(lessons=lessons[:QUICK_LESSONS], **QUICK) if quick else Grid(lessons=lessons)
    _PREPARATION.start(services.current().scheduler, grid)
    st.session_state[_FOLLOWED] = True


def _progress() -> tuple[float, str] | None:
    if (progress := _PREPARATION.progress) is None:
        return None
    counted = f": {progress.done} of {progress.total}" if progress.total else "…"
    paused = ", paused for others’ runs" if services.current().scheduler.requested() else ""
    return progress.share, f"{progress.text}{counted}{paused}"


def _offer() -> None:
    store = services.current().store
    st.write(
        "Train the usual settings now, and students who choose them wait for nothing. "
        "This goes on when you leave the page, and gives way to anyone’s run."
    )
    if _PREPARATION.failure:
        st.error(shell.plain(_PREPARATION.failure))
    with st.container(horizontal=True):
        st.button("Prepare all", type="primary", on_click=_start, kwargs={"quick": False})
        st.button("Prepare a few", on_click=_start, kwargs={"quick": True})
    st.caption(
        "All: every β at 1, 2, 8 and 64 dimensions, the rivals, and every lesson. "
        f"A few: {len(QUICK['betas'])} βs at 2 and 64, and the first {QUICK_LESSONS} lessons."
    )
    arms = PreparedArms.of(store)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(str(arms), width="stretch")
        if arms.asked:
            hint = "The networks stay until the cap on runs needs their room."
            st.button("Forget them", on_click=prepared.forget, args=(store,), help=hint)


def button() -> None:
    """Show the Prepare button, or the progress while preparing. It is for the teacher only."""
    if _PREPARATION.progress is not None:
        st.session_state[_FOLLOWED] = True
        with st.container(width=300):
            shell.follow(_progress)
        st.button("Stop preparing", on_click=_PREPARATION.stop)
        return
    with shell.reported():
        if st.session_state.pop(_FOLLOWED, False):
            outcome = _PREPARATION.failure or PreparedArms.of(services.current().store)
            st.toast(shell.plain(outcome), duration="long")
        with (popover := st.popover("Prepare", key="classroom-prepare", on_change="rerun")):
            if popover.open:  # Counting what is prepared reads a file of each network.
                _offer()
