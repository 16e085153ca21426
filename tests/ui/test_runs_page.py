from gdvm import Recipe
from gdvm.runs.shelf import Shelf
from gdvm.training.comparison import Comparison


def test_a_name_is_tidied_or_refused_and_a_late_message_does_not_repeat_it(
    store, cpu, opened, crossed
):
    shelf = Shelf(store)
    other, run = (
        store.add_run(Comparison.of(Recipe(data="moons", seed=k), ["gdvm"]), cpu) for k in (1, 2)
    )
    shelf.add(other, "taken")
    app = opened("runs", run=run.id)
    app.text_input[0].input(" my   run ").run()
    assert app.text_input[0].value == shelf.name(run.id) == "my run"
    app.text_input[0].input("Taken").run()
    assert "Choose another name" in app.error[0].value
    assert app.text_input[0].value == "my run"

    crossed(app, next(each for each in app.button if each.label == "Delete this run").click)
    assert not app.error
    assert [each.run for each in shelf.references()] == [other.id]
