"""Reading and checking the parts of a request that several routes share."""

import json
from typing import Any

from starlette.requests import Request

from gdvm.errors import InputError


def parameter(request: Request, name: str) -> Any:
    try:
        return json.loads(request.query_params[name])
    except (KeyError, ValueError, RecursionError):
        raise InputError(f"The request needs a parameter {name!r}, in JSON.") from None


def check_json(request: Request) -> None:
    """Another site's page cannot send this type without asking first, and is then refused."""
    if request.headers.get("content-type") != "application/json":
        raise InputError("The request must be of type application/json.")
