"""What the command shows while one waits."""

import re
import sys
import threading
import time

from gdvm.cli import progress
from gdvm.runs import live_projection_job
from gdvm.runs.training_job import train
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe


def test_a_log_gets_its_first_line_soon_and_later_ones_seldom(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", 0.2)
    with progress.ProgressBar() as bar:
        bar.show("first", 0, 0)
        time.sleep(0.25)
        bar.show("second", 0, 0)
        bar.show("third", 0, 0)
        assert capsys.readouterr().err.split() == ["second", "(0", "s)"]


def test_a_terminal_counts_the_seconds_of_work_that_reports_nothing(capsys, monkeypatch, until):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    # tqdm keeps its lock if a write raises, as in the test that withdraws a UMAP job.
    monkeypatch.setattr(progress.tqdm, "_lock", threading.RLock(), raising=False)
    with progress.waiting_for("Starting"):
        until(lambda: re.search(r"Starting \([1-9]\d* s\)", capsys.readouterr().err))


def test_projecting_for_a_report_counts_the_frames_of_all_arms(store, cpu, monkeypatch):
    recipe = Recipe(data="moons", n_train=10, epochs=2, latent_dim=3)
    run, reports = store.add_run(Comparison.of(recipe), cpu), []
    for arm in run.arms:
        list(train(store, arm))
    monkeypatch.setattr(live_projection_job, "next_projection", lambda _, mu, _before: mu[:, :2])
    monkeypatch.setattr(live_projection_job, "report", lambda _, *counts: reports.append(counts))
    live_projection_job.complete(store, run, "tsne")
    assert reports == [(done, 6) for done in range(1, 7)]  # Each arm has frames at 0, 1 and 2.
