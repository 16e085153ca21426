"""The teacher's side of a vote on the Classroom page."""

from typing import Literal

import streamlit as st

from gdvm.lessons.lesson import Lesson, Question
from gdvm.lessons.work import Topic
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


def buttons(lesson: Lesson, question: Question, key: str) -> None:
    def act(action: str) -> None:
        with shell.reported():
            votes.act(action, lesson, question)

    def button(label: str, action: str, kind: Literal["primary", "secondary"]) -> None:
        st.button(label, f"{key}-{action}", on_click=act, args=(action,), type=kind)

    topic = Topic(lesson.name, question.key)
    if topic in votes.current().revealed:
        button("Hide the answer", "hide", "secondary")
    elif votes.current().is_open(topic):
        button("End the vote", "end", "secondary")
        button("Reveal the answer", "reveal", "primary")
    else:
        button("Start the vote", "start", "secondary")
        button("Reveal the answer", "reveal", "secondary")
