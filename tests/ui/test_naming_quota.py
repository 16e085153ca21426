from gdvm import Recipe
from gdvm.classroom import limits
from gdvm.server.access import Visitor
from gdvm.training.comparison import Comparison
from gdvm.ui import shell


def test_a_student_cannot_name_a_run_that_does_not_fit_the_quota(store, cpu, opened, monkeypatch):
    ann = Visitor("ann", False)
    monkeypatch.setattr(shell, "visitor", lambda: ann)
    run = store.add_run(Comparison.of(Recipe(data="moons"), ["gdvm"]), cpu)
    ann.shelf.add(run)
    app = opened("runs", run=run.id)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "RUNS_MEGABYTES", 1)
        app.text_input[0].input("mine").run()
    assert "1 MB for runs" in app.error[0].value
    assert ann.shelf.name(run.id) == ""
    app.text_input[0].input("mine").run()
    assert ann.shelf.name(run.id) == "mine"
