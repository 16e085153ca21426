"""The addresses at which the browser loads a person's log and adds to it."""

import json
import math
from typing import Any, TypedDict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.classroom.limits import Allowance
from gdvm.errors import InputError
from gdvm.lessons import entries
from gdvm.lessons.worksheet import Worksheet
from gdvm.server import gate, votes, worksheets
from gdvm.server.access import Visitor
from gdvm.storage.shapes import convert

_RETURN = "/answers/return"
_guesses = Allowance(10, 60)


class _Added(TypedDict):
    entries: list[dict[str, Any]]


def _load(request: Request) -> Response:
    """The entries that arrived after the one that the browser names, and the open vote."""
    visitor, room = Visitor.of(request.cookies), gate.room()
    sheet = worksheets.of(visitor)
    sheet.begin(votes.cohort())
    log = sheet.entries
    places = {entry["id"]: place for place, entry in enumerate(log, 1)}
    reply = {
        "entries": log[places.get(request.query_params.get("after"), 0) :],
        "problem": sheet.problem,
        "vote": votes.open_vote(),
        "returnCode": room.return_code(visitor.id) if room and not visitor.is_teacher else "",
    }
    # JSONResponse could not encode half an emoji.
    headers = {"Cache-Control": "no-store"}
    return Response(json.dumps(reply), headers=headers, media_type="application/json")


def _append(visitor: Visitor, body: bytes) -> Worksheet:
    try:
        added = convert(json.loads(body), _Added)["entries"]
        entries.check(added)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request needs a list of entries, in JSON: {error}.") from None
    sheet = worksheets.of(visitor)
    sheet.append(added)
    return sheet


async def _save(request: Request) -> Response:
    visitor, body = Visitor.of(request.cookies), await request.body()
    sheet = await run_in_threadpool(_append, visitor, body)
    return JSONResponse({"saved": sheet.is_saved, "problem": sheet.problem})


def _come_back(request: Request) -> Response:
    """Make a student who has joined anew the person whose return code they give."""
    visitor, room = Visitor.of(request.cookies), gate.room()
    if not room or visitor.is_teacher:
        raise InputError("Only a student in a classroom has a return code.")
    if wait := _guesses.spend(visitor.id, object()):
        raise InputError(f"Too many wrong codes. Try again in {math.ceil(wait)} s.")
    students = (sheet.person for sheet in worksheets.of_students())
    granted = room.readmit(request.query_params.get("code", ""), students)
    if not granted:
        raise InputError("Nobody has that return code. Your teacher can look yours up.")
    worksheets.of(visitor).begin(cohort="")  # The votes no longer wait for this person.
    response = JSONResponse({})
    base = request.url.path.removesuffix(f"/api{_RETURN}")
    gate.set_pass(response, request, gate.cookie_name(room), granted, base)
    return response


# Another site's page cannot PUT here unasked.
ROUTES = [
    Route("/answers", _load),
    Route("/answers", _save, methods=["PUT"]),
    Route(_RETURN, _come_back, methods=["PUT"]),
]
