"""Where the Data page's data comes from: an upload, a path, a sample or an earlier upload."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from gdvm.data import catalogue, own
from gdvm.data.own.import_notes import counted
from gdvm.data.own.limits import Limits
from gdvm.errors import InputError
from gdvm.server import access
from gdvm.spec.link import Link
from gdvm.studies.verdict import verdict_runner
from gdvm.ui import shell
from gdvm.ui.data import verdicts
from gdvm.ui.data.samples import SAMPLES
from gdvm.ui.form import Form
from gdvm.views import page_links

_DRAFT, _ROUND, _REFUSAL = "data draft", "data round", "data refusal"


def limits() -> Limits:
    return own.LIMITS if shell.visitor().is_teacher else own.STUDENT_LIMITS


@dataclass
class Draft:
    """Data that is being previewed. It is stored only once something is to be trained on it."""

    source: own.Source
    choices: own.Choices = field(default_factory=own.Choices)
    parsed: own.ParsedData | None = None
    """The result of the last reading that had no error."""
    error: InputError | None = None
    is_read: bool = False
    name: str | None = None
    reading: str = field(default_factory=lambda: secrets.token_hex(4))
    """A token that changes whenever the choices do."""
    backbone: str | None = None
    """The chosen backbone: "" for none, and None until the user has chosen."""

    def choose(self, **choices: Any) -> None:
        self.choices, self.is_read, self.name = replace(self.choices, **choices), False, None
        self.reading = secrets.token_hex(4)

    def read(self) -> None:
        if self.is_read:
            return
        slot = st.empty()

        def report(text: str, done: int, total: int) -> None:
            slot.progress(min(done / total, 1.0) if total else 0, shell.plain(text))

        report("Reading", 0, 0)
        try:
            if self.choices != own.Choices():  # The first reading was counted as an upload.
                shell.visitor().spend("computations", (id(self), self.choices))
            self.parsed = own.read(self.source, self.choices, report, limits())
            self.error = None
        except InputError as error:
            self.error = error
        self.is_read = True
        slot.empty()

    def keep(self) -> str:
        assert self.parsed
        self.name = self.name or own.keep(self.parsed, shell.visitor().id)
        _empty_uploader()  # Otherwise the next upload would be added to these files.
        return self.name


def _check(name: str) -> None:
    if not (own.is_own(name) and own.is_owned_by(name, shell.visitor().id)):
        raise InputError("You have no such data set here. Upload it again.")
    own.about(name)  # Raises if the data is damaged.
    if name.partition("+")[0] != own.base(name) or catalogue.title(name) == name:
        raise InputError(
            "This link names a split or an unknown backbone, not an uploaded data set."
        )
    if "/" in name and not shell.visitor().is_teacher:  # A hub model may be of any size.
        raise InputError("Only the teacher can download other backbones. Choose one from the menu.")


def form() -> Form[Link]:
    """The page's form. Its URL names the stored data set, so that a reload finds its verdict."""
    settings = Form("data", Link(page_links.DATA.parameters, {"data": _check}))
    shown, name = draft(), settings["data"]
    if name and not own.is_owned_by(name, shell.visitor().id):  # Deleted in another tab.
        settings["data"] = name = ""
    if shown and shown.name and not own.is_owned_by(shown.name, shell.visitor().id):
        shown.name = None
    if shown and name and own.base(name) != shown.name:
        del st.session_state[_DRAFT]
    return settings


def draft() -> Draft | None:
    current: Draft | None = st.session_state.get(_DRAFT)
    return current


def _show(
    settings: Form[Link], source: own.Source | None, name: str = "", *, clear: bool = True
) -> None:
    settings.edit("data", name)
    st.session_state[_DRAFT] = None if source is None else Draft(source)
    if clear:
        _empty_uploader()


def _empty_uploader() -> None:
    """Give the uploader a new key, which is the only way to empty it."""
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1


def _uploader_key() -> str:
    return f"data-upload-{st.session_state.get(_ROUND, 0)}-{st.session_state.get('data-folder')}"


def _uploaded(settings: Form[Link], key: str) -> None:
    if key != _uploader_key():  # A busy browser may report an emptied uploader once more.
        return
    uploads = st.session_state[key]
    contents = {upload.name: upload.getvalue() for upload in uploads}
    try:
        if len(contents) < len(uploads):
            raise InputError("Two of these files have the same name. Remove one, or rename it.")
        if uploads:
            shell.visitor().check_upload(sum(map(len, contents.values())), uploads[0].file_id)
    except InputError as error:
        st.session_state[_REFUSAL], contents = str(error), {}
    _show(settings, contents or None, clear=False)


