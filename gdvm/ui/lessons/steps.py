"""One step of a lesson. A prediction, and then the experiment, hold back what follows them."""

from urllib.parse import urlencode

import streamlit as st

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
from gdvm.lessons.worksheet import LONGEST_ANSWER, Attempt, Worksheet, comparable
from gdvm.storage.files import name_for
from gdvm.ui import shell, widget_sync
from gdvm.ui.lessons import experiments
from gdvm.ui.lessons.experiments import StudentStep


def _figure(key: str, html: str) -> None:
    if html:
        shell.mount("pages/figure", {"html": html, "css": figures.style()}, key)


def _question(here: StudentStep, question: Question, *, locked: bool) -> str:
    """Ask it, and return the answer so far."""
    key = f"{here.key}-{question.key}"
    answer = question.answer(here.progress.answers)

    def keep(text: str | None) -> None:
        here.sheet.answer(here.lesson.name, question.key, question.stored(text or ""))

    with st.container(border=True, key=f"box-{key}"):
        st.markdown(
            f"**{'Predict' if question.options else 'In your words'}.** {question.markdown}"
        )
        if question.options:
            st.radio(
                "Your prediction",
                question.options,
                question.options.index(answer) if answer else None,
                disabled=locked and bool(answer),
                label_visibility="collapsed",
                **widget_sync.of(f"{key}-{name_for(question.options)}", answer or None, keep),
            )
        else:
            data = {"lesson": here.lesson.name, "question": question.key, "text": answer}
            shell.mount(
                "pages/answer", {**data, "longest": LONGEST_ANSWER}, key, answered=lambda _: None
            )
    return answer


def _reveal(question: Question, answer: str, *, tried: bool) -> None:
    if answer == question.usual:
        st.success(f"You predicted rightly: **{question.usual}**")
    else:
        usual = "What usually happens" if tried else "The answer"
        st.info(f"You predicted: {answer}  \n{usual}: **{question.usual}**")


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
            st.link_button(label, address)


def _experiment(here: StudentStep, experiment: Experiment) -> Attempt | None:
    """Show it, and offer the explanation. Returns the finished try that is on screen, if any."""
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


def show(lesson: Lesson, step: Step, sheet: Worksheet) -> None:
    here, trial = StudentStep(lesson, step, sheet), None
    unrevealed: list[tuple[Question, str]] = []
    for index, block in enumerate(step.blocks):
        if isinstance(block, Question):
            waits = any(isinstance(later, Experiment) for later in step.blocks[index:])
            answer = _question(here, block, locked=here.explained or not waits)
            if not block.options:
                continue
            if waits:  # The run plays at once, so it is brought into view.
                mark = {"state": bool(answer), "margin": "4rem"}
                shell.mount("pages/anchor", mark, f"{here.key}-{index}")
            if not answer:
                st.caption("Choose one to go on. A wrong guess costs nothing.")
                return
            if waits:
                unrevealed.append((block, answer))
            else:
                _reveal(block, answer, tried=False)
        elif isinstance(block, Experiment):
            trial = _experiment(here, block)
            if not here.explained:
                return
            for question, answer in unrevealed:
                _reveal(question, answer, tried=True)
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
