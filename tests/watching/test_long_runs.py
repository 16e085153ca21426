"""What a loop with many frames costs in bytes and in repeated work."""

import warnings

import numpy as np
import pytest
import torch

import gdvm
from gdvm.runs import disk_cap, live_projection_job, live_projections, watched
from gdvm.runs.shelf import Shelf
from gdvm.storage import files
from gdvm.views import replay

POINTS = 30


def long_run(store, frames):
    """Each frame's hidden layer is its step, plus the inputs."""
    model = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Linear(3, 2))
    torch.nn.init.eye_(model[0].weight)
    x = torch.linspace(0, 1, 3 * POINTS).view(POINTS, 3)
    torch.nn.init.zeros_(model[0].bias)
    with gdvm.watch(model, (x - x[0], torch.arange(POINTS) % 2), show=False) as watcher:
        for step in range(1, frames):
            torch.nn.init.constant_(model[0].bias, step)
            watcher.frame()
    return store.run(watcher.run_id)


@pytest.fixture
def projected(monkeypatch):
    """The steps that were projected. A projection is the first two features."""
    steps = []

    def project(_algorithm, mu, _previous):
        steps.append(round(float(mu.min())))
        return mu[:, :2].copy()

    monkeypatch.setattr(live_projection_job, "next_projection", project)
    return steps


def test_twice_the_frames_write_about_twice_the_projections_bytes(store, projected, monkeypatch):
    runs, sizes, write = [long_run(store, frames) for frames in (24, 48)], [], files.write_bytes

    def counted(path, content):
        sizes.append(len(content) if "live-maps" in path.parts else 0)
        write(path, content)

    monkeypatch.setattr(files, "write_bytes", counted)
    totals = []
    for run in runs:
        sizes.clear()
        live_projection_job.complete(store, run, "tsne")
        totals.append(sum(sizes))
    assert 1.9 < totals[1] / totals[0] < 2.1


def test_late_frames_are_thinned_and_show_the_projection_before(store, projected, monkeypatch):
    monkeypatch.setattr(live_projections, "_UNTHINNED", 8)
    run = long_run(store, 27)
    for _ in range(2):  # A job that is stopped resumes where it was.
        list(zip(range(6), live_projection_job.follow(store, run.arms[0], "tsne"), strict=False))
    live_projection_job.complete(store, run, "tsne")
    assert projected == [*range(8), 8, 10, 12, 14, 16, 20, 24, 26]
    shown = [round(float(np.min(xy))) for xy in live_projections.read(store, run.arms[0], "tsne")]
    assert shown[14:] == [14, 14, 16, 16, 16, 16, 20, 20, 20, 20, 24, 24, 26]
    (packed,) = replay.bundle(store, run)["maps"]["tsne"]
    assert [step for step in range(27) if "isEarlier" not in packed[step]] == projected


def test_a_frame_is_measured_once_however_many_there_are(store, monkeypatch):
    run, measured = long_run(store, 12), []

    def bulky(frame, _folder):
        measured.append(frame.step)
        return {"a" * 200_000: 1.0}  # Twelve take the room of thousands of real ones.

    monkeypatch.setattr(watched, "measure", bulky)
    for step in 2 * run.steps:
        store.frame(run.arms[0], step)
    assert measured == list(range(12))
    Shelf(store).remove([run.id])
    assert not list((store.root / "cache" / "measures").iterdir())


@pytest.mark.parametrize(("megabytes", "count"), [(0.005, 1), (1, 0)])
def test_passing_the_cap_is_one_warning(store, monkeypatch, megabytes, count):
    monkeypatch.setenv(disk_cap.VARIABLE, str(megabytes))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(long_run(store, 20).steps) == 20
    assert sum("passed their cap" in str(warning.message) for warning in caught) == count
