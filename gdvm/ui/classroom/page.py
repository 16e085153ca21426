"""The parts of the teacher's page."""

from functools import lru_cache

import streamlit as st

from gdvm.classroom.room import Room
from gdvm.plots import theme
from gdvm.server import gate, services
from gdvm.ui import shell


def teachers_room() -> Room:
    """The page stops here for anyone but the teacher of a classroom."""
    room = gate.room()
    if room is None or not shell.visitor().is_teacher:
        st.info("This page is for the teacher of a room opened with `gdvm app --classroom`.")
        st.stop()
    return room


@lru_cache(1)
def _qr_code(link: str) -> str:
    import segno

    # Black on white in the dark theme too: not every camera reads an inverted code.
    return str(segno.make(link, error="l").svg_data_uri(light="white", omitsize=True))


def view(room: Room) -> None:
    data = {"address": room.url.removeprefix("http://"), "code": room.code, "link": room.join_link}
    colours = {"colours": theme.CLASS_COLOURS, "grey": theme.GUIDE}
    shell.mount("pages/classroom", data | colours | {"qr": _qr_code(room.join_link)})


def controls(room: Room) -> None:
    wall = services.current().wall
    assert wall
    with st.container(horizontal=True, horizontal_alignment="right"):
        st.button("Clear the wall", on_click=wall.clear, help="The runs themselves are kept.")
        with st.popover("New code"):
            st.write("Everyone has to join again, with the new code. They keep their runs.")
            if st.button("Make a new code", type="primary"):
                with shell.reported():
                    room.renew()
                    st.rerun()
