from types import SimpleNamespace

from gdvm.workers.queue import TURN, JobQueue, Priority

FOREVER = 1e9


def jobs(*names):
    return [SimpleNamespace(id=name, preview=1) for name in names]


def queue_of(*requests):
    queue = JobQueue()
    for number, (owner, names) in enumerate(requests):
        queue.ask(owner, f"tab {number}", jobs(*names), FOREVER)
    return queue


def test_people_get_slots_as_they_came_and_a_shared_arm_takes_one_slot():
    queue = queue_of(*((owner, ["cnn", owner]) for owner in "abcde"))
    wanted, places = queue.schedule(0, slots=3)
    assert list(wanted) == ["cnn", "a", "b", "c", "d", "e"]
    assert places == {"c": 1, "d": 2, "e": 3}
    queue.forget("a")
    assert queue.schedule(1, slots=3)[1] == {"d": 1, "e": 2}


def test_a_comparisons_arms_get_their_slots_together():
    assert queue_of(("a", "x"), ("b", "pqru"), ("c", "st")).schedule(0, slots=2)[1] == {
        "s": 1,
        "t": 1,
    }


def test_everyones_first_run_comes_before_anyones_second():
    queue = queue_of(("greedy", "x"), ("greedy", "y"), ("greedy", "z"), ("late", "q"))
    assert queue.schedule(0, slots=2)[1] == {"y": 1, "z": 2}


def test_the_machines_own_user_never_waits():
    assert queue_of(("a", "x"), ("b", "y"), ("", "z")).schedule(0, slots=1)[1] == {"x": 1, "y": 2}


def test_changing_a_setting_keeps_ones_place():
    queue = queue_of(("a", "x"), ("b", "y"), ("c", "z"))
    queue.schedule(0, slots=1)
    queue.ask("b", "tab 1", jobs("w"), FOREVER)
    assert queue.schedule(1, slots=1)[1] == {"w": 1, "z": 2}


def test_a_long_run_goes_to_the_back_only_if_someone_waits():
    queue = queue_of(("a", "x"))
    queue.schedule(0, slots=1)
    assert queue.schedule(2 * TURN, slots=1)[1] == {}
    queue.ask("b", "tab", jobs("y"), FOREVER)
    queue.ask("c", "tab", jobs("z"), FOREVER)
    seated = []
    for now in (2 * TURN, 2.9 * TURN, 3.1 * TURN, 4.2 * TURN):
        wanted, places = queue.schedule(now, slots=1)
        seated += wanted.keys() - places.keys()
    assert seated == ["y", "y", "z", "x"]


def test_using_anothers_viewer_name_does_not_stop_their_run():
    queue = queue_of(("a", "x"))
    queue.ask("b", "tab 0", [], FOREVER)
    assert list(queue.schedule(0, slots=1)[0]) == ["x"]


def test_lapsed_and_failed_arms_give_up_their_slots():
    queue = queue_of(("a", "x"))
    queue.ask("b", "tab", jobs("y"), until=5)
    queue.ask("c", "tab", jobs("z"), FOREVER)
    wanted, places = queue.schedule(6, slots=1, failed={"x"})
    assert (list(wanted), places) == (["z"], {})


def test_work_in_the_background_is_scheduled_job_by_job_and_holds_no_place():
    queue = JobQueue()
    queue.ask("early", "seeds", jobs("p", "q", "r"), FOREVER, Priority.BACKGROUND)
    assert queue.schedule(0, slots=1, priority=Priority.BACKGROUND)[1] == {"q": 1, "r": 2}
    queue.ask("late", "tab", jobs("x"), FOREVER)
    queue.ask("early", "tab", jobs("y"), FOREVER)
    assert queue.schedule(1, slots=1)[1] == {"y": 1}
    assert queue.priorities(1, failed={"x", "y"}) == {Priority.BACKGROUND}


def seated(queue, now=0):
    """On two workers of the training lane."""
    wanted, places = queue.schedule(now, slots=8, preview_slots=6)
    return [name for name in wanted if name not in places]


def test_a_class_sees_motion_first_and_then_finishes_in_the_order_asked():
    names = [f"s{k}" for k in range(30)]
    queue = queue_of(*((name, ["cnn", name]) for name in names))
    done, ended, previews_ended = dict.fromkeys(["cnn", *names], 0.0), {}, {}
    now, tick, work = 0.0, 0.05, 10
    while running := seated(queue, now):
        now += tick
        for name in running:
            done[name] += tick * min(1, 2 / len(running))
            if done[name] >= work / 20:
                queue.previewed.add(name)
                previews_ended.setdefault(name, now)
            if done[name] >= work:
                queue.forget(name)
                ended[name] = now
    assert max(previews_ended.values()) < min(ended.values())
    assert [ended[name] for name in names] == sorted(ended[name] for name in names)
    bare = 31 * work / 2
    assert ended["s15"] < 0.65 * bare and ended["s29"] < 1.05 * bare


def test_a_new_setting_is_previewed_at_once_but_not_before_those_who_asked_earlier():
    queue = queue_of(*((name, name) for name in "abcdefghi"))
    assert seated(queue) == list("abcdefgh")
    queue.ask("c", "tab 2", jobs("x"), FOREVER)
    assert seated(queue) == list("abdefghi")
    queue.previewed |= set("defghi")
    assert seated(queue) == list("abx")
    queue.previewed.add("x")
    assert queue.schedule(0, slots=8, preview_slots=6)[1]["x"] == 1


def test_the_teachers_panels_all_train_and_leave_the_class_its_slots():
    queue = queue_of(("a", "x"), ("b", "y"), ("c", "z"), ("", "pqrs"))
    queue.previewed |= set("xyzpqrs")
    assert seated(queue) == list("pqrsxy")
