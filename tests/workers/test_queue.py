from types import SimpleNamespace

from gdvm.workers.queue import TURN, JobQueue, Priority

FOREVER = 1e9


def jobs(*names):
    return [SimpleNamespace(id=name) for name in names]


def queue_of(*requests):
    queue = JobQueue()
    for number, (owner, names) in enumerate(requests):
        queue.ask(owner, f"tab {number}", jobs(*names), FOREVER)
    return queue


def test_people_are_seated_as_they_came_and_a_shared_arm_takes_one_seat():
    queue = queue_of(*((owner, ["cnn", owner]) for owner in "abcde"))
    wanted, places = queue.call(0, seats=3)
    assert list(wanted) == ["cnn", "a", "b", "c", "d", "e"]
    assert places == {"c": 1, "d": 2, "e": 3}
    queue.forget("a")
    assert queue.call(1, seats=3)[1] == {"d": 1, "e": 2}


def test_a_comparisons_arms_are_seated_together():
    assert queue_of(("a", "x"), ("b", "pqr"), ("c", "st")).call(0, seats=2)[1] == {"s": 1, "t": 1}


def test_everyones_first_run_comes_before_anyones_second():
    queue = queue_of(("greedy", "x"), ("greedy", "y"), ("greedy", "z"), ("late", "q"))
    assert queue.call(0, seats=2)[1] == {"y": 1, "z": 2}


def test_the_machines_own_user_never_waits():
    assert queue_of(("a", "x"), ("b", "y"), ("", "z")).call(0, seats=1)[1] == {"x": 1, "y": 2}


def test_changing_a_setting_keeps_ones_place():
    queue = queue_of(("a", "x"), ("b", "y"), ("c", "z"))
    queue.call(0, seats=1)
    queue.ask("b", "tab 1", jobs("w"), FOREVER)
    assert queue.call(1, seats=1)[1] == {"w": 1, "z": 2}


def test_a_long_run_goes_to_the_back_only_if_someone_waits():
    queue = queue_of(("a", "x"))
    queue.call(0, seats=1)
    assert queue.call(2 * TURN, seats=1)[1] == {}
    queue.ask("b", "tab", jobs("y"), FOREVER)
    queue.ask("c", "tab", jobs("z"), FOREVER)
    seated = []
    for now in (2 * TURN, 2.9 * TURN, 3.1 * TURN, 4.2 * TURN):
        wanted, places = queue.call(now, seats=1)
        seated += wanted.keys() - places.keys()
    assert seated == ["y", "y", "z", "x"]


def test_using_anothers_viewer_name_does_not_stop_their_run():
    queue = queue_of(("a", "x"))
    queue.ask("b", "tab 0", [], FOREVER)
    assert list(queue.call(0, seats=1)[0]) == ["x"]


def test_lapsed_and_failed_arms_give_up_their_seats():
    queue = queue_of(("a", "x"))
    queue.ask("b", "tab", jobs("y"), until=5)
    queue.ask("c", "tab", jobs("z"), FOREVER)
    wanted, places = queue.call(6, seats=1, failed={"x"})
    assert (list(wanted), places) == (["z"], {})


def test_work_in_the_background_is_seated_job_by_job_and_holds_no_place():
    queue = JobQueue()
    queue.ask("early", "seeds", jobs("p", "q", "r"), FOREVER, Priority.BACKGROUND)
    assert queue.call(0, seats=1, priority=Priority.BACKGROUND)[1] == {"q": 1, "r": 2}
    queue.ask("late", "tab", jobs("x"), FOREVER)
    queue.ask("early", "tab", jobs("y"), FOREVER)
    assert queue.call(1, seats=1)[1] == {"y": 1}
    assert queue.priorities(1, failed={"x", "y"}) == {Priority.BACKGROUND}
