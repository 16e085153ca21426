"""Real worker processes, with jobs that start quickly."""

import errno
import os
import subprocess
import sys
import time

import psutil
import pytest

from gdvm import InputError, TrainingError
from gdvm.data.own import Ambiguous
from gdvm.data.own.formats.files import Unreadable
from gdvm.workers.failure import KilledError, WithdrawnError
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane
from gdvm.workers.queue import Priority


@pytest.fixture
def lane():
    with Lane("test", slots=2) as started:
        yield started


def sample(name, *args):
    return Job(f"tests.workers.sample_jobs:{name}", args)


def steps(lane, job):
    progress = lane.progress.get(job.id)
    return progress.done if progress else 0


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_run_in_one_other_process_whatever_they_print_or_carry(lane):
    pid, large = lane.run(Job("os:getpid")), bytes(range(256)) * 40_000
    assert lane.run(Job("builtins:print", ("noise",))) is None
    assert lane.run(Job("builtins:bytes", (large,))) == large
    assert [pid] == lane.pids != [os.getpid()]


@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (InputError("Name a column."), InputError, "^Name a column.$"),
        (
            Unreadable("a.csv", "empty", "Fill it."),
            Unreadable,
            "^Cannot read a.csv: empty. Fill it.$",
        ),
        (OSError(errno.EIO, "Bad disk"), TrainingError, "read or written: Bad disk"),
        (MemoryError(), TrainingError, "test process ran out of memory"),
        (KeyError("bug"), TrainingError, "test process failed with KeyError"),
    ],
)
def test_a_failure_arrives_in_words_for_the_user_and_the_worker_goes_on(lane, error, kind, message):
    pid = lane.run(Job("os:getpid"))
    with pytest.raises(kind, match=message):
        lane.run(sample("fail", error))
    assert lane.run(Job("os:getpid")) == pid


def test_a_question_back_keeps_its_options(lane):
    with pytest.raises(Ambiguous) as raised:
        lane.run(sample("fail", Ambiguous("Which mark?", "decimal", ".,")))
    assert (raised.value.choice, raised.value.options) == ("decimal", (".", ","))


def test_a_killed_worker_fails_its_job_and_the_next_job_gets_a_new_one(lane, until):
    future = lane.submit(sample("count_alone"))
    until(lambda: future.progress)
    (pid,) = lane.pids
    psutil.Process(pid).kill()
    with pytest.raises(KilledError, match="test process stopped unexpectedly"):
        future.result(60)
    assert lane.run(Job("os:getpid")) != pid


def test_jobs_wait_in_order_and_can_be_withdrawn_before_or_after_they_begin(until):
    with Lane("test") as lane:
        jobs = [sample("count_alone"), sample("count_alone"), Job("math:factorial", (5,))]
        running, waiting, last = map(lane.submit, jobs)
        assert [lane.places.get(job.id) for job in jobs] == [None, 1, 2]
        until(lambda: running.progress)
        lane.withdraw(jobs[1].id)
        lane.withdraw(jobs[0].id)
        assert last.result(60) == 120
        assert [type(future.exception(60)) for future in (running, waiting)] == [WithdrawnError] * 2
        assert waiting.progress is None


def test_generators_share_a_worker_until_their_lease_ends(lane, until):
    jobs = [sample("count_in_turns"), sample("count_in_turns")]
    lane.request("viewer", jobs, lease=600)
    until(lambda: all(steps(lane, job) > 3 for job in jobs))
    assert len(lane.pids) == 1
    lane.request("viewer", jobs, lease=0.05)
    until(lambda: not lane.progress)
    assert not lane.failures


def test_an_idle_job_gives_way_to_a_request_in_any_lane_and_then_runs_again(lane, until):
    ahead, urgent = sample("count_in_turns"), sample("count_alone")
    lane.request("ahead", [ahead], 600, priority=Priority.IDLE)
    until(lambda: steps(lane, ahead))
    with Lane("other") as other:
        future = other.submit(urgent)
        assert not lane.wanted
        until(lambda: future.progress and future.progress.done > 20)
        assert not steps(lane, ahead)
        other.withdraw(urgent.id)
        assert until(lambda: steps(lane, ahead))


def test_an_idle_job_that_someone_asks_for_goes_on_without_a_restart(lane, until):
    job, heard = sample("count_in_turns"), []
    lane.listeners.append(lambda _, progress: heard.append(progress.done))
    lane.request("ahead", [job], 600, priority=Priority.IDLE)
    until(lambda: len(heard) > 5)
    lane.request("viewer", [job], 600)
    until(lambda: len(heard) > 30)
    assert heard[:30] == list(range(1, 31))


def test_a_busy_lane_holds_up_no_other(lane, until):
    future = lane.submit(sample("count_alone"))
    until(lambda: future.progress)
    with Lane("other") as other:
        assert other.run(Job("math:factorial", (4,))) == 24
    assert not future.done()


def test_an_unused_worker_is_stopped_and_comes_back_on_need(until):
    with Lane("test", idle=0.05) as lane:
        pid = lane.run(Job("os:getpid"))
        until(lambda: is_gone(pid))
        assert lane.run(Job("os:getpid")) != pid


def test_a_worker_stays_for_the_next_job_until_its_idle_time_is_over():
    with Lane("test", idle=600) as lane:
        pid = lane.run(Job("os:getpid"))
        time.sleep(0.3)
        assert lane.run(Job("os:getpid")) == pid


def test_a_warm_worker_is_there_before_any_job_and_is_replaced_when_killed(until):
    with Lane("test", warm_up="os:getpid") as lane:
        lane.keep_warm()
        (first,) = lane.pids
        assert lane.warm_up_result() == first
        psutil.Process(first).kill()
        until(lambda: lane.warm_up_result() != first)
        assert lane.run(Job("os:getpid")) == lane.warm_up_result()


def test_a_workers_own_workers_end_with_it(lane, until):
    future = lane.submit(sample("start_a_worker_and_count"))
    inner = until(lambda: future.progress).detail
    assert not is_gone(inner)
    psutil.Process(*lane.pids).kill()
    assert until(lambda: is_gone(inner))


def test_training_and_studies_import_none_of_the_apps_libraries():
    modules = "runs.training_job studies.executors.jobs studies.grid.client studies.verdict.client"
    imports = ", ".join(f"gdvm.{name}" for name in modules.split())
    code = f"import sys, {imports}; print({{'streamlit', 'plotly', 'umap'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_gpu_fault_ends_its_job_and_the_others_go_on_in_a_new_process(lane, until):
    bystander = sample("count_in_turns")
    lane.request("viewer", [bystander], lease=600)
    until(lambda: steps(lane, bystander))
    (pid,) = lane.pids
    with pytest.raises(TrainingError, match="The GPU failed"):
        lane.run(sample("fail", RuntimeError("CUDA error: an illegal memory access")))
    until(lambda: is_gone(pid))
    assert until(lambda: steps(lane, bystander))
    assert not lane.failures
