"""The Lessons page's address and its notices. The lesson itself is shown by assets/web/lesson."""

from functools import cache

import streamlit as st

from gdvm.classroom import lessons as in_class
from gdvm.errors import InputError
from gdvm.lessons import description, figures, markup
from gdvm.lessons.library import Library
from gdvm.lessons.quantities import LAB
from gdvm.paths import ASSETS
from gdvm.server import access
from gdvm.server.lesson_experiments import PROJECTION_CONTROLS
from gdvm.spec.link import Link
from gdvm.spec.setting import Setting
from gdvm.ui import shell
from gdvm.ui.form import Form

_PARAMETERS = {
    "lesson": Setting(""),
    "step": Setting(1, limits=(1, 1000)),
    "projector": Setting(False),
    "review": Setting(False, hint="Show only the step’s run, and keep nothing of it."),
    # Where the step's controls stand. They are kept as text, since a step has its own defaults.
    **{name: Setting("") for name in (*LAB, *PROJECTION_CONTROLS, "live")},
}


@cache
def _css() -> str:
    return (ASSETS / "web" / "lesson" / "lesson.css").read_text(encoding="utf-8") + figures.style()


def form(library: Library) -> Form[Link]:
    page_form = Form("lessons", Link(_PARAMETERS, {"lesson": library.find}))
    if page_form.from_link and page_form["projector"] and not shell.projector():
        shell.set_projector(True)
        st.rerun()
    page_form["projector"] = shell.projector()
    return page_form


def notices(library: Library) -> None:
    """Tell the teacher what is wrong with the lessons' files."""
    for fault in library.faults.values():
        st.error(shell.plain(fault))
    for lesson in library.lessons.values():
        if lesson.warning:
            st.warning(shell.plain(lesson.warning))


def _settle(form: Form[Link], library: Library) -> None:
    """Name the link's lesson in full, and go to its last step if the link's is beyond that."""
    try:
        lesson = library.find(form["lesson"])
        form["lesson"] = lesson.name
    except InputError:  # The link names none, or its file has since been removed or broken.
        lesson, form["lesson"] = next(iter(library.lessons.values())), ""
    form["step"] = min(form["step"], len(lesson.steps))


def show(form: Form[Link], library: Library) -> None:
    def go(place: dict[str, str]) -> None:
        query = {name: [text] for name, text in place.items()}
        form.open(form.link.read(query)[0])

    def set_projector(on: bool) -> None:
        form.hold()
        shell.set_projector(on)

    _settle(form, library)
    notes = st.container()  # It is always there, so that the view below it stays mounted.
    form.publish()
    who, titles = shell.visitor(), library.titles
    if who.is_teacher and access.in_classroom() and not shell.projector():
        on_screen = library.lessons[form["lesson"] or next(iter(titles))]
        for note in in_class.notes([on_screen]):
            notes.warning(shell.plain(note))
    role = "teacher" if who.is_teacher else "student"
    data = {
        "lessons": [description.listing(library.lessons[name], titles[name]) for name in titles],
        "place": {name: text for name, (text,) in form.query(projector=False).items()},
        "person": who.id,
        "role": role if access.in_classroom() else "alone",
        "projector": shell.projector(),
        "css": _css(),
        "handInHead": markup.hand_in_head(),
    }
    shell.mount("lesson/in_app", data, "lesson", place=go, projector=set_projector)
