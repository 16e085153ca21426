"""The address from which the Lab fetches a data set's landscape. It never trains."""

import json

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.data import catalogue
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.storage.cache import MemoryCache
from gdvm.studies.landscape import results
from gdvm.views import landscape as view

_described: MemoryCache[str] = MemoryCache(8, lambda _: 1)


def _landscape(request: Request) -> Response:
    name, headers = request.query_params.get("data", ""), {"Cache-Control": "no-store"}
    Visitor.of(request.cookies).check_use(name)
    landscape = results.find(services.current().store, name, catalogue.load(name).fingerprint)
    if not landscape:
        return JSONResponse(view.missing(name), headers=headers)
    content = _described.get(repr(landscape), lambda: json.dumps(view.describe(landscape)))
    return Response(content, headers=headers, media_type="application/json")


ROUTE = Route("/landscape", _landscape)
