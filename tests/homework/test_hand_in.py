from pathlib import Path

import pandas as pd
import pytest

import gdvm
from gdvm.lessons import collect
from tests.harness.logs import Tab, graded, worksheet

SAMPLE = Path(__file__).parents[1] / "samples" / "hand-in-homework-2.html"


def doubled(values):
    return 2 * values


def wrong_kl(mu, log_var):
    return doubled(gdvm.GaussianLayer.kl(mu, log_var).sum(dim=1))  # </pre><script>


class Shrink(gdvm.Method):
    def loss(self, model, x, y):
        return model.task_loss(model.head(model.encode(x)[0] / 2), y)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record_of(path):
    (submission,), _ = collect.read(path, [])
    assert submission.notes == []
    return submission.record


def test_homework_joins_the_lessons_of_its_name_with_each_result_and_its_source(tmp_path):
    tab = Tab(worksheet(tmp_path, "one"), "Zoë Ng")
    asked = {"lesson": "mine", "step": "s", "number": 1, "question": "q", "words": "Why?"}
    tab.add("answer", **asked, options=[], seed=None, answer="Because.", after=[])
    path = gdvm.hand_in(" zoë  ng", reparameterize=gdvm.GaussianLayer.sample, kl=wrong_kl)
    (row,) = graded(tab.record, record_of(path))
    assert row["mine, step 1: Why?"] == "Because."
    assert row["homework: exercises passed"] == "1"
    assert row["homework: kl"].startswith("not passed: The factor ½ is missing")
    assert row["homework: loss"] == "not passed: Not handed in."
    assert "def wrong_kl" in row["homework: kl, source"]
    assert "return 2 * values" in row["homework: kl, source"]
    assert "<script>" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arms", "seeds", "conclusion", "verdict"),
    [
        (["CNN", "Shrink"], 3, "It lost.", "passed: It lost."),
        (["CNN", "Shrink"], 2, "It lost.", "not passed: The table must compare Shrink"),
        (["CNN", "Shrinking"], 5, "It lost.", "not passed: The table must compare Shrink"),
        (["CNN", "Shrink"], 5, " ", "not passed: The conclusion is missing."),
    ],
)
def test_a_regulariser_passes_by_being_tested_even_if_it_loses(arms, seeds, conclusion, verdict):
    table = pd.DataFrame({"seeds": seeds, "mean": [90.0, 70.0]}, index=arms)
    path = gdvm.hand_in("A", regulariser=Shrink, table=table, conclusion=conclusion)
    (row,) = graded(record_of(path))
    assert row["homework: regulariser"].startswith(verdict)


def test_a_name_is_needed_and_cannot_leave_the_folder(tmp_path):
    with pytest.raises(gdvm.InputError, match="Give your name"):
        gdvm.hand_in(" ")
    assert gdvm.hand_in("../a/b") == tmp_path.resolve() / "a-b-gdvm-homework.html"


def test_a_stored_homework_file_is_still_graded():
    (row,) = graded(record_of(SAMPLE))
    assert (row["student"], row["homework: exercises passed"]) == ("Zoë New", "1")
    assert row["homework: kl"].startswith("not passed: The factor ½ is missing")
    assert "def reparameterize(mu, log_var):" in row["homework: reparameterize, source"]
