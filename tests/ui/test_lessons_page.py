from gdvm import paths
from gdvm.lessons.worksheet import Attempt, Worksheet


def test_a_maps_training_that_fails_is_reported_and_retried_only_on_request(shared, opened):
    app = opened("lessons", lesson="6")
    app.radio[0].set_value(app.radio[0].options[0]).run()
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
    crossed(app, next(each for each in app.button if each.label.startswith("Erase")).click)
    assert app.radio[0].value is None


def test_a_rate_that_a_student_left_keeps_the_steps_schedule(shared, opened):
    (folder := paths.home() / "lessons").mkdir(parents=True)
    text = "---\nformat: 1\ntitle: Mine\n---\n## Step\n::: try\ncontrols: learning_rate\n:::"
    (folder / "mine.md").write_text(text)
    left = Attempt({"learning_rate": 0.03, "schedule": "settling"}, {})
    Worksheet(shared.store.root, "host").record("mine", "Step", left)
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
    watched = []
    shared.scheduler.watch = lambda _, arms, **__: watched.extend(arms)
    assert opened("lessons", lesson="mine").number_input[0].value == 7
    assert {arm.recipe.seed for arm in watched} == {7}
    assert Worksheet(shared.store.root, "host").progress("mine").controls == {"Step": {"seed": 7}}
