"""The address from which the Lab fetches a probe's results. Asking keeps the worker at them."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.errors import InputError, check_choice
from gdvm.export import saved
from gdvm.runs import probes
from gdvm.runs.arm import Run
from gdvm.runs.status import stored_status
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.server.parameters import parameter
from gdvm.views.probes import encoded


def keep_probing(who: Visitor, run: Run, name: str, viewer: str) -> tuple[bool, str | None]:
    """Have the run's finished arms probed. Ask again for as long as results are still to come.

    Returns whether all have come that ever will, and why an arm has none.
    """
    shared, viewer = services.current(), f"{viewer} {name}"
    to_probe, is_training, message = [], False, None
    for arm in run.arms:
        if (result := probes.read(shared.store, arm, name)) and result.is_complete:
            continue
        if not (arm.is_watched or stored_status(shared.store, arm).ended):
            is_training = True
        elif reason := saved.why_no_model(shared.store, arm):
            message = reason if arm.is_recorded else f"{arm.name}: {reason}"
        else:
            to_probe.append(arm)
    if to_probe:
        who.spend("probes", (run.id, name))
        failure = shared.probes.request(viewer, to_probe, name, who.owner)
        return bool(failure), failure or message
    if is_training:
        shared.probes.warm(viewer, who.owner)
    return not is_training, message


def _probe(request: Request) -> Response:
    """`serials` names the result that the browser has of each arm, which is not sent again."""
    who, store = Visitor.of(request.cookies), services.current().store
    run = who.open_run(request.path_params["run"])
    name = check_choice("probe", request.path_params["name"], probes.PROBES)
    serials, viewer = parameter(request, "serials"), request.query_params.get("viewer", "")[:64]
    if not isinstance(serials, list) or len(serials) != len(run.arms):
        raise InputError("The request needs one serial number for each arm.")
    complete, message = keep_probing(who, run, name, viewer)
    answers = []
    for arm, serial in zip(run.arms, serials, strict=True):
        result = probes.read(store, arm, name)
        is_news = result and result.record["serial"] != serial
        answers.append(encoded(store, arm, result) if result and is_news else None)
    content = {"arms": answers, "complete": complete, "message": message}
    return JSONResponse(content, headers={"Cache-Control": "no-store"})


ROUTE = Route("/runs/{run}/probes/{name}", _probe)
