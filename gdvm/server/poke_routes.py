"""The routes of "Test an input", in which a run's final networks answer a new input."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.analysis import input_plane
from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import ZeroShot
from gdvm.errors import InputError, TrainingError, check_number, check_whole
from gdvm.export import digits, landings, new_inputs, saved
from gdvm.export.answers import Answers
from gdvm.plots import thumbnails
from gdvm.runs.arm import Run
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.server.parameters import parameter
from gdvm.spec.recipe import CONVOLUTIONAL
from gdvm.views import class_planes, points, wire

# A class waits for the one worker here, and leaves the server's threads to other requests.
_turns = asyncio.Semaphore(3)


class _Reply(NamedTuple):
    answers: Answers
    axes: Floats
    known: Floats | None
    """Above two dimensions: the μ of the points in the last frame."""


def _run(request: Request) -> Run:
    who = Visitor.of(request.cookies)
    run = who.open_run(request.path_params["run"])
    if not run.is_recorded:
        who.spend("runs to poke", run.id)
    return run


def _ask(run: Run, x: NDArray[Any]) -> list[_Reply | None]:
    """A reply for each arm, or None for one that has no final weights."""
    shared, arms = services.current(), run.arms
    if run.is_recorded and not all(map(shared.store.has_weights, arms)):
        raise InputError(saved.NOT_RECORDED)
    trained = [arm for arm in arms if not saved.why_no_model(shared.store, arm)]
    if not trained:
        raise InputError(f"{arms[-1].name}: {saved.why_no_model(shared.store, arms[-1])}")
    replies = {}
    for arm, answers in zip(trained, shared.predictions.answer(trained, x), strict=True):
        known = shared.store.frame(arm, arm.steps[-1]).mu if arm.recipe.latent_dim > 2 else None
        replies[arm.id] = _Reply(answers, shared.feed.last_axes(arm), known)
    return [replies.get(arm.id) for arm in arms]


def _among(answers: Answers, held_out: points.Points, label: Any = None) -> Answers:
    """Have a zero-shot model choose among the classes that it does for the panel's points."""
    if not isinstance(held_out.task, ZeroShot):
        return answers
    candidates = np.isin(np.arange(len(held_out.task.seen)), held_out.unseen)
    if label is not None and held_out.task.seen[label]:
        candidates = held_out.task.seen
    return replace(answers, seen=(~candidates).tolist())


def _landings(
    reply: _Reply, held_out: points.Points, count: int, label: Any = None
) -> list[wire.Json]:
    planes = None if reply.known is None else class_planes.of(held_out)
    return landings.of(
        _among(reply.answers, held_out, label), reply.axes, count, reply.known, planes
    )


def _picture(x: NDArray[Any]) -> str:
    """The images in a row, as a data URL. It is empty for vectors."""
    if x.ndim != 4:
        return ""
    return f"data:image/png;base64,{base64.b64encode(thumbnails.sheet(x)).decode()}"


def _offer(request: Request) -> wire.Json:
    recipe = _run(request).recipe
    held_out = points.of(recipe)
    services.current().predictions.warm()
    return {
        "canDraw": new_inputs.can_draw(recipe.data),
        "canRotate": new_inputs.can_rotate(held_out.shown.x),
        "inputShape": held_out.data.input_shape,
        "convolutional": recipe.network in CONVOLUTIONAL,
        "outputs": len(held_out.data.attribute_names or held_out.data.classes),
    }


def _answer(request: Request) -> wire.Json:
    run = _run(request)
    held_out, label = points.of(run.recipe), None
    known = held_out.shown.x
    if "strokes" not in request.query_params:
        example = check_whole("example", parameter(request, "example"), 0, len(known) - 1)
        x, label = known[example], held_out.shown.y[example]
    elif new_inputs.can_draw(run.recipe.data):
        x = digits.traced(parameter(request, "strokes"))[None]
    else:
        raise InputError("These networks do not read digits. Pick an example instead.")
    rotation = check_number("rotation", parameter(request, "rotation"), -180, 180)
    noise = check_number("noise", parameter(request, "noise"), 0, new_inputs.MOST_NOISE)
    x = new_inputs.noisy(new_inputs.rotated(x[None], rotation, known), noise, known)
    arms = [reply and _landings(reply, held_out, 1, label)[0] for reply in _ask(run, x)]
    point = x[0].tolist() if input_plane.applies(held_out.task, x) else None
    return {"picture": _picture(x), "input": point, "arms": arms}


def _strangers(request: Request) -> wire.Json:
    run = _run(request)
    held_out = points.of(run.recipe)
    title, x = new_inputs.unfamiliar(run.recipe.data, held_out.shown.x, thumbnails.COLUMNS)
    arms = [reply and _landings(reply, held_out, len(x)) for reply in _ask(run, x)]
    return {"title": title, "picture": _picture(x), "arms": arms}


def _route(path: str, respond: Callable[[Request], wire.Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            async with _turns:
                content = await run_in_threadpool(respond, request)
        except TrainingError as error:
            raise InputError(str(error)) from None
        return JSONResponse(content, headers={"Cache-Control": "no-store"})

    return Route(path, endpoint)


ROUTES = [
    _route("/runs/{run}/poke/offer", _offer),
    _route("/runs/{run}/poke/answer", _answer),
    _route("/runs/{run}/poke/strangers", _strangers),
]
