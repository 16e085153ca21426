"""The route that joins the pictures that a view has drawn into a GIF.

It knows nothing of runs, and keeps nothing: the answer is the file.
"""

import asyncio
import math
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.concurrency import run_in_threadpool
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


async def _pictures(request: Request, folder: Path) -> list[Path]:
    """Save the request's pictures as files for the worker. A message would be copied often."""
    if float(request.headers.get("content-length", "inf")) > _MEGABYTES * MEGABYTE:
        raise InputError(f"A GIF’s pictures may have {_MEGABYTES} MB in all.")
    try:
        async with request.form(max_files=gif.MOST_PICTURES) as form:
            parts = [part for part in form.getlist("picture") if isinstance(part, UploadFile)]
            paths = [folder / f"{number}.png" for number in range(len(parts))]
            for path, part in zip(paths, parts, strict=True):
                await run_in_threadpool(path.write_bytes, await part.read())
    except HTTPException as error:
        raise InputError(f"The pictures could not be read: {error.detail}") from None
    return paths


async def _gif(request: Request) -> Response:
    with TemporaryDirectory() as folder:
        job = Job(
            "gdvm.export.gif:encode", (await _pictures(request, Path(folder)), _seconds(request))
        )
        Visitor.of(request.cookies).spend("computations", job.id)
        try:
            content = await asyncio.shield(asyncio.wrap_future(services.current().gifs.submit(job)))
        except TrainingError as error:
            raise InputError(str(error)) from None
    return Response(content, media_type="image/gif", headers={"Content-Encoding": "identity"})


# Another site's page can POST a form here unasked, but cannot PUT one.
ROUTE = Route("/gif", _gif, methods=["PUT"])
