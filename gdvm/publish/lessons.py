"""A lesson as one file of finished HTML and results, which assets/web/site/step.js shows."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple
from urllib.parse import urlencode

from gdvm.errors import InputError
from gdvm.lessons import figures, markup, record
from gdvm.lessons.distortion import ProjectedSpace
from gdvm.lessons.grid import Choice, Grid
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
from gdvm.lessons.worksheet import LessonWork
from gdvm.publish import controls, experiments
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.experiments import ProjectionRequest
from gdvm.publish.folder import SiteFolder
from gdvm.spec.link import Values
from gdvm.storage.files import name_for
from gdvm.views import wire

OWN_SEEDS = (1, 2, 3)
"""A lesson with `seed: own` is published for each of these, and each student gets one."""


class Edition(NamedTuple):
    """A lesson as one student gets it."""

    lesson: Lesson
    seed: int | None
    choices: dict[str, list[Choice]]
    """What can be tried in each step that has an experiment, by the step's key."""

    def of_kind(self, kind: str) -> Iterator[tuple[Experiment, list[Choice]]]:
        for step in self.lesson.steps:
            if step.experiment and step.experiment.kind == kind:
                yield step.experiment, self.choices[step.key]


def editions(grid: Grid, lesson: Lesson) -> Iterator[Edition]:
    for seed in OWN_SEEDS if lesson.own_seed else [None]:
        choices = {}
        for step in lesson.steps:
            if experiment := step.experiment:
                try:
                    choices[step.key] = grid.step(experiment, seed)
                except InputError as error:
                    raise InputError(f"{lesson.name}.md, step “{step.title}”: {error}") from None
        yield Edition(lesson.for_students(), seed, choices)


def _question(question: Question) -> wire.Json:
    options = [
        {"text": text, "stored": question.stored(text), "html": markup.inline(text)}
        for text in question.options
    ]
    asked = {"key": question.key, "html": markup.html(question.markdown)}
    return {"kind": "question", **asked, "options": options, "right": question.right}


class LessonFiles:
    def __init__(
        self,
        grid: Grid,
        folder: SiteFolder,
        comparisons: ComparisonFiles,
        projections: Mapping[ProjectionRequest, ProjectedSpace],
    ) -> None:
        self._grid, self._folder = grid, folder
        self._comparisons, self._projections = comparisons, projections

    def publish(self, edition: Edition) -> str:
        lesson = edition.lesson
        steps = [
            {
                "key": name_for(step.key),
                "title": step.title,
                "blocks": list(self._blocks(step, edition)),
            }
            for step in lesson.steps
        ]
        blank = record.of_lesson(lesson, LessonWork(), edition.seed)
        return self._folder.add_json("lesson", {"steps": steps, "record": blank})

    def _blocks(self, step: Step, edition: Edition) -> Iterator[wire.Json]:
        runs: list[Values | None] = []
        for block in step.blocks:
            if isinstance(block, Question):
                yield _question(block)
            elif isinstance(block, Result):
                yield experiments.result_block(block, runs)
            elif isinstance(block, Experiment) and block.kind == "clouds":
                runs = experiments.clouds_values()
                yield experiments.clouds_block()
            elif isinstance(block, Experiment):
                outcomes = self._outcomes(block, edition.choices[step.key])
                runs = [outcome.attempt.values if outcome.attempt else None for outcome in outcomes]
                yield experiments.block(block, outcomes)
            else:
                yield {"kind": "html", "html": self._html(block)}

    def _outcomes(self, experiment: Experiment, choices: list[Choice]) -> list[experiments.Outcome]:
        if experiment.kind == "maps":
            return list(
                experiments.of_projections(experiment, choices[0], self._projections, self._folder)
            )
        return [experiments.of_run(experiment, choice, self._comparisons) for choice in choices]

    def _html(self, block: Block) -> str:
        match block:
            case Text(markdown):
                return markup.html(markdown)
            case Claim(markdown):
                return (
                    f'<div class="box">{markup.html(f"**Over several seeds.** {markdown}")}</div>'
                )
            case Code(name, source):
                return f'<pre tabindex="0"><code># {escape(name)}\n{escape(source)}</code></pre>'
            case Figure(picture, caption):
                image = figures.paths()
                if picture:
                    name = self._folder.add(
                        "picture", picture.read_bytes(), picture.suffix[1:].lower()
                    )
                    image = f'<img src="files/{name}" alt="{escape(caption or picture.stem)}">'
                return f"<figure>{image}<figcaption>{markup.html(caption)}</figcaption></figure>"
        assert isinstance(block, LinkButton)
        return self._link(block)

    def _link(self, link: LinkButton) -> str:
        """A link to the site's Lab if that has the run, or else a note that the app is needed."""
        label, lab = escape(link.label), self._grid.link
        if link.page == "lab":
            asked, problems = lab.read({name: [text] for name, text in link.query.items()})
            view = {name: asked[name] for name in controls.OF_THE_VIEW}
            if not problems and any(
                {**choice.values, **view} == asked for choice in self._grid.lab
            ):
                address = escape(f"?{urlencode(link.query)}")
                return f'<p><a class="button" href="{address}" target="_blank">{label}</a></p>'
        page = link.page.replace("_", " ").capitalize()
        where = "trains this run" if link.page == "lab" else f"has the {page} page"
        return (
            f'<p class="needs-app"><strong>This needs the app:</strong> {label}. Only the GDVM Lab '
            f"app {where}. You can go on without it.</p>"
        )
