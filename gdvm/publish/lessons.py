"""A lesson as one file of a site: its description, with all that its experiments can show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from gdvm.lessons import description
from gdvm.lessons.distortion import ProjectedSpace
from gdvm.lessons.grid import Choice, Grid
from gdvm.lessons.lesson import Experiment, Lesson, LinkButton, Step
from gdvm.publish import controls, experiments, tour
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.experiments import ProjectionRequest
from gdvm.publish.folder import SiteFolder
from gdvm.runs import probes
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
        yield Edition(lesson.for_students(), seed, grid.steps(lesson, seed))


def address(link: LinkButton, grid: Grid) -> str | None:
    """Where the site has the link's run: in its Lab, in its tour, or nowhere."""
    if link.page != "lab":
        return None
    asked, problems = grid.link.read({name: [text] for name, text in link.query.items()})
    if problems or probes.opened_by(asked):  # Probes are published only for the lessons' steps.
        return None
    view = {name: asked[name] for name in controls.OF_THE_VIEW}
    if any({**choice.values, **view} == asked for choice in grid.lab):
        return f"?{urlencode(link.query)}"
    stop = tour.stop_that_plays(grid.link, asked, grid.data)
    return f"?tour={stop}" if stop else None


@dataclass(frozen=True)
class EditionFile:
    """The site's part in describing one edition."""

    edition: Edition
    grid: Grid
    folder: SiteFolder
    comparisons: ComparisonFiles
    projections: Mapping[ProjectionRequest, ProjectedSpace]

    def publish(self) -> str:
        lesson, seed, _ = self.edition
        return self.folder.add_json("lesson", description.describe(lesson, seed, self))

    def experiment(self, step: Step, experiment: Experiment) -> wire.Json:
        if experiment.kind == "clouds":
            return experiments.arrangements(step)
        choices, folder = self.edition.choices[step.key], self.folder
        if experiment.kind == "maps":
            shown = [*experiments.of_projections(experiment, choices[0], self.projections, folder)]
        else:
            shown = [experiments.of_run(step, c, self.comparisons, folder) for c in choices]
        return experiments.recordings(self.edition.lesson, step, shown)

    def link(self, link: LinkButton) -> str:
        """A link within the site if that has the run, or else a note that the app is needed."""
        if on_site := address(link, self.grid):
            return description.button(on_site, link.label)
        page = link.page.replace("_", " ").capitalize()
        where = "trains this run" if link.page == "lab" else f"has the {page} page"
        return description.note(
            f"This needs the app: {link.label}. Only the GDVM Lab app {where}. "
            "You can go on without it."
        )
