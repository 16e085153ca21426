"""The Lessons page's address, and its routes, asked as its scripts ask them."""

from functools import partial
from urllib.parse import parse_qsl

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm import paths
from gdvm.runs.status import stored_status
from gdvm.server import routes, worksheets
from gdvm.server.access import Visitor
from gdvm.views.lab_link import LabLink

PREDICTION = "::: predict\nWhich?\n- [x] This\n- [ ] That\n:::\n"
ANN = Visitor("student-ann", False)


@pytest.fixture
def client(shared):
    return TestClient(Starlette(routes=routes.build("")))


@pytest.fixture
def ask(client):
    def post(route, **order):
        usual = {"lesson": "mine", "step": "Step", "viewer": "v", "seed": None, "after": None}
        return client.post(f"/api/lessons/{route}", json=usual | {"place": {}} | order).json()

    return post


def write_lesson(text, header=""):
    (folder := paths.home() / "lessons").mkdir(parents=True, exist_ok=True)
    (folder / "mine.md").write_text(f"---\nformat: 1\n{header}title: Mine\n---\n## Step\n{text}")


def on_screen(answer):
    """The part of an order that names the run which `answer` opened."""
    return {"state": answer["view"]["settings"], "after": answer["view"]["run"]["id"]}


def recipes(store):
    return [store.arm(name).recipe for name in store.arm_ids()]


def finish_all_arms(store):
    """Each arm gets a recorded arm's frames, which is quicker than training it."""
    recorded = LabLink().recording(LabLink().require({})).arms[1]
    for arm in map(store.arm, store.arm_ids()):
        for step in arm.steps:
            store.add_frame(arm, store.frame(recorded, step))
        store.finish(arm, store.outcome(recorded))


def logged(settings, values):
    blank = {"lesson": "mine", "step": "Step", "number": 1, "controls": [], "results": {}}
    source = {"run": "0" * 16, "is_recording": False, "clouds": None, "link": ""}
    return blank | source | {"settings": settings, "values": values}


def test_a_link_may_name_a_lesson_by_its_number_and_a_step_beyond_its_last(shared, opened):
    opened("lessons", lesson="4", step="99", beta="3")
    place = shared.views["lesson/in_app"].data["place"]
    last = len(worksheets.lessons().find("4").steps)
    assert place["lesson"].startswith("4-") and (place["step"], place["beta"]) == (str(last), "3")


def test_a_projections_training_that_fails_is_reported_and_retried_only_on_request(shared, ask):
    write_lesson("::: maps\nsettings: n_train=123\n:::")
    after = ask("projections")["trainedRun"]
    shared.scheduler.failures = dict.fromkeys(shared.store.arm_ids(), "The disk is full")
    assert ask("projections", after=after) == {"error": "The disk is full"}
    assert ask("projections", after=after, retry=True)["progress"][0] == 0
    assert shared.scheduler.failures == {}


def test_a_rate_that_a_student_left_keeps_the_steps_schedule(shared, ask):
    write_lesson("::: try\ncontrols: learning_rate\n:::")
    ask("run", place={"learning_rate": 0.03})
    trained = {(recipe.learning_rate, recipe.schedule) for recipe in recipes(shared.store)}
    assert trained == {(0.03, "settling")}


def test_a_place_moves_only_the_steps_own_controls(shared, ask):
    write_lesson("::: try\nsettings: data=moons\ncontrols: seed\n:::")
    (control,) = ask("run", place={"seed": "7", "epochs": "999"})["controls"]
    assert control["value"] == 7
    assert {recipe.seed for recipe in recipes(shared.store)} == {7}
    assert all(recipe.epochs != 999 for recipe in recipes(shared.store))
    assert "seed must be a whole number" in ask("run", place={"seed": "many"})["error"]


def test_a_view_parameter_changes_the_view_and_leaves_the_recording(shared, ask):
    write_lesson("::: try\nsettings: measure=cosine\n:::")
    first = ask("run")
    assert first["view"]["settings"]["measure"] == "cosine"
    second = ask("run", **on_screen(first), changes=[["poke", True], ["colour", "error"]])["view"]
    assert (second["settings"]["poke"], second["settings"]["colour"]) == (True, "error")
    assert second["run"]["recorded"] and not shared.store.arm_ids()
    assert not ask("run", **on_screen(first), changes=[["live", True]])["view"]["run"]["recorded"]


