"""The dialog that makes a link to the Lab's state."""

from functools import partial
from urllib.parse import urlencode, urlsplit

import streamlit as st

from gdvm.classroom.address import is_loopback
from gdvm.data import own
from gdvm.server import access
from gdvm.ui import shell
from gdvm.ui.lab.widgets import LabForm
from gdvm.views.lab_link import FROM_THE_START, PARAMETERS, WIDGETS

_PLACE = "shared playhead"


def _playhead(form: LabForm) -> float:
    """Ask the browser for the playhead, and offer it for the link. A paused run has it on."""
    remember = partial(st.session_state.__setitem__, _PLACE)
    shell.mount("live/playhead", {"form": form.page}, "share-place", place=remember)
    if not (place := st.session_state.get(_PLACE)):
        return FROM_THE_START
    epoch = round(float(place["epoch"]), 4)
    wanted = st.toggle(f"Open paused at epoch {epoch:.4g}", not place["playing"], "share-playhead")
    return epoch if wanted else FROM_THE_START


def _audience_notes(form: LabForm, address: str) -> None:
    """Say whom the link will work for."""
    if is_loopback(urlsplit(address).hostname):
        st.info(
            "This link works only on this computer. To let others in, start the app with "
            "`gdvm app --classroom`, on an address that they can reach."
        )
    if shell.visitor().join_parameters:
        st.caption("The link lets whoever has it into the class, without the join code.")
    elif access.in_classroom():
        st.caption("Whoever has not joined the class is asked for its code first.")
    if own.is_own(form["data"]):
        st.caption("The data is your upload. The link opens it only for those who have it too.")


@st.dialog("Share these settings", width="medium")
def _dialog(form: LabForm) -> None:
    names = st.pills(
        "Controls that the link shows. Pick none to show them all.",
        WIDGETS,
        selection_mode="multi",
        format_func=lambda name: PARAMETERS[name].label,
        key="share-controls",
    )
    projector = st.toggle("Open in projector mode", key="share-projector")
    with st.container(gap=None):
        playhead = _playhead(form)
    query = form.query(controls=",".join(names), projector=projector, playhead=playhead)
    query |= {name: [value] for name, value in shell.visitor().join_parameters.items()}
    address = (access.public_url() or st.context.url or "").rstrip("/")
    link = f"{address}/?{urlencode(query, doseq=True, safe=',')}".rstrip("?")
    st.code(link, language=None, wrap_lines=True)
    _audience_notes(form, address)


def button(form: LabForm) -> None:
    if st.button("Share", key="lab-share", on_click=form.hold):
        st.session_state.pop(_PLACE, None)
        _dialog(form)
