"""What every page shares: the navigation, the display of text and errors, and mounting a view."""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from gdvm.classroom.pages import closed
from gdvm.data.own.limits import LIMITS
from gdvm.errors import InputError, TrainingError
from gdvm.paths import ASSETS
from gdvm.server import access, scripts, worksheets
from gdvm.server.access import Visitor
from gdvm.views.wire import Json

reason = access.reason
_ADDRESSES_COOKIE = "gdvm-addresses"

_PAGES_WITH_PROJECTOR_SWITCH = ("", "lessons")


@cache
def _read_asset(name: str) -> str:
    return (ASSETS / "web" / name).read_text(encoding="utf-8")


@st.fragment(run_every=3600)
def _rejoin_after_restart() -> None:
    """A page with a timer reruns when it reconnects. Others lose the first edit after a restart."""


def show(sections: Mapping[str, Sequence[st.Page]]) -> None:
    """Draw the navigation from each section's pages, and run the page that the URL names."""
    # A Material icon or an emoji as the tab's icon would be fetched from outside.
    st.set_page_config(
        "GDVM Lab", _read_asset("pages/icon.svg"), layout="wide", initial_sidebar_state=270
    )
    st.logo(_read_asset("pages/logo.svg"), icon_image=_read_asset("pages/icon.svg"))
    _rejoin_after_restart()
    page = st.navigation(sections, position="top")
    marks = f'data-page="{page.url_path}"'
    if page.visibility == "visible":
        section = next(name for name, pages in sections.items() if page in pages)
        marks += f' data-section="{section}"'
    if projector():
        marks += " data-projector"
    css = _read_asset("core/wide_tables.css") + _read_asset("pages/streamlit.css")
    st.html(f"<style {marks}>{css}</style>")
    session = st.session_state
    if session.get("url path") != session.get("form path"):
        # The previous page had no form, and the next form must still know that the page changed.
        session["page"] = ""
    session["url path"] = page.url_path
    amend_url("")
    if projector() and page.url_path not in _PAGES_WITH_PROJECTOR_SWITCH:
        st.button("Leave projector", key="corner-projector", on_click=set_projector, args=(False,))
    if page.url_path != "lessons" and not visitor().is_teacher and visitor().sees("lessons"):
        # It sends no cookie, since the page has yet to publish its address.
        mount("pages/vote_call", {"cookie": ""}, "corner-vote")
    if page.visibility == "visible" or worksheets.may_open(visitor(), page.url_path or "lab"):
        page.run()
        return
    all_pages = (other for pages in sections.values() for other in pages)
    first = next(other for other in all_pages if other.visibility == "visible")
    if not page.url_path and not st.query_params:  # The join link leads here.
        st.switch_page(first)
    st.info(f"{closed(page.url_path or 'lab')} Anything that you stored on it is kept.")
    st.page_link(first, label=f"Go to {first.title}")


def projector() -> bool:
    """Whether this session's pages are set large, for a projector."""
    return bool(st.session_state.get("projector mode"))


def set_projector(on: bool) -> None:
    """Turn projector mode on or off. Call it in a callback, or rerun afterwards."""
    st.session_state["projector mode"] = on


def is_narrow() -> bool:
    """Whether the window is so narrow that the sidebar covers the page.

    Until a view has reported the width, the user agent is a guess that spares phones a rerun.
    """
    guess = "Mobi" in st.context.headers.get("User-Agent", "")
    return bool(st.session_state.get("narrow window", guess))


def set_narrow(narrow: bool) -> None:
    st.session_state["narrow window"] = narrow


def amend_url(query: str) -> None:
    """Have this run's views set the URL's query in place, with no entry in the history."""
    st.session_state["url query"] = query


def addresses() -> dict[str, str]:
    """The query that each page had last, in the order of the visits.

    A reload starts a new session, so the views keep them in a cookie for it (see mount.js).
    """
    if "addresses" not in st.session_state:
        cookie = st.context.cookies.get(_ADDRESSES_COOKIE, "")
        st.session_state["addresses"] = dict(parse_qsl(cookie, keep_blank_values=True))
    queries: dict[str, str] = st.session_state["addresses"]
    return queries


