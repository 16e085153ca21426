import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from gdvm import Recipe, Trainer, TrainingError
from gdvm.runs.scheduler import Scheduler
from gdvm.training.comparison import Comparison

QUICK = Recipe(data="moons", n_train=200, epochs=4)
ENDLESS = Recipe(n_train=3000, epochs=2000)


def states(statuses):
    return [status.state for status in statuses]


def test_workers_give_what_the_library_gives_and_do_not_train_it_twice(scheduler, cpu):
    run = scheduler.store.add_run(
        Comparison.of(Recipe(n_train=200, epochs=3), ["cnn", "gsnn", "gdvm"]), cpu
    )
    for arm, status in zip(run.arms, scheduler.train(run.arms), strict=True):
        trainer = Trainer(arm.recipe, cpu)
        assert status.frames == len(list(trainer.frames()))
        assert status.test == trainer.test()
    reports = []
    scheduler.train(run.arms, reports.append)
    assert [states(report) for report in reports] == [["done"] * 3]


def test_the_workers_are_warm_before_anyone_asks_and_stay_for_the_next_run(scheduler, cpu):
    scheduler.devices()
    warm = scheduler.lane.pids
    arm = scheduler.store.add_arm(replace(QUICK, seed=77), cpu)
    assert states(scheduler.train([arm])) == ["done"]
    assert len(warm) == 2 and scheduler.lane.pids == warm


def test_more_arms_than_the_workers_hold_all_finish(scheduler, cpu):
    runs = [
        scheduler.store.add_run(Comparison.of(replace(QUICK, seed=s), ["gdvm"]), cpu)
        for s in range(30)
    ]
    assert states(scheduler.train([run.arms[0] for run in runs])) == ["done"] * 30


def test_arms_take_turns_and_stop_when_nobody_asks_for_them(scheduler, cpu, until):
    arms = scheduler.store.add_run(Comparison.of(ENDLESS, ["cnn", "gsnn", "gdvm"]), cpu).arms
    scheduler.request("viewer", arms, lease=600)
    until(lambda: all(scheduler.status(arm).seconds_left for arm in arms))
    scheduler.request("viewer", arms, lease=0.2)
    until(lambda: states(map(scheduler.status, arms)) == ["waiting"] * 3)
    until(lambda: all(psutil.Process(pid).cpu_percent(0.2) == 0 for pid in scheduler.lane.pids))
    assert all(scheduler.status(arm).frames for arm in arms)


def test_a_diverged_arm_keeps_its_frames(scheduler, cpu):
    run = scheduler.store.add_run(Comparison.of(Recipe(learning_rate=100), ["cnn"]), cpu)
    (status,) = scheduler.train(run.arms)
    assert (status.state, status.frames) == ("diverged", 1)
    assert "Lower the learning rate" in status.message


def test_a_killed_worker_is_reported_and_its_arm_resumes_to_the_same_result(scheduler, cpu, until):
    (arm,) = scheduler.store.add_run(Comparison.of(Recipe(seed=3, epochs=20), ["gdvm"]), cpu).arms
    scheduler.request("viewer", [arm], lease=600)
    until(lambda: scheduler.status(arm).frames > 5)
    for pid in scheduler.lane.pids:
        psutil.Process(pid).kill()
    until(lambda: scheduler.status(arm).state == "failed")
    assert "stopped unexpectedly" in scheduler.status(arm).message
    assert scheduler.status(arm).frames > 5
    scheduler.retry([arm])
    trainer = Trainer(arm.recipe, cpu)
    list(trainer.frames())
    assert scheduler.train([arm])[0].test == trainer.test()


@pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's limits on another process.")
def test_a_refused_write_is_reported_and_keeps_the_frames(scheduler, cpu):
    def limit_files(size):
        for pid in scheduler.lane.pids:
            psutil.Process(pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    arms = scheduler.store.add_run(Comparison.of(replace(QUICK, seed=99), ["gdvm"]), cpu).arms
    left_by_kills = set(scheduler.store.root.rglob("*.partial"))
    limit_files(50_000)  # Room for a frame, not for the weights.
    (status,) = scheduler.train(arms)
    limit_files(psutil.RLIM_INFINITY)
    assert (status.state, status.frames) == ("failed", len(arms[0].steps))
    assert "Cannot write to" in status.message
    assert set(scheduler.store.root.rglob("*.partial")) <= left_by_kills
    scheduler.retry(arms)
    assert states(scheduler.train(arms)) == ["done"]


def test_a_worker_that_cannot_start_is_explained(store, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise ImportError('a broken install')")
    monkeypatch.syspath_prepend(tmp_path)
    with Scheduler(store, 1) as broken, pytest.raises(TrainingError, match="could not start"):
        broken.devices()


def test_workers_end_when_their_parent_is_killed(until):
    script = (
        "from gdvm.runs.scheduler import Scheduler, Store\n"
        "scheduler = Scheduler(Store(), 1); scheduler.devices()\n"
        "print(*scheduler.lane.pids, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert until(gone)
