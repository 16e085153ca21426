import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest

from gdvm import Recipe
from gdvm.analysis.projection import Settings
from gdvm.runs.projections import ProjectionClient
from gdvm.training.comparison import Comparison


@pytest.fixture
def frames(scheduler, cpu):
    run = scheduler.store.add_run(
        Comparison.of(Recipe(data="blobs", latent_dim=4, epochs=2), ["gdvm"]), cpu
    )
    scheduler.train(run.arms)
    return [(run.arms[0], run.steps[-1])]


def test_a_projection_reports_progress_and_is_then_cached(scheduler, frames, until):
    with ProjectionClient(scheduler.store) as projections:
        until(lambda: 0 < (projections.request("a", frames, Settings())[0].progress or 0) < 1)
        first = until(lambda: projections.request("a", frames, Settings())[0].picture)
    # A closed client starts no worker, and UMAP's settings do not concern t-SNE.
    again = projections.request("b", frames, Settings(neighbours=50))[0].picture
    np.testing.assert_array_equal(again.xy, first.xy)
    assert projections.request("b", frames, Settings(perplexity=5))[0].picture is None


def test_a_killed_worker_is_reported_and_can_be_tried_again(scheduler, frames, until):
    settings = Settings(seed=1)
    with ProjectionClient(scheduler.store) as projections:
        until(lambda: projections.request("a", frames, settings)[0].progress)
        for child in psutil.Process().children():
            if "projection" in child.cmdline():
                child.kill()
        assert "stopped" in until(lambda: projections.request("a", frames, settings)[0].message)
        projections.retry()
        assert until(lambda: projections.request("a", frames, settings)[0].picture).kind == "map"


def test_warming_starts_both_workers_unless_it_is_turned_off(store, monkeypatch):
    def started():
        before = set(psutil.Process().children())
        with ProjectionClient(store) as projections:
            projections.warm()
            return len(set(psutil.Process().children()) - before)

    assert started() == 0
    monkeypatch.delenv("GDVM_WARM_UP")
    assert started() == 2


def test_umap_compiles_at_the_lowest_priority_until_its_own_worker_starts(
    store, monkeypatch, until
):
    def compilers():
        return [
            child for child in psutil.Process().children() if "UMAP compiler" in child.cmdline()
        ]

    monkeypatch.delenv("GDVM_WARM_UP")
    with ProjectionClient(store) as projections:
        (preparing := threading.Thread(target=projections.prepare)).start()
        (compiler,) = until(compilers)
        until(lambda: compiler.nice() == getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        projections.warm()
        assert not compiler.is_running()
        preparing.join(5)
        assert not preparing.is_alive()


def test_a_worker_starts_without_pandas_and_can_still_import_it():
    code = (
        "import sys; from gdvm.runs import projection_job; projection_job.warm_up_tsne(); "
        "print('pandas' in sys.modules); import pandas"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
