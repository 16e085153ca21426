"""A student's work as one HTML file that needs no server and no network."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import escape

from gdvm.errors import InputError
from gdvm.lessons import clouds, distortion, figures, markup, quantities, record
from gdvm.lessons.lesson import Experiment, Lesson, Question, Result, Step
from gdvm.lessons.worksheet import Attempt, LessonWork, Worksheet, comparable
from gdvm.paths import ASSETS
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.store import Store
from gdvm.views import replay


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _question(question: Question, work: LessonWork, *, revealed: bool) -> str:
    heading = f'<div class="question">{markup.html(question.markdown)}</div>'
    answer = question.answer(work.answers)
    if not answer.strip():
        return heading + _note("Not answered.")
    expected = _note(f"Expected: {question.right}") if question.right and revealed else ""
    return f"{heading}<blockquote>{escape(answer)}</blockquote>{expected}"


def _orphaned_answers(lesson: Lesson, work: LessonWork) -> Iterator[str]:
    """Answers to questions, or choices of options, that the lesson no longer has."""
    questions = (question for step in lesson.steps for question in step.all(Question))
    shown = {question.key for question in questions if question.answer(work.answers)}
    if orphans := [text for key, text in work.answers.items() if key not in shown and text]:
        yield "<h3>Answers to an earlier version of the lesson</h3>"
        yield from (f"<blockquote>{escape(text)}</blockquote>" for text in orphans)


def _clouds(state: clouds.Clouds) -> str:
    view = (ASSETS / "web" / "pages" / "clouds.js").read_text(encoding="utf-8")
    data = json.dumps({"clouds": state, "start": state, "css": ""})
    start = f'new CloudsView(document.querySelector(".unmounted")).update({data}, () => {{}});'
    return f'<div class="unmounted"></div><script type="module">{view}{start}</script>'


class HandIn:
    def __init__(self, store: Store, projections: ProjectionClient) -> None:
        self._store, self._projections = store, projections

    def page(self, sheet: Worksheet, lessons: Iterable[Lesson]) -> str:
        """The file, with every lesson that was begun. A student's text is never Markdown."""
        lessons = [lesson.for_students() for lesson in lessons]
        name = escape(sheet.name or "No name given")
        body = [f"<h1>{name}</h1>", _note(f"GDVM Lab, {datetime.now():%Y-%m-%d %H:%M}")]
        for lesson in lessons:
            if (work := sheet.progress(lesson.name)) != LessonWork():
                body.append(f"<h2>{escape(lesson.heading)}</h2>")
                body += [part for step in lesson.steps for part in self._step(step, work)]
                body += _orphaned_answers(lesson, work)
        record_attribute = record.attribute(record.of(sheet, lessons))
        return (
            f"{markup.hand_in_head()}<title>{name}: GDVM Lab</title>"
            f"<body {record_attribute}>{''.join(body)}</body></html>"
        )

    def _step(self, step: Step, work: LessonWork) -> Iterator[str]:
        attempts = work.trials.get(step.key, [])
        explained = step.key in work.explained or not step.experiment
        current = comparable(attempts, step.experiment.controls if step.experiment else ())
        runs = [attempt.values for attempt in current]
        if step.experiment or step.all(Question):
            yield f"<h3>{escape(step.title)}</h3>"
        for block in step.blocks:
            if isinstance(block, Question):
                yield _question(block, work, revealed=explained)
            elif isinstance(block, Experiment):
                yield self._experiment(block, attempts) if attempts else _note("Not tried.")
            elif isinstance(block, Result) and attempts and explained:
                yield markup.html(block.explain(runs[-1], runs))

    def _experiment(self, experiment: Experiment, attempts: list[Attempt]) -> str:
        last = attempts[-1]
        if last.clouds:
            return _clouds(last.clouds)
        settings = ", ".join(
            f"{quantities.TITLES[name]} {quantities.spell(name, value)}"
            for name, value in last.settings.items()
        )
        source = "The recording that comes with the lesson" if last.is_recording else "Trained live"
        try:
            picture = self._picture(experiment, last)
        except (InputError, OSError):
            picture = _note("This run is no longer stored, so only its results are shown.")
        return (
            _note(f"{source}: {settings}.")
            + picture
            + figures.table(experiment, attempts)
            + figures.plot(experiment, attempts)
        )

    def _picture(self, experiment: Experiment, attempt: Attempt) -> str:
        if experiment.kind == "try":
            bundle = replay.bundle(self._store, self._store.run(attempt.run), images=False)
        else:
            spaces = {name.partition(".")[0] for name in attempt.values}
            projection_names = [name for name in ("tsne", "umap") if name in spaces]
            run = self._store.run(attempt.run)
            return distortion.project(
                self._store, self._projections, "hand-in", run, attempt.settings, projection_names
            ).html()
        return replay.html(bundle, autoplay=False, height=520)


def file_name(student: str) -> str:
    """A file name that every system accepts, and that begins with the student's name."""
    return "-".join([*re.findall(r"[^\W_]+", student[:50]), "gdvm-lessons.html"])
