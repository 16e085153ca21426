"""The teacher's side of a vote, on the Classroom page and within a lesson."""

from typing import Literal

import streamlit as st

from gdvm.classroom.votes import Topic
from gdvm.lessons.lesson import Lesson, Question
from gdvm.server import votes
from gdvm.ui import shell


def bars(lesson: Lesson, question: Question | None, key: str, *, whole_page: bool) -> None:
    """Show the votes, and how many students have reached each step."""
    from gdvm.lessons import markup  # Its Markdown and MathML libraries are slow to import.

    data = {"lesson": lesson.name, "question": "", "text": "", "options": [], "large": whole_page}
    if question:
        data["question"], data["options"] = question.key, [*map(markup.inline, question.options)]
        data["text"] = markup.html(question.markdown) if whole_page else ""
    shell.mount("pages/votes", data, key)


def buttons(topic: Topic, key: str) -> None:
    class_votes = votes.current()

    def reveal() -> None:
        class_votes.reveal(topic, votes.voters())

    if topic in class_votes.revealed:
        st.button(
            "Hide the answer", f"{key}-hide", on_click=class_votes.revealed.discard, args=(topic,)
        )
        return
    if is_open := class_votes.open == topic:
        st.button("End the vote", f"{key}-end", on_click=class_votes.end)
    else:
        st.button("Start the vote", f"{key}-start", on_click=class_votes.start, args=(topic,))
    kind: Literal["primary", "secondary"] = "primary" if is_open else "secondary"
    st.button("Reveal the answer", f"{key}-reveal", on_click=reveal, type=kind)


def in_lesson(lesson: Lesson, question: Question, key: str) -> None:
    class_votes, topic = votes.current(), Topic(lesson.name, question.key)
    with st.container(key=f"box-{key}-vote"):
        with st.container():
            if class_votes.open == topic or topic in class_votes.revealed:
                bars(lesson, question, f"{key}-bars", whole_page=False)
        with st.container(horizontal=True):
            buttons(topic, key)
