"""One step of a lesson. A prediction, and then the experiment, hold back what follows them."""

from urllib.parse import urlencode

import streamlit as st

from gdvm.classroom import pages
from gdvm.lessons import figures
from gdvm.lessons.lesson import (
    Block,
    Claim,
    Code,
    Experiment,
    Figure,
    Lesson,
    LinkButton,
    Question,
    Result,
    Step,
    Text,
)
from gdvm.lessons.worksheet import Attempt, Worksheet, comparable
from gdvm.server import access, worksheets
from gdvm.ui import shell
from gdvm.ui.lessons import experiments, questions
from gdvm.ui.lessons.experiments import StudentStep


def _figure(key: str, html: str) -> None:
    if html:
        shell.mount("pages/figure", {"html": html, "css": figures.style()}, key)


def _still(block: Block, key: str) -> None:
    match block:
        case Text(markdown):
            st.markdown(markdown)
        case Claim(markdown):
            with st.container(border=True, key=f"box-{key}"):
                st.markdown(f"**Over several seeds.** {markdown}")
        case Code(name, source):
            st.code(f"# {name}\n{source}", "python")
        case Figure(picture, caption):
            if picture:
                is_svg = picture.suffix.lower() == ".svg"  # Streamlit knows only the lower case.
                st.image(picture.read_text(encoding="utf-8-sig") if is_svg else picture)
            else:
                _figure(key, figures.paths())
            st.caption(caption)
        case LinkButton(page, query, label):
            address = "./" + ("" if page == "lab" else page) + f"?{urlencode(query)}" * bool(query)
            is_closed = not worksheets.may_open(shell.visitor(), page)
            st.link_button(label, address, disabled=is_closed)
            if is_closed:
                st.caption(pages.closed(page))
            elif not (access.students_see(page) or page in pages.OPENED_BY_LESSONS):
                title = pages.TITLES[page]
                st.caption(
                    f"Students cannot follow this link. Open {title} to them on the Classroom page."
                )


def _experiment(here: StudentStep, experiment: Experiment) -> Attempt | None:
    """Show it, and offer the explanation. Returns the finished try that is on screen, if any."""
    if (seed := here.own_seed) is not None:
        st.caption(f"Your own seed is {seed}, so your run differs from everyone else’s.")
    with st.container(key=f"{here.key}-experiment-{experiment.kind}"):
        trial, watched = experiments.show(here, experiment)
    if trial:
        here.sheet.record(here.lesson.name, here.step.key, trial)
    if trial and watched and not here.explained:
        here.explain()
        st.rerun()  # The prediction above is locked, and the step ticked off.
    if not here.explained:
        st.button("Explain what I see", on_click=here.explain, type="primary")
    return trial


def _runs(here: StudentStep, experiment: Experiment) -> None:
    with st.container(key=f"{here.key}-runs"):
        drawn = figures.table(experiment, here.trials), figures.plot(experiment, here.trials)
        places = st.columns([3, 2], gap="medium") if drawn[1] else [st.container()]
        for number, place in enumerate(places):
            with place:
                _figure(f"{here.key}-runs-{number}", drawn[number])


def _question(here: StudentStep, index: int, unrevealed: list[tuple[Question, str]]) -> bool:
    """Ask the one at this place in the step. Returns whether the step goes on."""
    question = here.step.blocks[index]
    assert isinstance(question, Question)
    waits = any(isinstance(later, Experiment) for later in here.step.blocks[index:])
    voting, settled = questions.is_voting(here, question), question.key in here.progress.settled
    locked = settled or (not voting and (here.explained or not waits))
    answer = questions.ask(here, question, locked=locked)
    if not question.options:
        return True
    if waits:  # The run plays at once, so it is brought into view.
        mark = {"state": bool(answer) and not voting, "margin": "4rem"}
        shell.mount("pages/anchor", mark, f"{here.key}-{index}")
    if voting and (answer or shell.visitor().is_teacher):
        questions.wait_for_answer(here, question)
    elif not answer:
        st.caption("Choose one to go on. A wrong guess costs nothing.")
    elif waits and not settled:
        unrevealed.append((question, answer))
    else:
        questions.reveal(question, answer, tried=waits)
    return bool(answer) and not voting


def show(lesson: Lesson, step: Step, sheet: Worksheet) -> None:
    here, trial = StudentStep(lesson, step, sheet), None
    unrevealed: list[tuple[Question, str]] = []
    is_nameless = not (sheet.name or shell.visitor().is_teacher)
    for index, block in enumerate(step.blocks):
        if is_nameless and isinstance(block, Question | Experiment):
            questions.ask_name(sheet)
            return
        if isinstance(block, Question):
            if not _question(here, index, unrevealed):
                return
        elif isinstance(block, Experiment):
            trial = _experiment(here, block)
            if not here.explained:
                return
            for question, answer in unrevealed:
                questions.reveal(question, answer, tried=True)
            _runs(here, block)
            with st.container():
                if not trial:
                    st.caption("Your run is explained here once it has finished.")
        elif isinstance(block, Result):
            assert step.experiment
            runs = [each.values for each in comparable(here.trials, step.experiment.controls)]
            # A result always takes its place, so that the fields below it are not rebuilt.
            place = st.empty()
            if trial and (text := block.explain(trial.values, runs)):
                place.markdown(text)
        else:
            _still(block, f"{here.key}-{index}")
