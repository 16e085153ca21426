"""Starting, following and stopping a study from its page."""

from functools import cache
from typing import NamedTuple

import streamlit as st

from gdvm.data import catalogue
from gdvm.server import services
from gdvm.server.downloads import Download
from gdvm.storage import files
from gdvm.studies.grid import library, results, study_files
from gdvm.studies.grid.client import StudyClient
from gdvm.studies.grid.runner import duration
from gdvm.studies.grid.study import Study
from gdvm.ui import download_buttons, shell, widget_sync
from gdvm.workers.failure import WithdrawnError
from gdvm.workers.pool import JobFuture

STARTED = "started a study"
_OWN = "My own study"
_CHOSEN, _TEXT = "chosen preset", "own study"


@cache
def client() -> StudyClient:
    return StudyClient(services.current().store)


def start(study: Study, text: str = "") -> None:
    """Start the study, and keep the `text` of the user's own file with it."""
    with shell.reported():
        shell.visitor().check_teacher("start a study")
        client().start(study)
        if text:
            study_files.keep(services.current().store, text, study)
        st.session_state[STARTED] = True
        st.rerun()


@cache
def _titles() -> dict[str, str]:
    """The menu's titles by preset, with the paper's tables before the other presets."""
    titles = {name: library.load(name).name for name in library.names()}
    ordered = sorted(titles, key=lambda name: (not name.startswith("table-"), titles[name]))
    return {_OWN: _OWN} | {name: titles[name] for name in ordered}


def _own_study() -> tuple[Study, str]:
    if file := st.file_uploader("Upload a TOML file", "toml", max_upload_size=1):
        return library.parse(file.getvalue()), library.text(file.getvalue())
    store = services.current().store

    def edit(new: str) -> None:
        st.session_state[_TEXT] = new
        with shell.reported():  # Opening a cell loads another page, which ends the session.
            study_files.keep(store, new)

    # Streamlit forgets a widget's value once the widget has left the page.
    text = st.session_state.setdefault(_TEXT, study_files.draft(store))
    sync = widget_sync.of("study-text", text, edit)
    text = st.text_area("Or edit this template", text, height=260, **sync)
    download_buttons.show("template", Download("Save as a file", "study.toml", text.encode))
    return library.parse(text.encode()), text


def _chosen() -> tuple[Study | None, str]:
    """The chosen study, and the text of its file if that is the user's own."""
    # A select box would cut the titles off at the sidebar's width.
    label, title = "Choose a study", _titles().__getitem__
    if new := st.menu_button(label, _titles(), key="preset", width="stretch", format_func=title):
        st.session_state[_CHOSEN] = new
    if (name := st.session_state.get(_CHOSEN)) is None:
        return None, ""
    if name == _OWN:
        return _own_study()
    quick = library.has_quick_form(name) and st.toggle("Quick form", value=True)
    st.caption(f"`gdvm study {name} --quick`" if quick else f"`gdvm study {name}`")
    return library.load(name, quick=quick), ""


@st.fragment(run_every=1)
def _await_estimate(estimate: JobFuture) -> None:
    if estimate.done() and not isinstance(estimate.exception(), WithdrawnError):
        st.rerun()
    # A withdrawn estimate is not asked for again, or two tabs would keep displacing each other.
    st.caption("Not timed." if estimate.done() else "Timing a few steps, for an estimate…")


def _show_time_estimate(study: Study) -> None:
    if not (estimate := client().estimates.of(study)).done():
        _await_estimate(estimate)
    elif error := estimate.exception():
        st.warning(shell.plain(error))
    else:
        done, total, seconds, _ = estimate.result()
        stored = f", of which {done:,} are stored" if done else ""
        time_left = f": **{duration(seconds)}**" if done < total else ""
        st.write(f"{total:,} runs{stored}{time_left}.")


def controls() -> None:
    st.subheader("Run a study")
    if not shell.visitor().is_teacher:
        st.caption(
            "In class, only the teacher can. The Data page gives a verdict on your own data."
        )
        return
    study, text = None, ""
    with shell.reported():
        study, text = _chosen()
    if study:
        data = catalogue.title(study.data)
        st.caption(shell.plain(f"{study.name}: {data}, seeds 0 to {study.seeds - 1}."))
        if not client().running and study != client().study:
            _show_time_estimate(study)
    is_off = client().running or not study
    if st.button("Start", type="primary", disabled=is_off, width="stretch") and study:
        start(study, text)


class Stamp(NamedTuple):
    """What is running, and each results file's inode and time, to tell when a page is stale.

    Take it before the results are read, or what is written in between is never shown.
    """

    running: bool
    id: str | None
    files: dict[str, tuple[int, int]]

    def seen_from(self, name: str) -> object:
        """A value that changes whenever that study's page has something new to show."""
        return self.running, self.id, self.files.get(name), self.files.get(self.id or "")


def stamp() -> Stamp:
    running, name = client().running, client().id
    listing = files.newest_first(results.folder(services.current().store), ".json")
    return Stamp(
        running, name, {path.stem: (status.st_ino, status.st_mtime_ns) for path, status in listing}
    )


@st.fragment(run_every=1)
def _follow(name: str, last_stamp: Stamp) -> None:
    if stamp().seen_from(name) != last_stamp.seen_from(name):
        st.rerun()
    if client().running and (study := client().study) and shell.visitor().may_use(study.data):
        progress = client().progress
        text = shell.plain(f"{study.name}: {progress.text}.")
        bar, button = st.columns([8, 1], vertical_alignment="bottom")
        bar.progress(progress.share, text)
        if shell.visitor().is_teacher:
            button.button("Stop", on_click=client().stop, width="stretch")


def follow(name: str, last_stamp: Stamp, *, unfinished: bool) -> None:
    """Show progress, and rerun the page as results arrive, from here or from the command."""
    if client().message and shell.visitor().is_teacher:
        st.error(shell.plain(client().message))
    if last_stamp.running or unfinished:
        _follow(name, last_stamp)