def uploader(settings: Form[Link]) -> None:
    folder = st.session_state.setdefault("data-folder", False)
    key = _uploader_key()
    st.file_uploader(
        "A folder of images" if folder else "A table, or a ZIP of images",
        accept_multiple_files="directory" if folder else True,
        max_upload_size=shell.upload_megabytes(),
        key=key,
        on_change=lambda: _uploaded(settings, key),
    )
    st.toggle("Upload a folder", key="data-folder", on_change=settings.hold)
    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(shell.plain(refusal))


def path_field(settings: Form[Link]) -> None:
    if access.in_classroom():
        return

    def typed() -> None:
        # "Copy as path" on Windows, and a drop into a terminal, add quotes.
        if path := st.session_state["data-path"].strip().strip("\"'"):
            _show(settings, path)

    hint = "a file or folder"
    st.text_input("Or a path on this machine", key="data-path", placeholder=hint, on_change=typed)


def unreadable(settings: Form[Link]) -> None:
    """Say why an earlier upload is not listed, and offer to delete it."""

    def delete(name: str) -> None:
        settings.hold()
        verdict_runner.discard(name, shell.visitor().shelf)

    for name, fault in own.faults(shell.visitor().id).items():
        st.warning(shell.plain(fault))
        label = "Delete it, with its runs and verdicts"
        st.button(label, f"data-unreadable-{name}", on_click=delete, args=(name,))


def samples(settings: Form[Link]) -> None:
    def show(title: str) -> None:
        _show(settings, SAMPLES[title]())

    st.markdown("**Or try a sample**")
    with st.container(horizontal=True):
        for title in SAMPLES:
            st.button(title, on_click=show, args=(title,), width="stretch")


def _runs_to_delete(name: str) -> str:
    runs = verdict_runner.runs_on(name, shell.visitor().shelf)
    lines = [shell.plain(entry.name) for entry in runs if entry.name]
    if unnamed := len(runs) - len(lines):
        lines.append(f"{counted(unnamed, 'run')} without a name")
    if not lines:
        return "You have no runs on it."
    return "\n- ".join(["These runs are deleted too, with their models:", *lines])


@st.dialog("Delete this data set?")
def _confirm_delete(settings: Form[Link], stored: own.StoredData) -> None:
    st.write(
        f"**{shell.plain(catalogue.full_title(stored.name))}** "
        f"({max(stored.size / 1e6, 0.1):.1f} MB) is deleted, with your verdicts on it. "
        "Your own files and exported models stay."
    )
    st.write(_runs_to_delete(stored.name))
    if not st.button("Delete", type="primary", key="data-delete"):
        return
    request = verdicts.request()
    if request.running and request.data and own.base(request.data) == stored.name:
        st.error("A verdict on it is still running. Stop that first.")
        return
    verdict_runner.discard(stored.name, shell.visitor().shelf)
    if settings["data"] and own.base(settings["data"]) == stored.name:
        _show(settings, None)
    settings.hold()
    st.rerun()


@st.dialog("Rename this data set")
def _ask_for_title(settings: Form[Link], stored: own.StoredData) -> None:
    with st.form("data-rename", border=False):
        title = st.text_input("Name", stored.title[: own.LONGEST_TITLE], own.LONGEST_TITLE)
        if st.form_submit_button("Rename", type="primary"):
            with shell.reported():
                own.rename(stored.name, shell.visitor().id, title)
                settings.hold()
                st.rerun()


def earlier_uploads(settings: Form[Link]) -> None:
    if uploads := own.owned_by(shell.visitor().id):
        st.markdown("**Your data**")
    for stored in uploads:
        is_shown = bool(settings["data"]) and own.base(settings["data"]) == stored.name
        st.button(
            shell.plain(f"{stored.title} ({stored.n_samples:,})"),
            f"data-open-{stored.name}",
            on_click=_show,
            args=(settings, None, verdicts.last_asked(stored.name)),
            icon=":material/check:" if is_shown else None,
            width="stretch",
        )
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.caption(shell.plain(own.reading(stored.name)), width="stretch")
            if st.button("", f"data-rename-{stored.name}", "Rename", icon=":material/edit:"):
                _ask_for_title(settings, stored)
            if st.button("", f"data-delete-{stored.name}", "Delete", icon=":material/delete:"):
                _confirm_delete(settings, stored)
