"""The frame of the Lessons page: which lesson and step, whose answers, and handing them in."""

from dataclasses import replace

import streamlit as st

from gdvm.errors import InputError
from gdvm.lessons.lesson import Lesson, Question, Step
from gdvm.lessons.library import Library
from gdvm.lessons.worksheet import LONGEST_NAME, LessonWork, Worksheet
from gdvm.server import services, votes
from gdvm.server.downloads import Download
from gdvm.spec.link import Link
from gdvm.spec.setting import Setting
from gdvm.ui import download_buttons, shell, widget_sync
from gdvm.ui.form import Form

_PARAMETERS = {
    "lesson": Setting(""),
    "step": Setting(1, limits=(1, 1000)),
    "projector": Setting(False),
}


def form(library: Library) -> Form[Link]:
    page_form = Form("lessons", Link(_PARAMETERS, {"lesson": library.find}))
    if page_form.from_link and page_form["projector"] and not shell.projector():
        shell.set_projector(True)
        st.rerun()
    page_form["projector"] = shell.projector()
    return page_form


def notices(library: Library, sheet: Worksheet) -> None:
    if shell.visitor().is_teacher:
        for fault in library.faults.values():
            st.error(shell.plain(fault))
        for lesson in library.lessons.values():
            if lesson.warning:
                st.warning(shell.plain(lesson.warning))
    if sheet.problem:
        st.warning(shell.plain(sheet.problem))
    if not library.lessons:
        st.stop()


def current_step(form: Form[Link], library: Library) -> tuple[Lesson, Step]:
    """The lesson and step that the link names, or the nearest that still exist."""
    try:
        lesson = library.find(form["lesson"])
        form["lesson"] = lesson.name
    except InputError:  # The link names none, or its file has since been removed or broken.
        lesson, form["lesson"] = next(iter(library.lessons.values())), ""
    form["step"] = min(form["step"], len(lesson.steps))
    form.publish()
    shell.mount("pages/anchor", {"state": f"{lesson.name} {form['step']}", "margin": "100vh"})
    lesson = lesson.for_students()
    return lesson, lesson.steps[form["step"] - 1]


def _go(form: Form[Link], lesson: str, step: int) -> None:
    form.hold()
    form["lesson"], form["step"] = lesson, step


def in_class(form: Form[Link], library: Library, lesson: Lesson, sheet: Worksheet) -> None:
    """Count the student at this step, say who sees their answers, and link to an open vote."""
    if shell.visitor().is_teacher:
        return
    sheet.reach(lesson.name, lesson.steps[form["step"] - 1].key, votes.cohort())
    if sheet.name:
        st.caption(f"You are {shell.plain(sheet.name)}. Your teacher sees your answers.")
    if not (topic := votes.current().open) or not (voted := library.lessons.get(topic.lesson)):
        return
    for step, question in voted.predictions:
        if question.key == topic.question and (voted.name, step) != (lesson.name, form["step"]):
            target = (form, voted.name, step)
            st.button("Go to the class’s vote", "lessons-to-vote", on_click=_go, args=target)


def _current(form: Form[Link], library: Library) -> str:
    return str(form["lesson"] or next(iter(library.lessons)))


def choose_lesson(form: Form[Link], library: Library) -> None:
    titles, current = library.titles, _current(form, library)
    st.selectbox(
        "Lesson",
        titles,
        list(titles).index(current),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,  # A phone would open its keyboard.
        width=440,
        **widget_sync.of("lessons-lesson", current, lambda name: _go(form, name, 1)),
    )


def _is_done(step: Step, work: LessonWork) -> bool:
    questions = step.all(Question)
    answered = all(question.answer(work.answers).strip() for question in questions)
    return answered and (step.key in work.explained if step.experiment else bool(questions))


def choose_step(form: Form[Link], lesson: Lesson, sheet: Worksheet) -> None:
    if len(lesson.steps) == 1:
        return
    work = sheet.progress(lesson.name)
    with st.container(horizontal=True, gap="xsmall", key="lessons-steps"):
        for number, step in enumerate(lesson.steps, 1):
            st.button(
                shell.plain(f"{'✓' if _is_done(step, work) else f'{number}.'} {step.title}"),
                f"lessons-step-{number}",
                on_click=_go,
                args=(form, lesson.name, number),
                type="primary" if number == form["step"] else "secondary",
            )


def next_button(form: Form[Link], library: Library) -> None:
    names, name = list(library.lessons), _current(form, library)
    steps = library.lessons[name].steps
    if form["step"] < len(steps):
        label, target = f"Next: {steps[form['step']].title}", (name, form["step"] + 1)
    elif name != names[-1]:
        following = library.lessons[names[names.index(name) + 1]]
        label, target = f"Next lesson: {following.title}", (following.name, 1)
    else:
        return
    with st.container(key="lessons-end"):
        st.space("small")
        st.button(shell.plain(label), "lessons-next", on_click=_go, args=(form, *target))
        st.space("medium")


def projector_switch(form: Form[Link]) -> None:
    def switch(on: bool) -> None:
        form.hold()
        shell.set_projector(on)

    is_on = shell.projector()
    st.toggle("Projector", is_on, **widget_sync.of("lessons-projector", is_on, switch))


def hand_in(library: Library, lesson: Lesson, sheet: Worksheet) -> None:
    from gdvm.lessons import handin  # Its Markdown and MathML libraries are for this page alone.

    shared, who = services.current(), shell.visitor()
    begun = [
        other for other in library.lessons.values() if sheet.progress(other.name) != LessonWork()
    ]
    questions = [
        (other, question)
        for other in begun
        for step in other.steps
        for question in step.all(Question)
    ]
    answered = sum(
        bool(question.answer(sheet.progress(other.name).answers)) for other, question in questions
    )

    def content() -> bytes:
        lessons, class_votes = dict(library.lessons), votes.current()
        if (
            class_votes.open
            and class_votes.holds(class_votes.open, who.id)
            and (voted := lessons.get(class_votes.open.lesson))
        ):
            lessons[voted.name] = replace(voted, withholds_answers=True)
        return (
            handin.HandIn(shared.store, shared.projections).page(sheet, lessons.values()).encode()
        )

    def start_again() -> None:
        sheet.clear(lesson.name)
        for key in list(map(str, st.session_state)):
            # A key with no space is a widget's, whose callback a late message may still call.
            if key.startswith(f"lesson-{lesson.key}") and " " in key:
                del st.session_state[key]

    with st.popover("Hand in"):
        st.text_input(
            "Your name",
            sheet.typed_name,
            max_chars=LONGEST_NAME,
            live=True,
            **widget_sync.of("lessons-name", sheet.typed_name, sheet.sign),
        )
        file_name, ready = handin.file_name(sheet.name), bool(begun and sheet.name)
        download = Download("Download the file", file_name, content, disabled=not ready)
        download_buttons.show("hand-in", download, primary=True)
        if not begun:
            st.caption("There is nothing to hand in yet.")
        elif not sheet.name:
            st.caption("Type your name.")
        else:
            st.caption(
                f"You have answered {answered} of {len(questions)} questions in the lessons that "
                "you began. The file also holds your settings and results. Send it to your teacher."
            )
        if lesson in begun:
            with st.expander("Start this lesson again"):
                st.button("Erase my answers and runs in this lesson", on_click=start_again)
