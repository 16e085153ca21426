from functools import partial

import pytest

from gdvm import paths
from gdvm.classroom.votes import Topic, Votes
from gdvm.lessons.worksheet import Worksheet
from gdvm.runs.status import stored_status
from gdvm.server import votes, worksheets
from gdvm.server.access import Visitor
from gdvm.ui import shell
from gdvm.views.lab_link import LabLink


def test_a_projections_training_that_fails_is_reported_and_retried_only_on_request(shared, opened):
    (folder := paths.home() / "lessons").mkdir(parents=True)
    unrecorded = "::: maps\nsettings: n_train=123\n:::"
    (folder / "mine.md").write_text(f"---\nformat: 2\ntitle: Mine\n---\n## Step\n{unrecorded}")
    app = opened("lessons", lesson="mine")
    shared.scheduler.failures = dict.fromkeys(shared.store.arm_ids(), "The disk is full")
    assert [error.value for error in app.run().error] == ["The disk is full"]
    next(button for button in app.button if button.label == "Try again").click().run()
    assert not app.error
    assert shared.scheduler.failures == {}


def test_a_late_message_neither_turns_the_lesson_back_nor_restores_an_erased_answer(
    opened, crossed
):
    app = opened("lessons", lesson="1", step="99")
    crossed(app, app.button("lessons-next").click)
    assert app.selectbox[0].value.startswith("2-")

    app.radio[0].set_value(app.radio[0].options[0]).run()
    crossed(app, next(button for button in app.button if button.label.startswith("Erase")).click)
    assert app.radio[0].value is None


def test_a_rate_that_a_student_left_keeps_the_steps_schedule(shared, opened):
    (folder := paths.home() / "lessons").mkdir(parents=True)
    text = "---\nformat: 1\ntitle: Mine\n---\n## Step\n::: try\ncontrols: learning_rate\n:::"
    (folder / "mine.md").write_text(text)
    Worksheet(shared.store.root, "host").keep_controls("mine", "Step", {"learning_rate": 0.03})
    opened("lessons", lesson="mine")
    recipes = [shared.store.arm(name).recipe for name in shared.store.arm_ids()]
    assert {(recipe.learning_rate, recipe.schedule) for recipe in recipes} == {(0.03, "settling")}


def write_lesson(text):
    (folder := paths.home() / "lessons").mkdir(parents=True, exist_ok=True)
    (folder / "mine.md").write_text(f"---\nformat: 1\ntitle: Mine\n---\n## Step\n{text}")


def test_a_prediction_stays_on_the_page_when_the_teacher_corrects_it(opened):
    write_lesson("::: predict\nWich?\n- [x] The frist\n- [ ] The other\n:::")
    app = opened("lessons", lesson="mine")
    app.radio[0].set_value("The frist").run()
    write_lesson("::: predict\nWhich?\n- [x] The first\n- [ ] The other\n:::")
    assert opened("lessons", lesson="mine").radio[0].value == "The first"


def test_a_new_session_takes_up_the_run_that_was_still_training(shared, opened):
    write_lesson("::: try\nsettings: data=moons\ncontrols: seed\n:::")
    opened("lessons", lesson="mine").number_input[0].set_value(7).run()
    requested = []
    shared.scheduler.request = lambda _, arms, **__: requested.extend(arms)
    assert opened("lessons", lesson="mine").number_input[0].value == 7
    assert {arm.recipe.seed for arm in requested} == {7}
    assert Worksheet(shared.store.root, "host").progress("mine").controls == {"Step": {"seed": 7}}


