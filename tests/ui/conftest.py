from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from gdvm import Recipe
from gdvm.data import own
from gdvm.paths import APP_ROOT
from gdvm.runs.status import Status
from gdvm.server import services
from gdvm.training.comparison import Comparison
from gdvm.ui import shell


class IdleScheduler:
    """It trains nothing. The arms in `failures` have failed, until they are retried."""

    def __init__(self, store, device):
        self.store, self._device, self.failures = store, device, {}

    def devices(self):
        return (self._device,)

    def request(self, *_, **__):
        pass

    def requested_by(self, _):
        return {}

    def retry(self, arms):
        for arm in arms:
            self.failures.pop(arm.id, None)

    def status(self, arm):
        message = self.failures.get(arm.id)
        return Status("failed" if message else "waiting", 0, message=message)


@pytest.fixture
def shared(store, cpu, monkeypatch):
    """The server's services, for pages that run without a server or a browser."""
    fake = SimpleNamespace(
        store=store,
        scheduler=IdleScheduler(store, cpu),
        projections=SimpleNamespace(retry=lambda: None),
        wall=None,
        turns=SimpleNamespace(take=lambda **_: nullcontext()),
        links=[],
        views={},  # What each view was last mounted with.
    )
    monkeypatch.setattr(services, "current", lambda: fake)

    def mount(view, /, data, key="", **handlers):
        fake.views[view] = SimpleNamespace(data=data, **handlers)

    monkeypatch.setattr(shell, "mount", mount)
    # A page that runs alone knows of no other page to link to.
    monkeypatch.setattr(st, "page_link", lambda _page, label, **_: fake.links.append(label))
    return fake


@pytest.fixture
def opened(shared):
    def open_page(page, **query):
        app = AppTest.from_file(APP_ROOT / "pages" / f"{page}.py", default_timeout=120)
        app.query_params.update(query)
        assert not app.run().exception
        return app

    return open_page


@pytest.fixture
def crossed():
    """Do something, then deliver a rerun that the browser had sent before it saw the answer."""

    def cross(app, act):
        stale = app._tree.get_widget_states()
        act().run()
        assert not app._run(stale).exception

    return cross


@pytest.fixture
def upload():
    """Store one table, read with the given choices."""

    def keep(**choices):
        rows = (f"{n},{n % 7}.5,{n % 11},{'uv'[n % 3 == 0]},{'ab'[n % 5 < 2]}" for n in range(60))
        table = "\n".join(["id,size,age,wet,class", *rows]).encode()
        return own.keep(own.read({"plots.csv": table}, own.Choices(**choices)), "host")

    return keep


@pytest.fixture
def recorded(store, cpu):
    """Record a run of GDVM alone, and train nothing."""

    def record(data="moons", **settings):
        return store.add_run(
            Comparison.of(Recipe(data=data, n_train=20, **settings), ["gdvm"]), cpu
        )

    return record