def keep_address() -> None:
    """Send the page's address to the browser, which views otherwise do.

    A page with no view calls this after `publish`.
    """
    mount("pages/anchor", {"state": "", "margin": ""})


def plain(text: object) -> str:
    """Text that Streamlit never turns into a heading, a link, a formula or an emoji.

    Only what stands between two single backticks is set apart, as code.
    """
    parts = re.split(r"(?<!`)(`[^`|]+`)(?!`)", " ".join(str(text).split()))
    return "".join(part if index % 2 else _escaped(part) for index, part in enumerate(parts))


def _escaped(text: str) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    # Escapes do not stop bare addresses, :shortcodes: or "->" from being rewritten; a joiner does.
    return re.sub(r"(?i)(\\[:@]|www(?=\\\.)|\\[-<>~](?=\\[-=>]))", "\\1\u2060", escaped)


@contextmanager
def reported() -> Iterator[None]:
    """Show an expected error of the block as a message, and go on with the page."""
    try:
        yield
    except (InputError, TrainingError, OSError) as error:
        st.error(plain(reason(error)))


@st.fragment(run_every=0.5)
def follow(poll: Callable[[], tuple[float, str] | None]) -> None:
    """Show a progress bar of the share and text that `poll` returns, then rerun once it is None."""
    with reported():
        if (progress := poll()) is None:
            st.rerun()
        st.progress(*progress)


def apologise(error: Exception) -> bool:
    """Show a message in place of the traceback of an error that a page did not catch."""
    is_expected = isinstance(error, InputError | TrainingError | OSError)
    advice = plain(reason(error)) if is_expected else "Reload it; the terminal has the details."
    st.error(f"This page met an unexpected error. {advice}")
    return True


def visitor() -> Visitor:
    """The person behind the page that is running. The page stops if their pass has lapsed."""
    try:
        return Visitor.of(st.context.cookies)
    except InputError as error:
        st.error(str(error))
        st.stop()
        raise  # Outside a page's thread, st.stop() does nothing.


def upload_megabytes() -> int:
    """The most that this visitor may upload, for every uploader and caption."""
    allowed = visitor().upload_megabytes or LIMITS.bytes // 10**6
    return min(allowed, int(st.get_option("server.maxUploadSize")))


def viewer() -> str:
    """The id by which the scheduler knows this session."""
    return str(st.session_state.setdefault("viewer", secrets.token_hex(8)))


@cache
def _component() -> Callable[..., Any]:
    css = "".join(
        map(_read_asset, ("core/views.css", "core/wide_tables.css", "landscape/landscape.css"))
    )
    return st.components.v2.component("gdvm_view", js=_read_asset("core/mount.js"), css=css)


def mount(view: str, /, data: Json, key: str = "", **handlers: Callable[[Any], None]) -> None:
    """Show the view in assets/web/`view`.js. It stays mounted while its `data` changes.

    A handler gets what the view sends under its name.
    """

    key = key or view.rpartition("/")[2]

    def callback(name: str) -> Callable[[], None]:
        def call() -> None:
            message, last_id_key = st.session_state[key].get(name), f"heard {name} from {key}"
            # The browser goes on repeating it, even just after the view has left the page.
            if message and message["id"] != st.session_state.get(last_id_key):
                handlers[name](message["value"])
                st.session_state[last_id_key] = message["id"]

        return call

    callbacks = {f"on_{name}_change": callback(name) for name in handlers}
    data = data | {"view": view, "page": st.session_state["url path"], "viewer": viewer()}
    data["query"], data["scripts"] = st.session_state["url query"], scripts.folder()
    data.setdefault("cookie", f"{_ADDRESSES_COOKIE}={urlencode(addresses())}")
    # Given a bare dict, Streamlit imports pandas and pyarrow to look for tables in it.
    _component()(key=key, data=[data], **callbacks)
