"""A study as the Studies page runs it: a job in the worker pool."""

import psutil
import pytest

from gdvm import InputError, Recipe
from gdvm.runs.scheduler import Scheduler
from gdvm.studies.grid import library, results
from gdvm.studies.grid.client import StudyClient


def test_the_lab_trains_beside_a_study_and_stopping_it_ends_its_processes(
    store, cpu, until, monkeypatch
):
    monkeypatch.setenv("GDVM_WORKERS", "1")
    before, client = set(psutil.Process().children(recursive=True)), StudyClient(store)
    client.start(endless := library.parse(b'data = "moons"\nsettings.epochs = 2000'))
    with pytest.raises(InputError, match="Another study is running"):
        client.start(endless)
    with Scheduler(store) as scheduler:
        until(lambda: client.progress.total or not client.running)
        (status,) = scheduler.train([store.add_arm(Recipe(data="moons", epochs=2), cpu)])
    assert (status.state, client.running, client.message) == ("done", True, None)
    assert client.progress.text.startswith("0 of 10 runs done")

    its_own = set(psutil.Process().children(recursive=True)) - before
    assert len(its_own) == 2
    client.stop()
    until(
        lambda: (
            not any(process.is_running() and process.status() != "zombie" for process in its_own)
        )
    )
    assert (client.running, client.message) == (False, None)
    assert list(results.stored(store)) == [client.id]
