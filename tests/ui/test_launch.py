import pytest

from gdvm import InputError
from gdvm.runs.shelf import Shelf
from gdvm.ui import access, launch
from gdvm.ui.lab import controls as lab_controls


def test_a_run_that_a_student_is_refused_is_listed_for_nobody(shared):
    ann = access.Person("ann", False)
    small, large = (lab_controls.checked({"n_train": 3000, "epochs": n}) for n in (1, 500))
    run = launch.launch(small, "tab", None, ann)
    with pytest.raises(InputError, match="limit in class"):
        launch.launch(large, "tab", run, ann)
    assert [each.run for each in Shelf(shared.store, "ann").references()] == [run.id]
    assert Shelf(shared.store).references() == []
