from types import SimpleNamespace

from gdvm.workers.queue import TURN, Line

FOREVER = 1e9


def arms(*names):
    return [SimpleNamespace(id=name) for name in names]


def line_of(*requests):
    line = Line()
    for number, (owner, names) in enumerate(requests):
        line.ask(owner, f"tab {number}", arms(*names), FOREVER)
    return line


def test_people_are_seated_as_they_came_and_a_shared_arm_takes_one_seat():
    line = line_of(*((owner, ["cnn", owner]) for owner in "abcde"))
    wanted, places = line.call(0, seats=3)
    assert list(wanted) == ["cnn", "a", "b", "c", "d", "e"]
    assert places == {"c": 1, "d": 2, "e": 3}
    line.forget("a")
    assert line.call(1, seats=3)[1] == {"d": 1, "e": 2}


def test_a_comparisons_arms_are_seated_together():
    assert line_of(("a", "x"), ("b", "pqr"), ("c", "st")).call(0, seats=2)[1] == {"s": 1, "t": 1}


def test_everyones_first_run_comes_before_anyones_second():
    line = line_of(("greedy", "x"), ("greedy", "y"), ("greedy", "z"), ("late", "q"))
    assert line.call(0, seats=2)[1] == {"y": 1, "z": 2}


def test_the_machines_own_user_never_waits():
    assert line_of(("a", "x"), ("b", "y"), ("", "z")).call(0, seats=1)[1] == {"x": 1, "y": 2}


def test_changing_a_setting_keeps_ones_place():
    line = line_of(("a", "x"), ("b", "y"), ("c", "z"))
    line.call(0, seats=1)
    line.ask("b", "tab 1", arms("w"), FOREVER)
    assert line.call(1, seats=1)[1] == {"w": 1, "z": 2}


def test_a_long_run_goes_to_the_back_only_if_someone_waits():
    line = line_of(("a", "x"))
    line.call(0, seats=1)
    assert line.call(2 * TURN, seats=1)[1] == {}
    line.ask("b", "tab", arms("y"), FOREVER)
    line.ask("c", "tab", arms("z"), FOREVER)
    seated = []
    for now in (2 * TURN, 2.9 * TURN, 3.1 * TURN, 4.2 * TURN):
        wanted, places = line.call(now, seats=1)
        seated += wanted.keys() - places.keys()
    assert seated == ["y", "y", "z", "x"]


def test_using_anothers_viewer_name_does_not_stop_their_run():
    line = line_of(("a", "x"))
    line.ask("b", "tab 0", [], FOREVER)
    assert list(line.call(0, seats=1)[0]) == ["x"]


def test_lapsed_and_failed_arms_give_up_their_seats():
    line = line_of(("a", "x"))
    line.ask("b", "tab", arms("y"), until=5)
    line.ask("c", "tab", arms("z"), FOREVER)
    wanted, places = line.call(6, seats=1, failed={"x"})
    assert (list(wanted), places) == (["z"], {})
