"""A student's work as one HTML file that needs no server and no network."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import escape

from gdvm.errors import InputError
from gdvm.lessons import clouds, figures, maps, markup, quantities, record
from gdvm.lessons.lesson import Experiment, Lesson, Question, Result, Step
from gdvm.lessons.worksheet import Attempt, LessonWork, Worksheet, comparable
from gdvm.paths import ASSETS
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.store import Store
from gdvm.views import recordings, replay


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _question(question: Question, progress: LessonWork, *, revealed: bool) -> str:
    asked = f'<div class="question">{markup.html(question.markdown)}</div>'
    answer = question.answer(progress.answers)
    if not answer.strip():
        return asked + _note("Not answered.")
    usual = _note(f"Expected: {question.usual}") if question.usual and revealed else ""
    return f"{asked}<blockquote>{escape(answer)}</blockquote>{usual}"


def _set_aside(lesson: Lesson, progress: LessonWork) -> Iterator[str]:
    """Answers to questions, or choices of options, that the lesson no longer has."""
    asked = (question for step in lesson.steps for question in step.all(Question))
    shown = {question.key for question in asked if question.answer(progress.answers)}
    if rest := [text for key, text in progress.answers.items() if key not in shown and text]:
        yield "<h3>Answers to an earlier version of the lesson</h3>"
        yield from (f"<blockquote>{escape(text)}</blockquote>" for text in rest)


def _clouds(state: clouds.Clouds) -> str:
    view = (ASSETS / "web" / "pages" / "clouds.js").read_text(encoding="utf-8")
    data = json.dumps({"clouds": state, "start": state, "css": ""})
    start = f'new CloudsView(document.querySelector(".unmounted")).update({data}, () => {{}});'
    return f'<div class="unmounted"></div><script type="module">{view}{start}</script>'


class HandIn:
    def __init__(self, store: Store, projections: ProjectionClient) -> None:
        self._store, self._projections = store, projections

    def page(self, sheet: Worksheet, lessons: Iterable[Lesson]) -> str:
        """Every lesson that has been begun. Only the lessons' own text is read as Markdown."""
        lessons = [lesson.for_students() for lesson in lessons]
        name = escape(sheet.name or "No name given")
        body = [f"<h1>{name}</h1>", _note(f"GDVM Lab, {datetime.now():%Y-%m-%d %H:%M}")]
        for lesson in lessons:
            if (progress := sheet.progress(lesson.name)) != LessonWork():
                body.append(f"<h2>{escape(lesson.heading)}</h2>")
                body += [part for step in lesson.steps for part in self._step(step, progress)]
                body += _set_aside(lesson, progress)
        kept = record.attribute(record.of(sheet, lessons))
        return (
            f"{markup.hand_in_head()}<title>{name}: GDVM Lab</title>"
            f"<body {kept}>{''.join(body)}</body></html>"
        )

    def _step(self, step: Step, progress: LessonWork) -> Iterator[str]:
        trials = progress.trials.get(step.key, [])
        explained = step.key in progress.explained or not step.experiment
        alike = comparable(trials, step.experiment.controls if step.experiment else ())
        runs = [trial.values for trial in alike]
        if step.experiment or step.all(Question):
            yield f"<h3>{escape(step.title)}</h3>"
        for block in step.blocks:
            if isinstance(block, Question):
                yield _question(block, progress, revealed=explained)
            elif isinstance(block, Experiment):
                yield self._experiment(block, trials) if trials else _note("Not tried.")
            elif isinstance(block, Result) and trials and explained:
                yield markup.html(block.explain(runs[-1], runs))

    def _experiment(self, experiment: Experiment, trials: list[Attempt]) -> str:
        last = trials[-1]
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
            picture = _note("This run is no longer stored, so only its figures are shown.")
        return (
            _note(f"{source}: {settings}.")
            + picture
            + figures.table(experiment, trials)
            + figures.plot(experiment, trials)
        )

    def _picture(self, experiment: Experiment, trial: Attempt) -> str:
        if trial.is_recording:
            bundle = recordings.read(recordings.path(trial.run)) | {"sheet": None}
        elif experiment.kind == "try":
            bundle = replay.bundle(self._store, self._store.run(trial.run), images=False)
        else:
            drawn = {name.partition(".")[0] for name in trial.values}
            methods = [method for method in ("tsne", "umap") if method in drawn]
            run = self._store.run(trial.run)
            return maps.ask(
                self._store, self._projections, "hand-in", run, trial.settings, methods
            ).html()
        return replay.html(bundle, autoplay=False, height=520)


def file_name(student: str) -> str:
    """One that every system accepts, and that sorts by the student in a teacher's folder."""
    return "-".join([*re.findall(r"[^\W_]+", student[:50]), "gdvm-lessons.html"])
