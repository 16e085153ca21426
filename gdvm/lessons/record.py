"""The record of a student's work that each handed-in file carries, for the gradebook.

It stands in an attribute of the file's body, as percent-encoded JSON. That is plain ASCII, and
outlasts a browser's "Save as", which may drop scripts or change the encoding.
"""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, TypedDict
from urllib.parse import quote

from gdvm.lessons import arms, quantities
from gdvm.lessons.lesson import Experiment, Lesson, Question, Step
from gdvm.lessons.worksheet import Attempt, LessonWork, Worksheet
from gdvm.storage.reader import Format

ATTRIBUTE = "data-gdvm-record"


class QuestionRecord(TypedDict):
    text: str
    options: list[str]
    """The options are empty for a question that is answered in the student's own words."""
    answer: str
    right: str
    """The right option, if the student has been shown it."""


class RunRecord(TypedDict):
    settings: dict[str, Any]
    results: dict[str, float]
    """The results' values, by their titles."""


class StepRecord(TypedDict):
    title: str
    questions: list[QuestionRecord]
    controls: list[str]
    """The settings that the student could change."""
    run: RunRecord | None
    """The run that was shown last."""


class LessonRecord(TypedDict):
    name: str
    title: str
    seed: int | None
    """The student's own seed, if the lesson gives one."""
    steps: list[StepRecord]


class Record(TypedDict):
    name: str
    worksheet: str
    """A random id, the same in every file that one student hands in from one place."""
    time: str
    lessons: list[LessonRecord]


def _check(record: Record) -> None:
    datetime.fromisoformat(record["time"]).astimezone()


FORMAT = Format(Record, "Ask the student to download it again.", _check)


def run(experiment: Experiment, attempt: Attempt) -> RunRecord:
    """A run with the values of the step's table and plot, or else each arm's score and loss."""
    titles = quantities.TITLES | quantities.of_arms(experiment.possible_arms)
    default_names = {
        "try": ("accuracy", "micro_f1", "loss"),
        "clouds": quantities.OF_CLOUDS,
        "maps": quantities.OF_PROJECTIONS,
    }
    shown, results = arms.shown(experiment.arms, attempt.settings), {}
    for name in (*experiment.table, *experiment.plot) or default_names[experiment.kind]:
        is_per_arm = name in quantities.OF_EACH_ARM
        for full_name in [f"{arm}.{name}" for arm in shown] if is_per_arm else [name]:
            if full_name in attempt.values and full_name in titles:
                results[titles[full_name]] = attempt.values[full_name] * (
                    100 if full_name == "gain" else 1
                )
    return {"settings": dict(attempt.settings), "results": results}


def of_step(step: Step, work: LessonWork) -> StepRecord:
    experiment, attempts = step.experiment, work.trials.get(step.key, [])
    questions: list[QuestionRecord] = []
    for question in step.all(Question):
        answer = question.answer(work.answers)
        is_shown = answer and (step.key in work.explained or not experiment)
        questions.append(
            {
                "text": question.markdown,
                "options": list(question.options),
                "answer": answer,
                "right": question.right if is_shown else "",
            }
        )
    return {
        "title": step.title,
        "questions": questions,
        "controls": list(experiment.controls) if experiment else [],
        "run": run(experiment, attempts[-1]) if experiment and attempts else None,
    }


def of_lesson(lesson: Lesson, work: LessonWork, seed: int | None = None) -> LessonRecord:
    steps = [of_step(step, work) for step in lesson.steps]
    return {"name": lesson.name, "title": lesson.heading, "seed": seed, "steps": steps}


def of(sheet: Worksheet, lessons: Iterable[Lesson]) -> Record:
    """The record of every lesson that the student has begun."""
    return {
        "name": sheet.name,
        "worksheet": sheet.id,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "lessons": [
            of_lesson(lesson, work, sheet.seed if lesson.own_seed else None)
            for lesson in lessons
            if (work := sheet.progress(lesson.name)) != LessonWork()
        ],
    }


def attribute(record: Record) -> str:
    text = json.dumps({"format": FORMAT.version, **record}, separators=(",", ":"))
    return f'{ATTRIBUTE}="{quote(text)}"'
