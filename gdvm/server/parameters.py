"""Reading and checking the parts of a request that several routes share."""

import json
from typing import Any

from starlette.requests import Request

from gdvm.errors import InputError
from gdvm.views import recordings


def parameter(request: Request, name: str) -> Any:
    try:
        return json.loads(request.query_params[name])
    except (KeyError, ValueError, RecursionError):
        raise InputError(f"The request needs a parameter {name!r}, in JSON.") from None


def recording_name(request: Request, kind: str = "") -> str:
    name: str = request.path_params["name"]
    if not (name.startswith(kind) and recordings.exists(name)):
        raise InputError("There is no such recording. Reload the page.")
    return name
