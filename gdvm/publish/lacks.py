"""What a lesson's steps ask for that a site cannot give, so that the teacher hears of it first."""

from collections.abc import Iterator

from gdvm.lessons.grid import Grid
from gdvm.lessons.lesson import LinkButton, Step
from gdvm.publish import experiments, lessons
from gdvm.publish.lessons import Edition


def _of_step(step: Step, edition: Edition, grid: Grid) -> Iterator[str]:
    experiment = step.experiment
    if experiment and experiment.kind == "try":
        states = [choice.values for choice in edition.choices[step.key]]
        fixed = [name for name in experiment.controls if len({s[name] for s in states}) == 1]
        if fixed:
            advice = "" if grid.tries else " (without --quick, it tries more)"
            yield f"a second value of {', '.join(fixed)}{advice}"
        yield from experiments.in_the_app_only(experiment)
    for link in step.all(LinkButton):
        if not lessons.address(link, grid):
            yield f"what its link “{link.label}” opens"


def notes(edition: Edition, grid: Grid) -> Iterator[str]:
    """A sentence for each step that lacks something on the site."""
    for number, step in enumerate(edition.lesson.steps, 1):
        if lacking := list(_of_step(step, edition, grid)):
            where = f"{edition.lesson.name}.md, step {number}"
            yield f"{where}: the site lacks {', and '.join(lacking)}."
