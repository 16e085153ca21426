"""The routes from which the views fetch scripts, frames and pictures, with no page rerun.

They serve the app's own scripts and are no public interface.
"""

from collections.abc import Callable
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from gdvm.analysis.projection import Settings
from gdvm.classroom import queue
from gdvm.errors import InputError, TrainingError, check_whole
from gdvm.plots import thumbnails
from gdvm.runs.arm import Run
from gdvm.server import (
    ahead,
    answers,
    downloads,
    gif_route,
    landscape_route,
    launch,
    lesson_routes,
    luck,
    poke_routes,
    probe_route,
    scripts,
    services,
    votes,
)
from gdvm.server.access import Visitor, reason
from gdvm.server.parameters import check_json, parameter
from gdvm.spec.link import Values
from gdvm.views import live_projections, points, sweep, wire
from gdvm.views.lab_link import LabLink

# Packed floats hardly compress; "identity" keeps the gzip middleware from trying.
_UNCACHED = {"Cache-Control": "no-store", "Content-Encoding": "identity"}


def _uncached_json(content: wire.Json) -> Response:
    return JSONResponse(content, headers=_UNCACHED)


def _viewer(request: Request) -> str:
    return request.query_params.get("viewer", "")[:64]


def _run(request: Request) -> Run:
    return Visitor.of(request.cookies).open_run(request.path_params["run"])


def _launch(order: Any, viewer: str, who: Visitor) -> wire.Json:
    link, values = _lab_state(order, who)
    try:
        after = None if order["after"] is None else who.open_run(order["after"])
    except (KeyError, TypeError):
        raise InputError("The request needs the run before.") from None
    run = launch.launch(link, values, who, viewer, after)
    return launch.view_data(link, values, run)


def _lab_state(order: Any, who: Visitor) -> tuple[LabLink, Values]:
    """The page's state, after the sliders' `changes` that the page has not heard of yet."""
    link = LabLink(who.check_data)
    try:
        values, changes = link.require(order["settings"]), order.get("changes", {})
        for name in changes:
            values = link.edit(values, name, link.require(values | changes)[name])
        return link, values
    except (KeyError, TypeError, AttributeError):
        raise InputError("The request needs the Lab’s settings.") from None


def _luck(order: Any, viewer: str, who: Visitor) -> wire.Json:
    if order is None:
        luck.stop(who, viewer)
        return {}
    link, values = _lab_state(order, who)
    return luck.check(link, values, order.get("run"), who, viewer, retry=bool(order.get("retry")))


def _ahead(order: Any, viewer: str, who: Visitor) -> wire.Json:
    return {"more": ahead.train(*_lab_state(order, who), who, viewer)}


def _played_to_end(run_id: Any, _viewer: str, who: Visitor) -> wire.Json:
    """Note that the playhead has reached the run's end, so that the Runs page lists it."""
    who.shelf.unfold(str(run_id))
    return {}


def _post_route(path: str, carry_out: Callable[[Any, str, Visitor], wire.Json]) -> Route:
    """A route that starts work. `carry_out` gets the order, the viewer and the visitor."""

    async def answer(request: Request) -> Response:
        check_json(request)
        order, who = parameter(request, "order"), Visitor.of(request.cookies)
        return _uncached_json(await run_in_threadpool(carry_out, order, _viewer(request), who))

    return Route(path, answer, methods=["POST"])


async def _frames(request: Request) -> Response:
    who, relay = Visitor.of(request.cookies), services.current().relay
    start = check_whole("start", parameter(request, "start"), 0, 10**6)
    channel = relay.channel(request.path_params["run"])
    who.check_run(channel.run)
    who.follow(channel.run, _viewer(request), channel.unfinished)
    return Response(await relay.frames(channel, start), 200, _UNCACHED, "application/json")


def _projections(request: Request) -> Response:
    who, run, client = Visitor.of(request.cookies), _run(request), services.current().projections
    try:
        settings = Settings(**parameter(request, "settings"))
        steps = dict(parameter(request, "steps"))
    except (TypeError, ValueError) as error:
        raise InputError(f"The projection’s settings are wrong: {error}") from None
    frames = [(arm, steps[arm.id]) for arm in run.arms if arm.id in steps]
    if any(type(step) is not int or step not in arm.steps for arm, step in frames):
        raise InputError("The run has no frame at that step.")
    viewer = f"{who.id}/{_viewer(request)}"
    drafts, above_2d = (name in request.query_params for name in ("drafts", "above_2d"))
    projections = client.request(viewer, frames, settings, drafts=drafts, above_2d=above_2d)
    if not all(projection.picture for projection in projections):  # Stored ones are free.
        try:
            who.spend("projections", (run.id, settings, *(step for _, step in frames)))
        except InputError:
            client.request(viewer, [], settings)
            raise
    replies = []
    for picture, progress, message in projections:
        packed = picture and picture._asdict() | {"xy": wire.floats(picture.xy)}
        replies.append({"picture": packed, "progress": progress, "message": message})
    return _uncached_json({"projections": replies})


def _maps(request: Request) -> Response:
    who, run, client = Visitor.of(request.cookies), _run(request), services.current().projections
    method, starts = request.query_params.get("method"), parameter(request, "starts")
    return _uncached_json(
        live_projections.answer(client, run, method, starts, _viewer(request), who.owner)
    )


def _thumbnails(request: Request) -> Response:
    held_out = points.of(_run(request))
    if not thumbnails.can_show(held_out.shown.x):
        raise InputError("This run’s inputs are feature vectors, which have no images.")
    return Response(held_out.sheet, media_type="image/png")


def _sweep(request: Request) -> Response:
    content = sweep.compressed(services.current().store, request.path_params["sweep"])
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-cache"}
    return Response(content, media_type="application/json", headers=headers)


def _classroom(request: Request) -> Response:
    Visitor.of(request.cookies).check_teacher("see the class’s results")
    shared = services.current()
    overview = {
        "queue": queue.rows(shared.scheduler),
        "points": shared.wall.points() if shared.wall else [],
    }
    return JSONResponse(overview, headers={"Cache-Control": "no-store"})


def _refuse(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": reason(error)}, status_code=400)


def build(base_path: str) -> list[BaseRoute]:
    routes = [
        *scripts.routes(),
        _post_route("/runs", _launch),
        _post_route("/luck", _luck),
        _post_route("/ahead", _ahead),
        _post_route("/watched", _played_to_end),
        Route("/runs/{run}/frames", _frames),
        Route("/runs/{run}/maps", _maps),
        Route("/runs/{run}/projections", _projections),
        Route("/runs/{run}/thumbnails.png", _thumbnails),
        Route("/classroom", _classroom),
        *poke_routes.ROUTES,
        probe_route.ROUTE,
        Route("/sweeps/{sweep}", _sweep),
        gif_route.ROUTE,
        landscape_route.ROUTE,
        downloads.ROUTE,
        *answers.ROUTES,
        *lesson_routes.ROUTES,
        *votes.ROUTES,
    ]
    refusals = dict.fromkeys((InputError, TrainingError, OSError), _refuse)
    api = Starlette(routes=routes, exception_handlers=refusals)
    return [Mount(f"{base_path}/api", api)]
