"""A lesson as the JSON that assets/web/lesson shows, in the app and on a published site."""

import base64
import mimetypes
from html import escape
from typing import Protocol

from gdvm.lessons import clouds, entries, figures, markup, quantities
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
from gdvm.lessons.numeric import RightNumber
from gdvm.views.wire import Json


class Host(Protocol):
    """The parts of a description that differ between the app and a site."""

    def experiment(self, step: Step, experiment: Experiment) -> Json:
        """What the host's scripts need to show the experiment, besides its kind and controls."""

    def link(self, link: LinkButton) -> str:
        """The link as HTML, or a note on why it cannot be followed."""


def listing(lesson: Lesson, title: str) -> Json:
    """What the view knows of a lesson before it has fetched it. `title` is for the menu."""
    return {"name": lesson.name, "number": lesson.number, "heading": lesson.heading, "title": title}


def describe(lesson: Lesson, seed: int | None, host: Host) -> Json:
    """The lesson as students may see it. `seed` is the student's own, if the lesson gives one."""
    lesson = lesson.for_students()
    steps = [
        {
            "key": step.key,
            "number": number,
            "title": step.title,
            "blocks": [_block(lesson, step, block, seed, host) for block in step.blocks],
        }
        for number, step in enumerate(lesson.steps, 1)
    ]
    return {"name": lesson.name, "heading": lesson.heading, "steps": steps}


def button(address: str, label: str) -> str:
    """A link that looks like a button, and opens a new tab."""
    return f'<p><a class="button" href="{escape(address)}" target="_blank">{escape(label)}</a></p>'


def note(text: str) -> str:
    return f'<p class="caution">{escape(text)}</p>'


def _block(lesson: Lesson, step: Step, block: Block, seed: int | None, host: Host) -> Json:
    match block:
        case Question():
            return _question(block) | {"asked": entries.asked(lesson, step, block, seed)}
        case Experiment():
            return _experiment(block, seed) | host.experiment(step, block)
        case Result():
            return {"kind": "result"}
        case LinkButton():
            return {"kind": "html", "html": host.link(block)}
    return {"kind": "html", "html": _prose(block)}


def _question(question: Question) -> Json:
    described = {
        "kind": "question",
        "html": markup.html(question.markdown),
        "options": list(map(markup.inline, question.options)),
        "right": question.right,
    }
    if not (form := question.number):
        return described
    # An answer that depends on the run comes with the run's explanation.
    right = RightNumber.parse(question.right).for_run({}) if question.right else ""
    number = {"unit": form.unit, "tolerance": form.tolerance, "needsRun": bool(form.names)}
    return described | {"right": right, "number": number | {"isWithheld": not question.right}}


def _experiment(experiment: Experiment, seed: int | None) -> Json:
    described = {"kind": experiment.kind, "controlNames": experiment.controls}
    if experiment.kind == "clouds":
        return described | {"seed": None, "start": clouds.START, "titles": quantities.OF_CLOUDS}
    return described | {"seed": None if "seed" in experiment.settings else seed}


def _prose(block: Text | Claim | Code | Figure) -> str:
    match block:
        case Text(markdown):
            return markup.html(markdown)
        case Claim(markdown):
            return f'<div class="box">{markup.html(f"**Over several seeds.** {markdown}")}</div>'
        case Code(name, source):
            return markup.code(f"# {name}\n{source}")
    image = figures.paths()
    if picture := block.picture:
        content = base64.b64encode(picture.read_bytes()).decode()
        address = f"data:{mimetypes.guess_type(picture)[0]};base64,{content}"
        image = f'<img src="{address}" alt="{escape(block.caption or picture.stem)}">'
    return f"<figure>{image}<figcaption>{markup.html(block.caption)}</figcaption></figure>"
