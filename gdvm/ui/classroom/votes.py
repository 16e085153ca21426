"""The teacher's side of a vote, on the Classroom page and within a lesson."""

from typing import Literal

import streamlit as st

from gdvm.classroom.votes import Topic
from gdvm.lessons.lesson import Lesson, Question
from gdvm.server import votes
from gdvm.ui import shell


def bars(lesson: Lesson, question: Question | None, key: str, *, whole_page: bool) -> None:
    """The votes, and how many have reached each step."""
    from gdvm.lessons import markup  # Its Markdown and MathML libraries are slow to import.

    data = {"lesson": lesson.name, "question": "", "text": "", "options": [], "large": whole_page}
    if question:
        data["question"], data["options"] = question.key, [*map(markup.inline, question.options)]
        data["text"] = markup.html(question.markdown) if whole_page else ""
    shell.mount("pages/votes", data, key)


def buttons(topic: Topic, key: str) -> None:
    room = votes.current()

    def reveal() -> None:
        room.reveal(topic, votes.voters())

    if topic in room.revealed:
        st.button("Hide the answer", f"{key}-hide", on_click=room.revealed.discard, args=(topic,))
        return
    if is_open := room.open == topic:
        st.button("End the vote", f"{key}-end", on_click=room.end)
    else:
        st.button("Start the vote", f"{key}-start", on_click=room.start, args=(topic,))
    kind: Literal["primary", "secondary"] = "primary" if is_open else "secondary"
    st.button("Reveal the answer", f"{key}-reveal", on_click=reveal, type=kind)


def in_lesson(lesson: Lesson, question: Question, key: str) -> None:
    room, topic = votes.current(), Topic(lesson.name, question.key)
    with st.container(key=f"box-{key}-vote"):
        with st.container():
            if room.open == topic or topic in room.revealed:
                bars(lesson, question, f"{key}-bars", whole_page=False)
        with st.container(horizontal=True):
            buttons(topic, key)
