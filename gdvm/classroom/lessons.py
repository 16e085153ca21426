"""What a teacher's lessons mean for a class: the data that they show, and what will not work."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from gdvm.classroom import limits
from gdvm.data import catalogue, own
from gdvm.errors import InputError
from gdvm.lessons import arms, library, quantities
from gdvm.lessons.lesson import Experiment, Lesson, LinkButton, Step
from gdvm.runs.shelf import HOST
from gdvm.runs.store import Store
from gdvm.spec.recipe import DEFAULTS
from gdvm.views.lab_link import LabLink


def _data(lesson: Lesson) -> list[str]:
    """The data sets that the lesson's experiments and links to the Lab name."""
    named = []
    for step in lesson.steps:
        named += [experiment.settings for experiment in step.all(Experiment)]
        named += [link.query for link in step.all(LinkButton) if link.page == "lab"]
    return list(dict.fromkeys(settings["data"] for settings in named if "data" in settings))


def shows(data: str) -> bool:
    """Whether this data is the teacher's own, and a lesson shows it to the class.

    Another split of it has other held-out examples, so only the very name counts.
    """
    lessons = library.load().lessons.values()
    return own.is_owned_by(data, HOST) and any(data in _data(lesson) for lesson in lessons)


def _note_on_data(name: str) -> str:
    title = catalogue.title(name)
    if not own.is_own(name):
        return (
            "" if catalogue.is_present(name) else f"{title} is not here. Run `gdvm fetch {name}`."
        )
    if not own.is_owned_by(name, HOST):
        return f"{name} is not among your data sets. Add it on the Data page."
    return (
        f"Students see the held-out examples of {title}, with their pictures and labels, and can "
        "train on it. They cannot export it or its models."
    )


def _note_on_size(lesson: Lesson, experiment: Experiment) -> str:
    link = LabLink()
    state = quantities.complete(link, experiment.settings)
    recipes = arms.comparison(link, state, experiment.possible_arms).resolved()
    if max(map(limits.run_size, recipes)) <= limits.RUN_SIZE:
        return ""
    if lesson.own_seed and "seed" not in experiment.settings:
        return "Its run is too large for students to train. Make it smaller, or give it a seed."
    return (
        "Its run is too large for students to train, so they can open only the settings that "
        f"you have trained. Run `gdvm prepare --lessons {lesson.name}`, or make it smaller."
    )


def _is_private(link: LinkButton) -> bool:
    """Whether the link opens a run or a data set that only the teacher has."""
    if link.page == "data":
        return "data" in link.query
    with suppress(InputError):
        names = filter(None, link.query.get("run", "").split("_"))
        return not all(Store().run(name).is_recorded for name in names)
    return True


def _notes_on_step(lesson: Lesson, step: Step) -> Iterator[str]:
    for experiment in step.all(Experiment):
        if catalogue.is_present(experiment.settings.get("data", DEFAULTS["data"])):
            try:
                yield _note_on_size(lesson, experiment)
            except InputError as error:
                yield str(error)
    for link in filter(_is_private, step.all(LinkButton)):
        yield f"Students cannot open what “{link.label}” leads to. Link to the Lab's settings."


def notes(lessons: Iterable[Lesson]) -> list[str]:
    """What the teacher should know before a class takes these lessons."""
    lines = []
    for lesson in lessons:
        lines += [f"{lesson.name}.md: {note}" for note in map(_note_on_data, _data(lesson)) if note]
        for number, step in enumerate(lesson.steps, 1):
            where = f"{lesson.name}.md, step {number}"
            lines += [f"{where}: {note}" for note in _notes_on_step(lesson, step) if note]
    return lines