def test_the_recordings_row_is_trained_again_here_once_the_student_trains(shared, ask):
    shared.scheduler.status = partial(stored_status, shared.store)
    write_lesson("::: try\ncontrols: seed\ntable: gdvm.accuracy\n:::")
    opened = ask("run")
    recorded = ask("outcome", **on_screen(opened))["run"]
    moved = ask("run", **on_screen(opened), changes=[["seed", 1]])
    assert ask("outcome", **on_screen(moved)) == {"isFinal": False}
    finish_all_arms(shared.store)
    trained = ask("outcome", **on_screen(moved))["run"]
    runs = [recorded, trained]
    assert [(run["settings"]["seed"], run["is_recording"]) for run in runs] == [
        (0, True),
        (1, False),
    ]
    assert "is not counted" in ask("explanation", runs=runs)["figures"]

    assert ask("repeat", **on_screen(moved), runs=runs)["progress"]
    finish_all_arms(shared.store)
    repeated = ask("repeat", **on_screen(moved), runs=runs)["run"]
    assert (repeated["settings"]["seed"], repeated["is_recording"]) == (0, False)
    runs = [recorded, repeated, trained]
    assert ask("repeat", **on_screen(moved), runs=runs) == {}
    table = ask("explanation", runs=runs)["figures"]
    assert (table.count("<table>"), table.count("<tr")) == (1, 3)


def test_homework_trains_a_seed_of_ones_own_and_tells_no_answer(shared, client, ask, monkeypatch):
    monkeypatch.setattr(Visitor, "of", lambda _: ANN)
    claim = "::: claim\nA giveaway.\ncheck: cnn.loss > 0\n:::"
    header = "seed: own\nanswers: withheld\n"
    write_lesson(f"{PREDICTION}::: try\nsettings: data=moons\n:::\n{claim}", header)
    client.get("/api/answers")
    described = client.get("/api/lessons?lesson=mine")
    question, experiment = described.json()["steps"][0]["blocks"]
    assert question["right"] == "" and "giveaway" not in described.text
    ask("run", seed=experiment["seed"])
    assert {recipe.seed for recipe in recipes(shared.store)} == {worksheets.of(ANN).seed} != {0}

    write_lesson("::: ask\nWhich?\n- [x] A giveaway\n:::", header)
    refusal = client.get("/api/lessons?lesson=mine")
    assert refusal.status_code == 400 and "giveaway" not in refusal.text


def test_a_runs_link_opens_that_run_for_someone_with_another_seed(shared, client, ask):
    write_lesson("::: try\nsettings: data=mnist-small\ncontrols: beta\n:::", "seed: own\n")
    theirs = ask("run", seed=77, place={"beta": 3})
    finish_all_arms(shared.store)
    link = dict(parse_qsl(ask("outcome", **on_screen(theirs))["run"]["link"]))
    described = client.get("/api/lessons", params=link).json()
    (experiment,) = described["steps"][int(link["step"]) - 1]["blocks"]
    opened = ask("run", seed=experiment["seed"], place=link)
    assert opened["view"]["run"]["id"] == theirs["view"]["run"]["id"]


def test_runs_from_before_the_teacher_changed_n_train_are_not_averaged_in(ask):
    result = "It ended at {{ cnn.loss }}, and at {{ mean(cnn.loss, dropout == 0) }} without."
    write_lesson(f"::: try\ncontrols: dropout\n:::\n::: result\n{result}\n:::")
    runs = [
        logged({"n_train": n_train, "dropout": dropout}, {"dropout": dropout, "cnn.loss": loss})
        for n_train, dropout, loss in [(500, 0, 0.75), (100, 0, 0.25), (100, 0.5, 1.5)]
    ]
    assert ask("explanation", runs=runs)["results"] == [
        "<p>It ended at 1.5, and at 0.25 without.</p>\n"
    ]


def test_a_hand_in_has_a_still_of_each_arm_and_the_results_even_if_the_run_is_gone(ask):
    result = "::: result\nIt ended at {{ cnn.train_loss }}.\n:::"
    write_lesson(f"::: try\ncontrols: dropout\ntable: cnn.accuracy\n:::\n{result}")
    recorded = ask("outcome", **on_screen(ask("run")))["run"]
    picture = ask("exhibits", runs={"Step": [recorded]})["Step"]["picture"]
    assert (picture.count("<svg"), picture.count("h0")) == (2, 1000) and len(picture) < 20_000

    gone = logged({"n_train": 100, "dropout": 0.5}, {"cnn.train_loss": 0.25, "cnn.accuracy": 0.75})
    exhibit = ask("exhibits", runs={"Step": [gone]})["Step"]
    assert exhibit["picture"] == "" and "<td>75.0%</td>" in exhibit["figures"]
    assert exhibit["caption"] == "Trained live: examples 100, dropout 0.5."
    assert exhibit["results"] == ["<p>It ended at 0.25.</p>\n"]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ({"runs": []}, "needs a run"),
        ({"runs": [{}]}, "order.runs[0].lesson is missing"),
        ({"runs": [logged({"beta": [1]}, {})]}, "beta must be"),
        ({"runs": [logged({}, {})], "step": "Gone"}, "Reload the page"),
    ],
)
def test_an_order_that_cannot_be_explained_is_refused_with_its_cause(ask, order, message):
    write_lesson("::: try\ncontrols: beta\ntable: gdvm.kl\n:::")
    assert message in ask("explanation", **order)["error"]
