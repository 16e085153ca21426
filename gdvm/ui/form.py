"""A page's state, kept the same in its URL and its widgets.

Streamlit's own binding writes display labels into the URL and drops a value that is not one of
a slider's stops without a word. Links must last, and must never be misread.
"""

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

PageLink = TypeVar("PageLink", bound=Link, covariant=True)

# What newsletters, social networks and search engines add to a link that passes through them.
_TRACKING = re.compile(r"(utm_|mc_|_hs)\w+|\w+clid|igshid|_ga|_gl")


def _went_back() -> bool:
    """Whether Back or Forward caused this rerun. Without Streamlit's word, it may have."""
    return getattr(get_script_run_ctx(), "is_history_navigation", True)


def _url() -> dict[str, list[str]]:
    ours = (name for name in st.query_params if not _TRACKING.fullmatch(name))
    return {name: st.query_params.get_all(name) for name in ours}


def widget(
    key: str, control: Setting, value: Any, edit: Callable[[Any], None], *, disabled: bool = False
) -> None:
    """The widget that the declaration asks for, standing at `value`."""
    common = widget_sync.of(key, value, edit)
    common["disabled"] = disabled
    with st.container(gap=None, key=key):
        if titles := control.choices:
            index = list(titles).index(value)
            st.selectbox(control.label, titles, index, titles.__getitem__, **common)
        elif control.stops:
            st.select_slider(control.label, sorted({*control.stops, value}), value, show, **common)
        elif isinstance(control.default, bool):
            st.toggle(control.label, value, **common)
        else:
            least, most = map(int, control.limits)
            st.number_input(control.label, least, most, value, **common)
        if control.hint:
            st.caption(control.hint)


class Form(Generic[PageLink]):
    """A form with a `start` begins at those values and leaves the URL alone."""

    def __init__(self, page: str, link: PageLink, start: Values | None = None) -> None:
        self.page, self.link, self._has_url = page, link, start is None
        self.returned = False  # Whether the user has just come from another page.
        self._state = st.session_state.setdefault(f"{page} form", {})
        if start is None:
            self._follow_url()
        else:
            self.from_link = self._state.get("start") != start
            if self.from_link:
                self._begin(link.require(start), start=dict(start))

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
        late = url in state.setdefault("replaced", [])
        changed = url != state.get("url") and not (returned or edited or late)
        self.from_link = changed or not (returned or "values" in state)
        if returned:
            # It is read again, since something that it names may have been deleted meanwhile.
            left = self.query() if "values" in state else parse_qs(shell.addresses().get(page, ""))
            self._begin(self.link.read(left)[0], url=state.get("url", url), problems=[])
        elif self.from_link:
            values, problems = self.link.read(url)
            self._begin(values, url=url, replaced=[], problems=problems)
        session["page"], session["form path"] = page, session.get("url path")
        for problem in state["problems"]:
            st.warning(shell.plain(f"Part of the link was left out. {problem}"))

    @property
    def values(self) -> Values:
        return dict(self._state["values"])

    def __getitem__(self, name: str) -> Any:
        return self._state["values"][name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._state["values"][name] = value

    def reset(self) -> None:
        self._begin(self.link.complete({}))

    def hold(self) -> None:
        """In a callback: make the coming rerun trust the session, not the URL."""
        self._state.update(edited=True, problems=[])

    def edit(self, name: str, value: Any) -> None:
        """In a callback: change one parameter, and those that follow it."""
        self.hold()
        self._state["values"] = self.link.edit(self.values, name, value)

    def draw(self, *names: str) -> None:
        for name in names:
            self.widget(name)

    def widget(
        self, name: str, *, disabled: bool = False, shown: Any = None, **fitted: Any
    ) -> None:
        """`fitted` replaces parts of the declaration. `shown` replaces the parameter's value."""
        control = replace(self.link.parameters[name], **fitted)
        key, value = f"{self.page}-{name}", self[name] if shown is None else shown
        # A link's value between two stops becomes a stop itself.
        linked = self._state["linked"][name] if shown is None else shown
        if control.stops:
            stops = sorted({*control.stops, min(linked, control.limits[1]), value})
            control = replace(control, stops=stops)
        if control.quick:
            with st.container(gap=None):
                self._quick_slider(key, name, list(control.stops))
                st.caption(control.hint)
        else:
            widget(key, control, value, partial(self.edit, name), disabled=disabled)

    def _quick_slider(self, key: str, name: str, stops: list[float]) -> None:
        def choose(value: float) -> None:
            if value in stops:
                self.edit(name, stops[stops.index(value)])  # The browser sends 2.0 as 2.

        data = {"form": self.page, "name": name, "value": self[name]}
        data |= {"label": self.link.parameters[name].label}
        data |= {"stops": stops, "texts": [show(stop) for stop in stops]}
        shell.mount("live/slider", data, key, choose=choose)

    def query(self, **changes: Any) -> dict[str, list[str]]:
        """The parameters of a link to this state, with some `changes`."""
        return self.link.write({**self.values, **changes})

    def publish(self) -> None:
        """Put the state in the URL. Call it once that is whole: Back returns to each URL."""
        if not self._has_url:
            return
        url, addresses = self.query(), shell.addresses()
        addresses.pop(self.page, None)  # The page that was seen last comes last.
        addresses[self.page] = urlencode(url, doseq=True)
        if self.returned:
            # Streamlit would put them on the old page's address, which Back then returns to.
            shell.amend_url(addresses[self.page])
            url = {}
        if url != self._state["url"]:
            self._state["replaced"] = [*self._state["replaced"][-4:], self._state["url"]]
        self._state["url"] = url
        if url != _url():
            st.query_params.from_dict(url)
