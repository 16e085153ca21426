import pytest

from gdvm.data import own
from gdvm.spec.recipe import word


@pytest.fixture
def compared(opened):
    """The cells of Compare's table, by the heading of their row."""

    def compare(*runs):
        table = opened("runs", run="_".join(run.id for run in runs)).table[0].value
        return {name: [cell.replace("\\", "") for cell in row] for name, row in table.iterrows()}

    return compare


def test_a_final_models_training_score_shares_no_row_with_a_test_score(
    store, upload, recorded, compared
):
    tested, final = recorded(upload()), recorded(own.everything(upload()))
    store.finish(tested.arms[0], {"test": {"accuracy": 0.6}})
    store.finish(final.arms[0], {"test": {"accuracy": 0.99}})
    rows = compared(tested, final)
    assert rows["Accuracy, GDVM"] == ["60.0%", "–"]
    assert rows["Accuracy, GDVM on its training examples"] == ["–", "99.0%"]


def test_own_data_is_named_by_its_title_and_how_it_was_read(upload, recorded, compared):
    rows = compared(recorded(upload(label="class")), recorded(upload(label="wet")))
    assert rows[word("data")] == [
        "plots (label 'class', without 'id')",
        "plots (label 'wet', without 'id')",
    ]
