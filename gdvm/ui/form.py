"""A page's state, kept the same in its URL and its widgets.

Streamlit's own binding writes display labels into the URL and drops a value that is not one of
a slider's stops without a word. Links must last, and must never be misread.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qs, urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdvm.spec.link import Link, Values
from gdvm.spec.recipe import show
from gdvm.spec.setting import Setting
from gdvm.ui import shell, widget_sync
from gdvm.views import sliders
from gdvm.views.wire import Json

PageLink = TypeVar("PageLink", bound=Link, covariant=True)

# What newsletters, social networks and search engines add to a link that passes through them.
_TRACKING = re.compile(r"(utm_|mc_|_hs)\w+|\w+clid|igshid|_ga|_gl")


def _went_back() -> bool:
    """Whether Back or Forward caused this rerun. If Streamlit does not say, assume so."""
    return getattr(get_script_run_ctx(), "is_history_navigation", True)


def _url() -> dict[str, list[str]]:
    names = (name for name in st.query_params if not _TRACKING.fullmatch(name))
    return {name: st.query_params.get_all(name) for name in names}


def widget(
    key: str, control: Setting, value: Any, edit: Callable[[Any], None], *, disabled: bool = False
) -> None:
    """Draw the widget that `control` declares, showing `value`. `edit` gets the user's change."""
    options = widget_sync.of(key, value, edit)
    options["disabled"] = disabled
    with st.container(gap=None, key=key):
        if titles := control.choices:
            index = list(titles).index(value)
            st.selectbox(control.label, titles, index, titles.__getitem__, **options)
        elif control.stops:
            st.select_slider(control.label, sorted({*control.stops, value}), value, show, **options)
        elif isinstance(control.default, bool):
            st.toggle(control.label, value, **options)
        elif isinstance(control.default, str):
            st.text_input(control.label, value, **options)
        elif isinstance(control.default, float):
            step = 10.0 ** math.floor(math.log10(abs(control.default) or 0.1))
            st.number_input(control.label, *control.limits, value, step, "%g", **options)
        else:
            least, most = map(int, control.limits)
            st.number_input(control.label, least, most, value, **options)
        if control.hint:
            st.caption(control.hint)


class Form(Generic[PageLink]):
    """The state of one page."""

    def __init__(self, page: str, link: PageLink) -> None:
        self.page, self.link = page, link
        self.returned = False  # Whether the user has just come from another page.
        self._state = st.session_state.setdefault(f"{page} form", {})
        self._follow_url()
        if note := self._state.pop("note", ""):
            st.toast(shell.plain(note))

    def _begin(self, values: Values, **more: Any) -> None:
        self._state.update(values=dict(values), linked=dict(values), **more)

    def _follow_url(self) -> None:
        page, session, state, url = self.page, st.session_state, self._state, _url()
        # Changing page empties the URL, and right after an edit it may still be the old one.
        self.returned = returned = session.get("page", page) != page and not url
        edited = state.pop("edited", False)
        if session.get("page") != page or _went_back():
            state["replaced"] = []
        # A timer or a view may have sent this rerun just before the browser got our new address.
        is_stale = url in state.setdefault("replaced", [])
        changed = url != state.get("url") and not (returned or edited or is_stale)
        self.from_link = changed or not (returned or "values" in state)
        if returned:
            # Read the last state again, since something that it names may have been deleted.
            last = self.query() if "values" in state else parse_qs(shell.addresses().get(page, ""))
            self._begin(self.link.read(last)[0], url=state.get("url", url), problems=[])
        elif self.from_link:
            values, problems = self.link.read(url)
            self._begin(values, url=url, replaced=[], problems=problems)
        session["page"], session["form path"] = page, session.get("url path")
        for problem in state["problems"]:
            st.warning(shell.plain(f"Part of the link was left out. {problem}"))

    @property
    def values(self) -> Values:
        return dict(self._state["values"])

    @property
    def linked(self) -> Values:
        """The state that the page was opened with."""
        return dict(self._state["linked"])

    def __getitem__(self, name: str) -> Any:
        return self._state["values"][name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._state["values"][name] = value

    def reset(self) -> None:
        self._begin(self.link.complete({}))

    def open(self, values: Values) -> None:
        """In a callback: replace the whole state, as a link would."""
        self.hold()
        self._begin(values)

    def hold(self) -> None:
        """In a callback: make the coming rerun trust the session, not the URL."""
        self._state.update(edited=True, problems=[])

    def edit(self, name: str, value: Any) -> None:
        """In a callback: change one parameter and any that follow it, and tell the user which."""
        self.hold()
        before = self.values
        self._state["values"] = self.link.edit(before, name, value)
        if note := self.link.side_effects(before, self.values, name):
            self._state["note"] = note

    def refine(self, name: str, value: Any) -> None:
        """In a callback: give a value to a parameter that the URL lacks, with no step for Back."""
        self.edit(name, value)
        self._state["refined"] = True

    def draw(self, *names: str) -> None:
        for name in names:
            self.widget(name)

    def widget(
        self, name: str, *, disabled: bool = False, shown: Any = None, **fitted: Any
    ) -> None:
        """Draw a parameter's widget. `fitted` overrides its declaration, and `shown` its value."""
        control = replace(self.link.parameters[name], **fitted)
        key, value = f"{self.page}-{name}", self[name] if shown is None else shown
        # A link's value between two stops becomes a stop itself.
        linked = self.linked[name] if shown is None else shown
        if control.stops:
            stops = sorted({*control.stops, min(linked, control.limits[1]), value})
            control = replace(control, stops=stops)
        if control.quick:
            self.quick_slider(sliders.describe(name, control.label, control.stops, value))
        else:
            widget(key, control, value, partial(self.edit, name), disabled=disabled)

    def quick_slider(self, slider: Json) -> None:
        """Draw a slider that tells the live view first. `gdvm.views.sliders` describes it."""
        name = slider["name"]
        layouts = [slider, *slider.get("byDimension", {}).values()]
        stops = [stop for layout in layouts for stop in layout["stops"]]

        def choose(value: float) -> None:
            if value in stops:
                self.edit(name, stops[stops.index(value)])  # The browser sends 2.0 as 2.

        with st.container(gap=None):
            data = slider | {"form": self.page}
            shell.mount("live/slider", data, f"{self.page}-{name}", choose=choose)
            st.caption(self.link.parameters[name].hint)

    def query(self, **changes: Any) -> dict[str, list[str]]:
        """The parameters of a link to this state, with some `changes`."""
        return self.link.write({**self.values, **changes})

    def publish(self) -> None:
        """Put the state in the URL. Call this once it is final, since Back visits every URL."""
        url, addresses = self.query(), shell.addresses()
        addresses.pop(self.page, None)  # The page that was seen last comes last.
        addresses[self.page] = urlencode(url, doseq=True)
        is_refined = self._state.pop("refined", False)
        if self.returned:
            # Streamlit would add the parameters to the old page's address, where Back leads.
            shell.amend_url(addresses[self.page])
            url = {}
        elif is_refined:
            shell.amend_url(addresses[self.page])
            url = _url()
        if url != self._state["url"]:
            self._state["replaced"] = [*self._state["replaced"][-4:], self._state["url"]]
        self._state["url"] = url
        if url != _url():
            st.query_params.from_dict(url)
