"""The address from which the Lab fetches a probe's results. Asking keeps the worker at them."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.errors import InputError, check_choice
from gdvm.export import saved
from gdvm.runs import probes
from gdvm.runs.status import stored_status
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.server.parameters import parameter
from gdvm.views.probes import encoded


def _probe(request: Request) -> Response:
    """`serials` names the result that the browser has of each arm, which is not sent again."""
    who, shared = Visitor.of(request.cookies), services.current()
    run, store = who.open_run(request.path_params["run"]), shared.store
    name = check_choice("probe", request.path_params["name"], probes.PROBES)
    serials, viewer = parameter(request, "serials"), request.query_params.get("viewer", "")[:64]
    if not isinstance(serials, list) or len(serials) != len(run.arms):
        raise InputError("The request needs one serial number for each arm.")

    answers, to_probe, is_training, message = [], [], False, None
    for arm, serial in zip(run.arms, serials, strict=True):
        result = probes.read(store, arm, name)
        is_news = result and result.record["serial"] != serial
        answers.append(encoded(store, arm, result) if result and is_news else None)
        if result and result.is_complete:
            continue
        if not (arm.is_watched or stored_status(store, arm).ended):
            is_training = True
        elif reason := saved.why_no_model(store, arm):
            message = reason if arm.is_recorded else f"{arm.name}: {reason}"
        else:
            to_probe.append(arm)

    failure = None
    if to_probe:
        who.spend("probes", (run.id, name))
        failure = shared.probes.request(f"{viewer} {name}", to_probe, name, who.owner)
    elif is_training:
        shared.probes.warm(f"{viewer} {name}", who.owner)
    complete = bool(failure) or not (to_probe or is_training)
    content = {"arms": answers, "complete": complete, "message": failure or message}
    return JSONResponse(content, headers={"Cache-Control": "no-store"})


ROUTE = Route("/runs/{run}/probes/{name}", _probe)
