"""The routes of the Lessons page: a lesson's description, its experiments and their explanations.

The log of a student's work has a route of its own, in `answers.py`.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.classroom import pages
from gdvm.errors import InputError
from gdvm.lessons import clouds, description, distortion, outcomes, stills
from gdvm.lessons.attempts import Attempt
from gdvm.lessons.entries import Result
from gdvm.lessons.lesson import Experiment, Lesson, LinkButton, Step
from gdvm.lessons.quantities import LAB, PROJECTION
from gdvm.runs.arm import Run
from gdvm.server import access, lesson_experiments, services, worksheets
from gdvm.server.access import Visitor
from gdvm.server.lesson_experiments import Order, Visit
from gdvm.server.parameters import check_json
from gdvm.storage.cache import MemoryCache
from gdvm.storage.files import name_for
from gdvm.storage.shapes import convert
from gdvm.views.lab_link import PARAMETERS
from gdvm.views.wire import Json

_CHANGED = "This lesson has been changed or removed. Reload the page; your answers are kept."
_MOST_ATTEMPTS = 50  # A step's table has the latest of them.
_SETTINGS = LAB | PROJECTION | {"arms": PARAMETERS["arms"]}
_pictures: MemoryCache[str] = MemoryCache(4_000_000, len)  # A class hands in the same few runs.


class _AppHost(NamedTuple):
    who: Visitor

    def experiment(self, step: Step, experiment: Experiment) -> Json:
        return {}

    def link(self, link: LinkButton) -> str:
        is_open = access.students_see(link.page) or link.page in pages.OPENED_BY_LESSONS
        if not (is_open or self.who.is_teacher):
            return description.note(f"{link.label}: {pages.closed(link.page)}")
        path = "./" if link.page == "lab" else f"./{link.page}"
        address = f"{path}?{urlencode(link.query)}" if link.query else path
        title = pages.TITLES[link.page]
        advice = f"Students cannot follow this link. Open {title} to them on the Classroom page."
        warning = "" if is_open else description.note(advice)
        return description.button(address, link.label) + warning


def _lesson(name: str) -> Lesson:
    """Its file's mistake is never told here, since the message may quote an answer."""
    if lesson := worksheets.lessons().lessons.get(name):
        return lesson.for_students()
    raise InputError(_CHANGED)


def _step(lesson: Lesson, key: str) -> Step:
    for step in lesson.steps:
        if step.key == key and step.experiment:
            return step
    raise InputError(_CHANGED)


def _describe(request: Request) -> Response:
    who, lesson = Visitor.of(request.cookies), _lesson(request.query_params.get("lesson", ""))
    seed = worksheets.of(who).seed if lesson.own_seed else None
    if lesson.own_seed and (linked := request.query_params.get("seed")):
        seed = PARAMETERS["seed"].parse("seed", linked)
    described = description.describe(lesson, seed, _AppHost(who))
    return JSONResponse(described, headers={"Cache-Control": "no-store"})


def _attempts(runs: list[Result]) -> list[Attempt]:
    """The attempts of a log's runs. A later one replaces an earlier one with the same settings."""
    tried: list[Attempt] = []
    for run in runs[-_MOST_ATTEMPTS:]:
        known = _SETTINGS.items()
        given = run["settings"]
        settings = {name: s.check(name, given[name]) for name, s in known if name in given}
        attempt = Attempt(settings, run["values"], run["run"], run["is_recording"])
        if run["clouds"]:
            attempt = replace(attempt, values=clouds.measure(clouds.checked(run["clouds"])))
        tried = [*(other for other in tried if not other.matches(attempt)), attempt]
    if not tried:
        raise InputError("The request needs a run.")
    return tried


class _Runs(TypedDict):
    lesson: str
    step: str
    runs: list[Result]


def _explanation(order: _Runs, _: Visitor) -> Json:
    step = _step(_lesson(order["lesson"]), order["step"])
    return outcomes.explanation(step, _attempts(order["runs"]))


class _LessonsRuns(TypedDict):
    lesson: str
    runs: dict[str, list[Result]]


def _picture(run: Run, attempt: Attempt) -> str:
    """A still of the run's last frame, or of its projections. Raises InputError if it is gone."""
    shared = services.current()
    if "mapped" not in attempt.settings:
        last = [shared.store.frame(arm, arm.steps[-1]).mu for arm in run.arms]
        return stills.of_run(run, list(map(stills.flattened, last)))
    kinds = [kind for kind in ("tsne", "umap") if f"{kind}.separation" in attempt.values]
    space = distortion.project(
        shared.store, shared.projections, "hand-in", run, attempt.settings, kinds
    )
    if space.pending:
        raise InputError("The projections are no longer stored.")
    return space.html()


def _exhibit(lesson: Lesson, step: Step, tried: list[Attempt], who: Visitor) -> Json:
    last, picture = tried[-1], ""
    with suppress(InputError, OSError):
        run, key = who.open_run(last.run), name_for(last.run, last.settings, sorted(last.values))
        picture = _pictures.get(key, lambda: _picture(run, last))
    about = {"caption": outcomes.caption(last), "link": outcomes.link(lesson, step, last)}
    return outcomes.explanation(step, tried) | about | {"picture": picture}


def _exhibits(order: _LessonsRuns, who: Visitor) -> Json:
    """What a hand-in shows of each step's last run."""
    with services.current().turns.take(patience=20):  # Every part of a page goes first.
        lesson = _lesson(order["lesson"])
        return {
            key: _exhibit(lesson, _step(lesson, key), _attempts(runs), who)
            for key, runs in order["runs"].items()
        }


def _of_experiment(carry_out: Callable[[Visit], Json]) -> Callable[[Order, Visitor], Json]:
    def answer(order: Order, who: Visitor) -> Json:
        lesson = _lesson(order["lesson"])
        tried = _attempts(order["runs"]) if "runs" in order else []
        return carry_out(Visit(lesson, _step(lesson, order["step"]), who, order, tried))

    return answer


def _route(name: str, shape: type, carry_out: Callable[[Any, Visitor], Json]) -> Route:
    async def answer(request: Request) -> Response:
        who = Visitor.of(request.cookies)
        check_json(request)
        try:
            order = convert(await request.json(), shape, "order")
        except (ValueError, RecursionError) as error:
            raise InputError(f"The request could not be read: {error}") from None
        return JSONResponse(await run_in_threadpool(carry_out, order, who))

    return Route(f"/lessons/{name}", answer, methods=["POST"])


ROUTES = [
    Route("/lessons", _describe),
    _route("explanation", _Runs, _explanation),
    _route("exhibits", _LessonsRuns, _exhibits),
    _route("run", Order, _of_experiment(lesson_experiments.run)),
    _route("outcome", Order, _of_experiment(lesson_experiments.outcome)),
    _route("repeat", Order, _of_experiment(lesson_experiments.repeat)),
    _route("projections", Order, _of_experiment(lesson_experiments.projections)),
]
