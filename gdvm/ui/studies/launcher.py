"""Starting, following and stopping a study from its page."""

from functools import cache
from typing import NamedTuple

import streamlit as st

from gdvm.server import services
from gdvm.storage import files
from gdvm.studies.grid import library, results
from gdvm.studies.grid.client import StudyClient
from gdvm.studies.grid.study import Study
from gdvm.ui import shell

STARTED = "started a study"
_OWN = "My own TOML file"


@cache
def client() -> StudyClient:
    return StudyClient(services.current().store)


def start(study: Study) -> None:
    with shell.reported():
        shell.visitor().check_teacher("start a study")
        client().start(study)
        st.session_state[STARTED] = True
        st.rerun()


def controls() -> None:
    st.subheader("Run a study")
    if not shell.visitor().is_teacher:
        st.caption(
            "In class, only the teacher can. The Data page gives a verdict on your own data."
        )
        return
    name = st.selectbox("Preset", [*library.names(), _OWN], key="preset")
    with shell.reported():
        if name != _OWN:
            quick = library.has_quick_form(name) and st.toggle("Quick form", value=True)
            study = library.load(name, quick=quick)
        elif file := st.file_uploader("Study", "toml", max_upload_size=1):
            study = library.parse(file.getvalue())
        else:
            return
        st.caption(shell.plain(f"{study.name}: {study.data}, seeds 0 to {study.seeds - 1}."))
        if st.button("Start", type="primary", disabled=client().running, width="stretch"):
            start(study)


class Stamp(NamedTuple):
    """Take it before the results are read, or what is written in between is never shown."""

    running: bool
    id: str | None
    files: dict[str, tuple[int, int]]

    def seen_from(self, name: str) -> object:
        """Changes whenever that study's page has something new to show."""
        return self.running, self.id, self.files.get(name), self.files.get(self.id or "")


def stamp() -> Stamp:
    running, name = client().running, client().id
    found = files.newest_first(results.folder(services.current().store), ".json")
    return Stamp(running, name, {path.stem: (at.st_ino, at.st_mtime_ns) for path, at in found})


@st.fragment(run_every=1)
def _follow(name: str, drawn: Stamp) -> None:
    if stamp().seen_from(name) != drawn.seen_from(name):
        st.rerun()
    if client().running and (study := client().study) and shell.visitor().may_use(study.data):
        progress = client().progress
        text = shell.plain(f"{study.name}: {progress.text}.")
        bar, button = st.columns([8, 1], vertical_alignment="bottom")
        bar.progress(progress.share, text)
        if shell.visitor().is_teacher:
            button.button("Stop", on_click=client().stop, width="stretch")


def follow(name: str, drawn: Stamp, *, unfinished: bool) -> None:
    """Show progress, and rerun the page as results arrive, from here or from the command."""
    if client().message and shell.visitor().is_teacher:
        st.error(shell.plain(client().message))
    if drawn.running or unfinished:
        _follow(name, drawn)
