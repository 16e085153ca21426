import os
import time
from contextlib import suppress

import pytest
import torch
from threadpoolctl import threadpool_limits

from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.training.devices import Device

# Set here, for the servers that outlive a test too.
os.environ.update(GDVM_OFFLINE="1", GDVM_WARM_UP="0")

with suppress(ImportError):  # The GPU tests must run where only the training stack is installed.
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None)
    settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In parallel, one process starts on the browser tests that share a server. The rest go by
    file, and browser tests with servers of their own come last, for whichever process is free."""

    def turn(item):
        if item.path.parent.name != "browser":
            return 1
        return 0 if "server" in item.fixturenames and not hasattr(item.module, "server") else 2

    if config.pluginmanager.hasplugin("xdist"):
        items.sort(key=turn)
        for item in items:
            group = f"{item.path.parent.name}-{item.path.stem}" if turn(item) else "browser"
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def _one_thread():
    """As in the workers, whose results some tests reproduce exactly. UMAP resets the count."""
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GDVM_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GDVM_DEVICE", raising=False)
    monkeypatch.delenv("GDVM_WORKERS", raising=False)


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def cpu():
    return Device("cpu", "float32")


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with Scheduler(Store(tmp_path_factory.mktemp("store")), workers=2) as started:
        yield started


@pytest.fixture
def until():
    """Wait for a condition and return its value. The limit only ends a test that would hang."""

    def wait(condition, limit=120):
        deadline = time.monotonic() + limit
        while not (value := condition()):
            assert time.monotonic() < deadline, "The condition never came true."
            time.sleep(0.02)
        return value

    return wait
