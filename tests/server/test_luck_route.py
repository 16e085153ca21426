import pytest

from gdvm import InputError, Recipe
from gdvm.classroom import limits
from gdvm.runs.arm import Run
from gdvm.runs.shelf import Shelf
from gdvm.server import launch, luck
from gdvm.server.access import Visitor
from gdvm.spec.arm_spec import parse_arms
from gdvm.training.comparison import Comparison
from gdvm.views.lab_link import LabLink

QUICK = {"data": "moons", "n_train": 100, "epochs": 1}
LONG = {"data": "moons", "n_train": 1000, "epochs": 1000}


def started(post, settings):
    run = post("runs", {"settings": settings, "after": None})["run"]["id"]
    return {"settings": settings, "run": run}


def ended(post, until, order):
    return until(lambda: (answer := post("luck", order))["ended"] and answer)


def test_five_seeds_give_bands_and_words_and_list_no_run(post, scheduler, until):
    store, order = scheduler.store, started(post, QUICK)
    listed = Shelf(store).entries()
    answer = ended(post, until, order)
    assert (answer["seeds"], answer["share"], answer["failure"]) == (5, 1, None)
    assert answer["words"]["lines"]["cosine"][0][0].startswith("Against CNN, GDVM’s")
    assert Shelf(store).entries() == listed
    run = store.run(order["run"])
    seeds = [store.add_run(run.comparison.changed(seed=s), run.arms[0].device) for s in range(5)]
    finals = [
        store.frame(seed_run.arms[1], run.steps[-1]).metrics["accuracy"] for seed_run in seeds
    ]
    assert answer["bands"][1]["accuracy"][-1] == pytest.approx([min(finals), max(finals)], abs=1e-4)


def test_from_a_recording_all_five_seeds_are_trained_here(post, scheduler):
    link = LabLink()
    settings = link.edit(link.require({}), "luck", True)
    assert not link.recording_to_open(link.require({"luck": True}))
    assert not link.recording_to_open(link.edit(settings, "luck", False))
    recording = link.recording(settings)
    assert "other settings" in post("luck", {"settings": settings, "run": recording.id})["error"]
    before = set(scheduler.store.arm_ids())
    answer = post("luck", started(post, settings))
    assert (answer["seeds"], answer["total"], answer["words"]) == (0, 5, None)
    added = map(scheduler.store.arm, set(scheduler.store.arm_ids()) - before)
    assert sorted(arm.recipe.seed for arm in added) == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert "needs the Lab’s settings" in post("luck", [])["error"]


def test_the_seeds_wait_for_a_run_on_screen_stop_when_told_and_resume(post, scheduler, until):
    order = started(post, LONG)
    assert set(scheduler.lane.wanted) == {arm.id for arm in scheduler.store.run(order["run"]).arms}
    post("luck", order)
    scheduler.request("tab", [])
    until(lambda: post("luck", order)["share"] > 0)
    assert not post("luck", order)["waiting"]
    other = scheduler.store.run(started(post, LONG | {"seed": 9})["run"])
    assert set(scheduler.lane.wanted) == {arm.id for arm in other.arms}
    assert post("luck", order)["waiting"]
    post("luck", None)
    scheduler.request("tab", [])
    assert not scheduler.lane.wanted


def test_a_failed_seed_is_reported_and_can_be_tried_again(post, scheduler, until):
    order = started(post, QUICK | {"seed": 20})
    run = scheduler.store.run(order["run"])
    scheduler.lane.failures[luck.repeats(run)[2][0].id] = "The disk is full."
    answer = ended(post, until, order)
    assert (answer["seeds"], answer["failure"], answer["words"]) == (4, "The disk is full.", None)
    post("luck", order | {"retry": True})
    assert ended(post, until, order)["words"]


def test_seeds_that_diverge_are_named(post, until):
    settings = QUICK | {"epochs": 2, "arms": "cnn:learning_rate=1000,gdvm"}
    answer = ended(post, until, started(post, settings))
    assert "diverged at seeds 0, 1, 2, 3, 4" in answer["words"]["note"]
    assert answer["words"]["lines"]["euclidean"][0][1] == "too few seeds to tell"
    assert answer["bands"][0] == {} and answer["bands"][1]


def test_a_student_is_held_to_the_size_of_a_run_and_to_an_allowance(post, scheduler):
    def check(**settings):
        values = link.require(settings)
        return luck.check(link, values, launch.plan(link, values).id, student, "tab")

    link, student = LabLink(), Visitor("lucky", False)
    before = scheduler.store.arm_ids()
    with pytest.raises(InputError, match="limit in class is 10"):
        check(n_train=3000, epochs=500)
    assert scheduler.store.arm_ids() == before
    for seed in [*range(limits.PER_HOUR["luck checks"]), 0]:
        check(**LONG, seed=100 + seed)
    with pytest.raises(InputError, match="10 luck checks an hour"):
        check(**LONG, seed=200)
    luck.stop(student, "tab")


def test_arms_that_differ_in_their_seed_share_no_repeat(cpu):
    arms = parse_arms("cnn:seed=1,cnn")
    run = Run.plan(Comparison.of_arms(Recipe(**QUICK), arms), cpu)
    seeds = [arm.recipe.seed for repeat in luck.repeats(run) for arm in repeat]
    assert sorted(seeds) == list(range(2, 10))
    highest = Run.plan(Comparison.of(Recipe(**QUICK, seed=2**32 - 1)), cpu)
    assert [repeat[0].recipe.seed for repeat in luck.repeats(highest)] == [0, 1, 2, 3]
