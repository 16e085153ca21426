"""The introduction above the Lab's view, with its buttons for the tour and the lessons."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from gdvm.data import catalogue
from gdvm.lessons import tour
from gdvm.spec.link import Values
from gdvm.ui import shell
from gdvm.ui.lab.widgets import LabForm
from gdvm.views.lab_link import LabLink
from gdvm.views.wire import Json

_KEPT = ("projector", "controls")
"""The parameters that stay as they are throughout the tour."""
_LESSONS_WANTED = "lessons wanted"


@cache
def _state(index: int) -> Values:
    """The Lab's whole state at a stop. It loads the stop's data set, if that is here."""
    return LabLink().require(tour.stops()[index].link)


def describe(form: LabForm) -> Json:
    """The view's data. A stop is known by its settings, so it never captions another run."""
    on_this_data = (k for k, stop in enumerate(tour.stops()) if stop.data == form["data"])
    matching = (k for k in on_this_data if tour.is_same_run(_state(k), form.values))
    return {
        "stops": [stop.words for stop in tour.stops()],
        "at": next(matching, None),
        "hasLessons": shell.visitor().sees("lessons"),
    }


def handlers(form: LabForm) -> dict[str, Callable[[Any], None]]:
    def open_stop(index: int | None) -> None:
        state = form.link.complete({}) if index is None else _state(index)
        form.open({**state, **{name: form[name] for name in _KEPT}})

    def open_landscape(_: object) -> None:
        if not catalogue.is_bundled(form["data"]):  # No landscape ships for the last stop's data.
            open_stop(tour.stops().index(tour.bundled_stops()[-1]))
        form.edit("landscape", True)

    def want_lessons(_: object) -> None:
        st.session_state[_LESSONS_WANTED] = True

    return {
        "stop": open_stop,
        "landscape": open_landscape,
        "lessons": want_lessons,
    }


def leave_for_lessons() -> None:
    """Change the page if the strip's button has asked for it, which a callback cannot do."""
    if st.session_state.pop(_LESSONS_WANTED, False):
        st.switch_page("pages/lessons.py")
