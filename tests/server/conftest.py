import json
from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.server import routes, services


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with Scheduler(Store(tmp_path_factory.mktemp("store")), workers=1) as started:
        yield started


@pytest.fixture
def post(scheduler, monkeypatch):
    """Send an order to one of the server's routes, behind which a real worker trains."""
    shared = SimpleNamespace(store=scheduler.store, scheduler=scheduler, wall=None)
    monkeypatch.setattr(services, "current", lambda: shared)
    client = TestClient(Starlette(routes=routes.build("")))

    def send(route, order):
        query = {"order": json.dumps(order), "viewer": "tab"}
        return client.post(f"/api/{route}", params=query, json={}).json()

    with ProjectionClient(scheduler.store) as shared.projections:
        yield send
    for viewer in ("tab", "tab luck", "tab ahead"):
        scheduler.request(viewer, [])
