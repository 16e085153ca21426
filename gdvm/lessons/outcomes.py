"""What a student's runs show: their values, and the sentences and figures that explain them."""

from collections.abc import Sequence
from urllib.parse import urlencode

from gdvm.lessons import arms, attempts, figures, markup, quantities
from gdvm.lessons.attempts import Attempt
from gdvm.lessons.entries import Result as LoggedRun
from gdvm.lessons.lesson import Lesson, Question, Result, Step
from gdvm.lessons.numeric import RightNumber
from gdvm.lessons.quantities import LAB
from gdvm.spec.link import Values
from gdvm.spec.setting import spell
from gdvm.training.comparison import Comparison
from gdvm.views.history import History
from gdvm.views.wire import Json


def _named(step: Step) -> set[str]:
    """The quantities that the step's table, plot, results and numeric questions name."""
    assert step.experiment
    names = {*step.experiment.table, *step.experiment.plot}
    for result in step.all(Result):
        for condition, sentence in result.cases:
            names |= sentence.names.union(condition.names if condition else ())
    return names.union(*(asked.number.names for asked in step.all(Question) if asked.number))


def of_run(step: Step, state: Values, comparison: Comparison, history: History) -> Attempt | None:
    """The attempt that a `try` step's run makes, or None unless all its arms reached the end.

    Of the earlier moments, such as `cnn.loss.lowest`, it keeps only those that the step names.
    """
    assert step.experiment
    if history.metrics.keys() != history.tests.keys():
        return None
    listed = {"arms"} & step.experiment.settings.keys()
    settings = {name: state[name] for name in (*LAB, *listed)}
    places = arms.places(arms.shown(step.experiment.arms, settings), comparison)
    values, named = quantities.of_settings(settings), _named(step)
    for name, value in quantities.of_history(history, places).items():
        without_arm = name.partition(".")[2]
        if "." not in without_arm or name in named or without_arm in named:
            values[name] = value
    return Attempt(settings, values)


def link(lesson: Lesson, step: Step, attempt: Attempt) -> str:
    """The query that shows this very run, whoever opens it."""
    assert step.experiment
    query = {"lesson": lesson.name, "step": lesson.steps.index(step) + 1, "review": True}
    names = (*step.experiment.controls, "seed")
    query |= {name: attempt.settings[name] for name in names if name in attempt.settings}
    if not attempt.is_recording:
        query["live"] = True
    if "umap.separation" in attempt.values:
        query["umap"] = True
    return urlencode({name: spell(value) for name, value in query.items()})


def logged(lesson: Lesson, step: Step, attempt: Attempt) -> LoggedRun:
    """The attempt as the browser adds it to the student's log."""
    return attempts.result(lesson, step, attempt, link(lesson, step, attempt))


def results(step: Step, run: Values, runs: Sequence[Values]) -> list[str]:
    """What each of the step's results says of one run among `runs`, as HTML."""
    return [markup.html(result.explain(run, runs)) for result in step.all(Result)]


def numbers(step: Step, run: Values) -> dict[str, str]:
    """The right answer of each numeric question for this run, unless it is withheld."""
    asked = (question for question in step.all(Question) if question.number and question.right)
    return {question.key: RightNumber.parse(question.right).for_run(run) for question in asked}


def explanation(step: Step, tried: Sequence[Attempt]) -> Json:
    """The step's results for the last attempt, and its table and plot of them all, as HTML."""
    assert step.experiment
    runs = [attempt.values for attempt in attempts.comparable(tried, step.experiment.controls)]
    return {
        "results": results(step, runs[-1], runs),
        "numbers": numbers(step, runs[-1]),
        "figures": figures.table(step.experiment, tried) + figures.plot(step.experiment, tried),
    }


def caption(attempt: Attempt) -> str:
    """Where the attempt's run came from, and its settings."""
    source = "A recording" if attempt.is_recording else "Trained live"
    phrases = (
        f"{quantities.TITLES[name]} {quantities.spell(name, value)}"
        for name, value in attempt.settings.items()
    )
    return f"{source}: {', '.join(phrases)}."
