"""One step of a lesson. Each part is hidden until the question or experiment above is done."""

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


def _static_block(block: Block, key: str) -> None:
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
            path = "./" if page == "lab" else f"./{page}"
            address = f"{path}?{urlencode(query)}" if query else path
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
    """Show the experiment and its Explain button. Returns the finished attempt, if any."""
    if (seed := here.own_seed) is not None:
        st.caption(f"Your own seed is {seed}, so your run differs from everyone else’s.")
    with st.container(key=f"{here.key}-experiment-{experiment.kind}"):
        attempt, has_played = experiments.show(here, experiment)
    if attempt:
        here.sheet.record(here.lesson.name, here.step.key, attempt)
    if attempt and has_played and not here.explained:
        here.explain()
        st.rerun()  # The prediction above is locked, and the step ticked off.
    if not here.explained:
        st.button("Explain what I see", on_click=here.explain, type="primary")
    return attempt


def _runs(here: StudentStep, experiment: Experiment) -> None:
    with st.container(key=f"{here.key}-runs"):
        parts = figures.table(experiment, here.trials), figures.plot(experiment, here.trials)
        places = st.columns([3, 2], gap="medium") if parts[1] else [st.container()]
        for number, place in enumerate(places):
            with place:
                _figure(f"{here.key}-runs-{number}", parts[number])


def _question(here: StudentStep, index: int, unrevealed: list[tuple[Question, str]]) -> bool:
    """Ask the question at this index. Returns whether to show the rest of the step."""
    question = here.step.blocks[index]
    assert isinstance(question, Question)
    precedes_experiment = any(isinstance(later, Experiment) for later in here.step.blocks[index:])
    voting, settled = questions.is_voting(here, question), question.key in here.progress.settled
    locked = settled or (not voting and (here.explained or not precedes_experiment))
    answer = questions.ask(here, question, locked=locked)
    if not question.options:
        return True
    if precedes_experiment:  # The run plays at once, so it is brought into view.
        anchor = {"state": bool(answer) and not voting, "margin": "4rem"}
        shell.mount("pages/anchor", anchor, f"{here.key}-{index}")
    if voting and (answer or shell.visitor().is_teacher):
        questions.wait_for_answer(here, question)
    elif not answer:
        st.caption("Choose one to go on. A wrong guess costs nothing.")
    elif precedes_experiment and not settled:
        unrevealed.append((question, answer))
    else:
        questions.reveal(question, answer, tried=precedes_experiment)
    return bool(answer) and not voting


def show(lesson: Lesson, step: Step, sheet: Worksheet) -> None:
    here, attempt = StudentStep(lesson, step, sheet), None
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
            attempt = _experiment(here, block)
            if not here.explained:
                return
            for question, answer in unrevealed:
                questions.reveal(question, answer, tried=True)
            _runs(here, block)
            with st.container():
                if not attempt:
                    st.caption("Your run is explained here once it has finished.")
        elif isinstance(block, Result):
            assert step.experiment
            runs = [earlier.values for earlier in comparable(here.trials, step.experiment.controls)]
            # A result always takes its place, so that the fields below it are not rebuilt.
            place = st.empty()
            if attempt and (text := block.explain(attempt.values, runs)):
                place.markdown(text)
        else:
            _static_block(block, f"{here.key}-{index}")
