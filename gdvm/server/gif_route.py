"""The address at which a view has the pictures that it has drawn joined into a GIF.

It knows nothing of runs, and keeps nothing: the answer is the file.
"""

import asyncio
import math

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gdvm.classroom.limits import MEGABYTE
from gdvm.errors import InputError, TrainingError
from gdvm.export import gif
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.workers.job import Job

_MEGABYTES = 100


def _seconds(request: Request) -> float:
    try:
        seconds = float(request.query_params["seconds"])
    except (KeyError, ValueError):
        seconds = math.nan
    if not 0 <= seconds <= 86_400:
        raise InputError("The request needs the animation’s length, as a number of seconds.")
    return seconds


async def _pictures(request: Request) -> list[bytes]:
    if float(request.headers.get("content-length", "inf")) > _MEGABYTES * MEGABYTE:
        raise InputError(f"A GIF’s pictures may have {_MEGABYTES} MB in all.")
    try:
        async with request.form(max_files=gif.MOST_PICTURES) as form:
            parts = form.getlist("picture")
            return [await part.read() for part in parts if isinstance(part, UploadFile)]
    except HTTPException as error:
        raise InputError(f"The pictures could not be read: {error.detail}") from None


async def _gif(request: Request) -> Response:
    pictures, seconds = await _pictures(request), _seconds(request)
    Visitor.of(request.cookies).spend("computations", object())
    future = services.current().gifs.submit(Job("gdvm.export.gif:encode", (pictures, seconds)))
    try:
        content = await asyncio.shield(asyncio.wrap_future(future))
    except TrainingError as error:
        raise InputError(str(error)) from None
    return Response(content, media_type="image/gif", headers={"Content-Encoding": "identity"})


# Another site's page can POST a form here unasked, but cannot PUT one.
ROUTE = Route("/gif", _gif, methods=["PUT"])
