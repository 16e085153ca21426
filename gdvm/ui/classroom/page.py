"""The Classroom page: the join code, the wall, the teacher's controls and the votes."""

from functools import lru_cache, partial
from typing import Any

import streamlit as st

from gdvm.classroom.pages import TITLES
from gdvm.classroom.room import Room
from gdvm.lessons.students import tidy
from gdvm.plots import theme
from gdvm.server import gate, services, votes, worksheets
from gdvm.server.downloads import Download
from gdvm.spec.link import Link
from gdvm.spec.setting import Setting
from gdvm.ui import download_buttons, shell, widget_sync
from gdvm.ui.classroom import prepare
from gdvm.ui.classroom import votes as teachers_votes
from gdvm.ui.form import Form

_VIEWS = {"wall": "Wall", "votes": "Votes"}
_LINK = Link(
    {
        "show": Setting("wall", choices=_VIEWS),
        "lesson": Setting(""),
        "question": Setting(1, limits=(1, 1000)),
    }
)


def teachers_room() -> Room:
    """The room. For anyone but its teacher, this stops the page."""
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


def form() -> Form[Link]:
    return Form("classroom", _LINK)


def controls(room: Room, form: Form[Link]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Show",
            _VIEWS,
            default=form["show"],
            required=True,
            format_func=_VIEWS.__getitem__,
            label_visibility="collapsed",
            **widget_sync.of("classroom-show", form["show"], partial(form.edit, "show")),
        )
        st.space("stretch")
        prepare.button()
        with st.popover("Gradebook"):
            st.write("A row for each student, with their predictions, written answers and results.")
            download = Download("Download the gradebook", "gradebook.csv", worksheets.gradebook)
            download_buttons.show("gradebook", download, primary=True)
            _look_up_return_code(room)
        with st.popover("Students’ pages"):
            _choose_pages(room)
        if form["show"] == "wall" and (wall := services.current().wall):
            st.button("Clear the wall", on_click=wall.clear, help="The runs themselves are kept.")
        with st.popover("New code"):
            st.write(
                "Everyone has to join again, with the new code. They keep their runs and answers. "
                "The votes count only those who come back, so a new class starts from none."
            )
            if st.button("Make a new code", type="primary"):
                with shell.reported():
                    room.renew()
                    st.rerun()


@st.fragment
def _look_up_return_code(room: Room) -> None:
    name = st.text_input(
        "Find a student’s return code",
        placeholder="Their name or number",
        help="With it, they get back to their work on another device or at a new address.",
    )
    if typed := tidy(name).casefold():
        sheets = [s for s in worksheets.of_students() if typed in tidy(s.name).casefold()]
        lines = [
            f"{room.return_code(sheet.person)}  {sheet.name}, answers: {len(sheet.work.answers)}"
            for sheet in sheets
        ]
        st.text("\n".join(lines) or "No student has that name.")


def _choose_pages(room: Room) -> None:
    def switch(page: str, on: bool) -> None:
        with shell.reported():
            room.pages.choose({*room.pages.names, page} if on else {*room.pages.names} - {page})

    for page, title in TITLES.items():
        is_open = page in room.pages.names
        synced = widget_sync.of(f"classroom-page-{page}", is_open, partial(switch, page))
        st.checkbox(title, is_open, disabled=room.pages.names == [page], **synced)
    st.caption(
        "What students stored on a closed page is kept.  \n"
        "A lesson’s links open Score spaces even if it is closed."
    )


def vote(form: Form[Link]) -> None:
    """Show the vote that the link names, or else the one that is open."""
    library, topic = worksheets.lessons(), votes.current().open
    lessons = library.lessons
    if not lessons:
        st.info("No lesson opens. The Lessons page says why.")
        return
    if not form["lesson"] and topic and topic.lesson in lessons:
        keys = [question.key for _, question in lessons[topic.lesson].predictions]
        form["lesson"] = topic.lesson
        form["question"] = keys.index(topic.question) + 1 if topic.question in keys else 1
    form.publish()
    lesson = lessons.get(form["lesson"]) or next(iter(lessons.values()))
    predictions = dict(enumerate(lesson.predictions, 1))
    number = form["question"] if form["question"] in predictions else 1

    def show_question(name: str, position: int = 1) -> None:
        form.edit("lesson", name)
        form.edit("question", position)

    def title(position: int) -> str:
        step = predictions[position][0]
        nth_in_step = sum(other == step for other, _ in lesson.predictions[:position])
        heading = f"Step {step}: {lesson.steps[step - 1].title}"
        return f"{heading} ({nth_in_step})" if nth_in_step > 1 else heading

    menu: dict[str, Any] = {"label_visibility": "collapsed", "filter_mode": None, "width": 400}
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = library.titles
        synced = widget_sync.of("classroom-lesson", lesson.name, show_question)
        index = list(titles).index(lesson.name)
        st.selectbox("Lesson", titles, index, titles.__getitem__, **menu, **synced)
        if predictions:
            key = f"classroom-question-{lesson.key}"
            synced = widget_sync.of(key, number, partial(show_question, lesson.name))
            st.selectbox("Question", predictions, number - 1, title, **menu, **synced)
            teachers_votes.buttons(lesson, predictions[number][1], "classroom-vote")
    question = predictions[number][1] if predictions else None
    teachers_votes.bars(lesson, question, "classroom-bars", whole_page=True)