def test_the_recordings_row_is_trained_again_here_once_the_student_trains(shared, opened):
    def sources():
        attempts = worksheets.of(Visitor("host", True)).progress("mine").trials["Step"]
        return [(attempt.settings["seed"], attempt.is_recording) for attempt in attempts]

    def finish_all_arms():
        """Each arm gets a recorded arm's frames, which is quicker than training it."""
        for arm in map(store.arm, store.arm_ids()):
            for step in arm.steps:
                store.add_frame(arm, store.frame(recorded, step))
            store.finish(arm, store.outcome(recorded))

    store, recorded = shared.store, LabLink().recording(LabLink().require({})).arms[1]
    shared.scheduler.status = partial(stored_status, store)
    write_lesson("::: try\ncontrols: seed\ntable: gdvm.accuracy\n:::")
    app = opened("lessons", lesson="mine")
    assert sources() == [(0, True)] and not app.toast
    assert "rounds differently" in app.number_input[0].set_value(1).run().toast[0].value
    finish_all_arms()
    assert not app.run().toast and sources() == [(0, True), (1, False)]
    finish_all_arms()
    assert not app.run().exception and sources() == [(0, False), (1, False)]
    app.number_input[0].set_value(0).run()
    opened("lessons", lesson="mine")
    assert sources() == [(1, False), (0, False)]


PREDICTION = "::: predict\nWhich?\n- [x] This\n- [ ] That\n:::\n"


@pytest.fixture
def student(shared, monkeypatch):
    """Ann's worksheet. She is the visitor, in a room with no vote yet."""
    who, room = Visitor("student-ann", False), Votes()
    monkeypatch.setattr(shell, "visitor", lambda: who)
    monkeypatch.setattr(votes, "current", lambda: room)
    (sheet := worksheets.of(who)).sign("Ann")
    return sheet


def topic():
    ((_, question),) = worksheets.lessons().find("mine").predictions
    return Topic("mine", question.key)


def test_a_voter_waits_for_the_answer_unless_they_choose_to_go_on(shared, opened, student):
    write_lesson(f"{PREDICTION}Onwards")
    votes.current().start(topic())
    app = opened("lessons", lesson="mine").radio[0].set_value("That").run()
    assert "Your vote is in" in app.info[0].value and not app.radio[0].disabled
    (download,) = app.session_state["offers"].downloads.values()
    assert b"That" in download.make() and b"Expected" not in download.make()
    next(button for button in app.button if button.label == "Go on without waiting").click().run()
    assert "The answer: **This**" in app.info[0].value and app.radio[0].disabled


def test_a_prediction_is_final_once_revealed_even_on_a_page_that_has_not_heard(opened, student):
    write_lesson(f"{PREDICTION}::: clouds\n:::")
    app = opened("lessons", lesson="mine").radio[0].set_value("That").run()
    votes.current().start(topic())
    assert not app.run().info  # She had answered before the vote, so she is not held.
    votes.current().reveal(topic(), votes.voters())
    app.radio[0].set_value("This").run()
    assert (app.radio[0].value, app.radio[0].disabled) == ("That", True)


def test_the_tally_keeps_the_answer_until_it_is_revealed_and_a_new_code_starts_afresh(
    opened, student, monkeypatch
):
    write_lesson(PREDICTION)
    opened("lessons", lesson="mine").radio[0].set_value("That").run()
    lesson, room = worksheets.lessons().find("mine"), votes.current()

    def tally():
        counted = room.tally(lesson, lesson.predictions[0][1], votes.voters())
        return counted["counts"], counted["right"]

    assert tally() == ([0, 1], None)
    room.reveal(topic(), [])
    assert tally() == ([0, 1], 0)
    monkeypatch.setattr(votes, "cohort", lambda: "another")
    assert tally()[0] == [0, 0] and b"Ann" in worksheets.gradebook()


def test_homework_trains_a_seed_of_ones_own_and_tells_no_answer(shared, opened, student):
    claim = "::: claim\nIt is this.\ncheck: cnn.loss > 0\n:::"
    write_lesson(f"{PREDICTION}::: try\nsettings: data=moons\n:::\n{claim}")
    path = paths.home() / "lessons" / "mine.md"
    path.write_text(path.read_text().replace("title", "seed: own\nanswers: withheld\ntitle"))
    student.explain("mine", "Step")
    app = opened("lessons", lesson="mine").radio[0].set_value("This").run()
    assert not (app.success or app.info) and "It is this" not in str([*app.markdown.values])
    seeds = {shared.store.arm(name).recipe.seed for name in shared.store.arm_ids()}
    assert seeds == {Worksheet(shared.store.root, "student-ann").seed} != {0}
