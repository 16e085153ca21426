"""Asking a student: for their name in class, for a prediction or a vote, and for an answer."""

import streamlit as st

from gdvm.classroom.votes import Topic
from gdvm.lessons.lesson import Question
from gdvm.lessons.worksheet import LONGEST_ANSWER, LONGEST_NAME, Worksheet
from gdvm.server import access, votes
from gdvm.storage.files import name_for
from gdvm.ui import shell, widget_sync
from gdvm.ui.classroom import votes as teachers_votes
from gdvm.ui.lessons.experiments import StudentStep


def ask_name(sheet: Worksheet) -> None:
    with st.container(key="box-name"), st.form("lessons-sign"):
        st.markdown(
            "**Who are you?** Your teacher sees your answers and results under this name. "
            "The votes and the wall that the class sees show no names."
        )
        name = st.text_input("Name or student number", max_chars=LONGEST_NAME, autocomplete="name")
        if st.form_submit_button("Go on", type="primary"):
            if name.strip():
                sheet.sign(name)
                st.rerun()
            st.warning("Type your name or your number first.")


def is_voting(here: StudentStep, question: Question) -> bool:
    """Whether the person waits for a vote's end: its teacher, or a student who has voted."""
    class_votes, topic, who = (
        votes.current(),
        Topic(here.lesson.name, question.key),
        shell.visitor(),
    )
    return class_votes.open == topic if who.is_teacher else class_votes.holds(topic, who.id)


def ask(here: StudentStep, question: Question, *, locked: bool) -> str:
    """Show the question, and return its answer so far."""
    key, who = f"{here.key}-{question.key}", shell.visitor()
    topic = Topic(here.lesson.name, question.key)
    answer = question.answer(here.progress.answers)

    def save_answer(text: str | None) -> None:
        if not question.answer(here.progress.answers):
            votes.current().join(topic, who.id)
        elif question.key in here.progress.settled:  # The page had not heard of it yet.
            return
        here.sheet.answer(*topic, question.stored(text or ""))

    with st.container(border=True, key=f"box-{key}"):
        st.markdown(
            f"**{'Predict' if question.options else 'In your words'}.** {question.markdown}"
        )
        if not question.options:
            data = {"lesson": here.lesson.name, "question": question.key, "text": answer}
            shell.mount(
                "pages/answer", {**data, "longest": LONGEST_ANSWER}, key, answered=lambda _: None
            )
        elif not (who.is_teacher and is_voting(here, question)):  # Their page is projected.
            # A widget that its own click disables shows no choice, so locking makes a new one.
            disabled = locked and bool(answer)
            name = f"{key}-{name_for(question.options, disabled)}"
            st.radio(
                "Your prediction",
                question.options,
                question.options.index(answer) if answer else None,
                disabled=disabled,
                label_visibility="collapsed",
                **widget_sync.of(name, answer or None, save_answer),
            )
    if question.options and who.is_teacher and access.in_classroom():
        teachers_votes.in_lesson(here.lesson, question, key)
    return answer


@st.fragment(run_every=2)
def wait_for_answer(here: StudentStep, question: Question) -> None:
    if not is_voting(here, question):
        st.rerun()
    if not (who := shell.visitor()).is_teacher:
        st.info("Your vote is in. You can change it until your teacher reveals the answer.")
        st.button("Go on without waiting", on_click=votes.current().leave, args=(who.id,))


def reveal(question: Question, answer: str, *, tried: bool) -> None:
    if not question.right:
        st.caption("Your prediction is kept. This lesson does not tell the answer.")
    elif answer == question.right:
        st.success(f"You predicted rightly: **{question.right}**")
    else:
        label = "What usually happens" if tried else "The answer"
        st.info(f"You predicted: {answer}  \n{label}: **{question.right}**")
