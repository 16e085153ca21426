"""The parts of the teacher's page."""

from functools import lru_cache
from typing import NamedTuple

import streamlit as st

from gdvm.classroom.room import Room
from gdvm.classroom.wall import describe
from gdvm.errors import InputError
from gdvm.plots import theme
from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import Status
from gdvm.ui import access, gate, services, shell
from gdvm.views.wire import Json


class _Waiting(NamedTuple):
    arms: list[Arm]
    owners: set[str]


def _row(waiting: _Waiting, statuses: list[Status]) -> Json:
    recipe = waiting.arms[-1].recipe
    shares = [s.frames / len(arm.steps) for arm, s in zip(waiting.arms, statuses, strict=True)]
    return {
        "id": waiting.arms[-1].id,
        "beta": recipe.beta if recipe.variant == "gdvm" else None,
        "settings": describe(recipe),
        "teacher": "" in waiting.owners,
        "students": len(waiting.owners - {""}),
        "place": max(status.place or 0 for status in statuses),
        "progress": min(shares),
        "stopped": any(status.state == "failed" for status in statuses),
    }


def overview() -> Json:
    """The queue and the wall, as assets/web/pages/classroom.js reads them."""
    shared = services.current()
    asked: dict[str, _Waiting] = {}
    for (owner, _), arms in shared.scheduler.watched().items():
        asked.setdefault(arms[-1].id, _Waiting(arms, set())).owners.add(owner)
    queue = [_row(each, list(map(shared.scheduler.status, each.arms))) for each in asked.values()]
    queue.sort(key=lambda row: row["place"])
    return {"queue": queue, "points": shared.wall.points() if shared.wall else []}


def teachers_room() -> Room:
    """The page stops here for anyone but the teacher of a classroom."""
    room = gate.room()
    if room is None or not access.person().is_teacher:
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
                try:
                    room.renew()
                except InputError as error:
                    st.error(shell.plain(error))
                else:
                    st.rerun()
