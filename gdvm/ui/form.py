"""A page's settings, kept the same in its widgets, the session and the URL.

Streamlit's own binding writes display labels into the URL and drops a value that is not one of
a slider's stops without a word. Links must last, and must never be misread.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdvm.errors import InputError, check_choice
from gdvm.ui import shell, widget_sync

Values = Mapping[str, Any]

_show = "{:,.10g}".format
_SWITCH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Control:
    """A slider if it has `stops`, a menu if it has `titles`; else the default's type decides."""

    label: str
    hint: str
    default: Any
    stops: Sequence[float] = ()
    titles: Mapping[str, str] | None = None
    quick: bool = False
    """For a slider: reach the live view ahead of Streamlit's rerun (see slider.js)."""
    most: float = math.inf
    """For a slider: beyond this, a link's value is no longer kept as a stop."""

    def parse(self, name: str, text: str) -> Any:
        if self.titles:
            return check_choice(name, text, self.titles)
        if isinstance(self.default, bool):
            return _SWITCH[check_choice(name, text.lower(), _SWITCH)]
        try:
            return type(self.default)(text)
        except ValueError:
            kind = "whole number" if isinstance(self.default, int) else "number, such as 0.5"
            raise InputError(f"{name} must be a {kind}; got {text[:40]!r}.") from None


def _spell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _went_back() -> bool:
    """Whether Back or Forward caused this rerun. Without Streamlit's word, it may have."""
    return getattr(get_script_run_ctx(), "is_history_navigation", True)


class Form:
    """`check(name, value)` raises InputError for a link's value that cannot be used.

    `on_edit(form, name)` runs after the user has changed a control.
    `defaults(values)` gives the defaults that depend on other settings.
    A form with a `start` begins at those values and leaves the URL alone.
    """

    def __init__(
        self,
        page: str,
        controls: Mapping[str, Control],
        check: Callable[[str, Any], object],
        on_edit: Callable[["Form", str], None],
        defaults: Callable[[Values], Values] = lambda _: {},
        start: Values | None = None,
    ) -> None:
        self.page, self._controls, self._check, self._on_edit = page, controls, check, on_edit
        self._defaults, self._has_link = defaults, start is None
        self.returned = False  # Whether the user has just come from another page.
        self._state = st.session_state.setdefault(f"{page} form", {})
        if start is None:
            self._follow_link()
        else:
            self.from_link = self._state.get("start") != start
            if self.from_link:
                self._begin(start)
                self._state["start"] = dict(start)
        # During `on_edit`, these are still those from before the edit.
        self.defaults = self._defaults_for(self.values)

    def _follow_link(self) -> None:
        page, session, state = self.page, st.session_state, self._state
        url = {name: st.query_params.get_all(name) for name in st.query_params}
        # Changing page empties the URL, and right after an edit it may still be the old one.
        self.returned = returned = session.get("page", page) != page and not url
        edited = state.pop("edited", False)
        if session.get("page") != page or _went_back():
            state["replaced"] = []
        # A timer or a view may have sent this rerun just before the browser got our new address.
        late = url in state.setdefault("replaced", [])
        changed = url != state.get("url") and not (returned or edited or late)
        self.from_link = changed or "values" not in state
        if self.from_link:
            self._read(url)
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

    def hold(self) -> None:
        """In a callback: make the coming rerun trust the session, not the URL."""
        self._state.update(edited=True, problems=[])

    def draw(self, *names: str) -> None:
        for name in names:
            self.widget(name, self._controls[name])

    def widget(
        self, name: str, control: Control, *, disabled: bool = False, shown: Any = None
    ) -> None:
        """Draw a control made for the moment, standing at `shown` if not at the setting's value."""
        key, value = f"{self.page}-{name}", self[name] if shown is None else shown
        # A link's value between two stops becomes a stop itself.
        linked = self._state["linked"][name] if shown is None else shown
        stops = sorted({*control.stops, min(linked, control.most), value}) if control.stops else []
        common = widget_sync.of(key, value, partial(self._edit, name))
        common["disabled"] = disabled
        with st.container(gap=None, key=None if control.quick else key):
            if titles := control.titles:
                index = list(titles).index(value)
                st.selectbox(control.label, titles, index, titles.__getitem__, **common)
            elif control.quick:
                self._quick_slider(key, name, stops)
            elif control.stops:
                st.select_slider(control.label, stops, value, _show, **common)
            elif isinstance(control.default, bool):
                st.toggle(control.label, value, **common)
            else:
                st.number_input(control.label, 0, 2**32 - 1, value, **common)
            if control.hint:
                st.caption(control.hint)

    def _quick_slider(self, key: str, name: str, stops: list[float]) -> None:
        def choose(value: float) -> None:
            if value in stops:
                self._edit(name, stops[stops.index(value)])  # The browser sends 2.0 as 2.

        data = {"form": self.page, "name": name, "value": self[name]}
        data |= {"label": self._controls[name].label}
        data |= {"stops": stops, "texts": [_show(stop) for stop in stops]}
        shell.mount("live/slider", data, key, choose=choose)

    def _edit(self, name: str, value: Any) -> None:
        self.hold()
        self._state["values"][name] = value
        self._on_edit(self, name)
        self.defaults = self._defaults_for(self.values)

    def _defaults_for(self, given: Values) -> Values:
        fixed = {name: control.default for name, control in self._controls.items()}
        return {**fixed, **self._defaults({**fixed, **given})}

    def _begin(self, given: Values) -> None:
        values = {**self._defaults_for(given), **given}
        self._state.update(values=values, linked=dict(values))

    def _read(self, url: Mapping[str, list[str]]) -> None:
        values, problems = {}, []
        for name, texts in url.items():
            try:
                control = self._controls[check_choice("A setting", name, self._controls)]
                if len(set(texts)) > 1:
                    raise InputError(f"{name} is given twice. Keep one.")
                value = control.parse(name, texts[0].strip())
                self._check(name, value)
                values[name] = value
            except InputError as error:
                problems.append(str(error))
        self._begin(values)
        self._state.update(url=url, replaced=[], problems=problems)

    def query(self, **changes: Any) -> dict[str, list[str]]:
        """The parameters of a link to these settings, with some `changes`."""
        values = {**self.values, **changes}
        defaults = self._defaults_for(values)
        return {name: [_spell(values[name])] for name in defaults if values[name] != defaults[name]}

    def publish(self) -> None:
        """Put the settings in the URL. Call it once they are whole: Back returns to each URL."""
        if not self._has_link:
            return
        url = self.query()
        if self.returned:
            # Streamlit would put them on the old page's address, which Back then returns to.
            shell.amend_url(urlencode(url, doseq=True))
            url = {}
        if url != self._state["url"]:
            self._state["replaced"] = [*self._state["replaced"][-4:], self._state["url"]]
        self._state["url"] = url
        if url != {name: st.query_params.get_all(name) for name in st.query_params}:
            st.query_params.from_dict(url)
