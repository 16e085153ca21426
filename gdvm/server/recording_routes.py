"""The addresses from which the live view fetches recordings. They are the same for everyone."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gdvm.errors import InputError
from gdvm.plots import thumbnails
from gdvm.server.parameters import recording_name
from gdvm.training.recipe import Recipe
from gdvm.views import points, recordings


def _recording(request: Request) -> Response:
    content = recordings.path(recording_name(request)).read_bytes()
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-cache"}
    return Response(content, media_type="application/json", headers=headers)


def _thumbnails(request: Request) -> Response:
    held = points.of(Recipe.from_dict(recordings.outline(recording_name(request, "run"))["recipe"]))
    if not thumbnails.can_show(held.shown.x):
        raise InputError("This recording’s inputs are feature vectors, which have no images.")
    return Response(held.sheet, media_type="image/png")


ROUTES = [
    Route("/recordings/{name}", _recording),
    Route("/recordings/{name}/thumbnails.png", _thumbnails),
]
