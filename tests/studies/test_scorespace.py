import json
from pathlib import Path

import numpy as np
import pytest

from gdvm import InputError, cli
from gdvm.data.dataset import Dataset, Split
from gdvm.data.sequences.generated import generate
from gdvm.runs.store import Store
from gdvm.scorespace.settings import ModelSettings
from gdvm.studies.scorespace import finished, protocol, showcase_job, sources, splits, tables
from gdvm.studies.scorespace.results import read as read_results
from gdvm.studies.scorespace.splits import Examples
from scripts import build_score_spaces

SAMPLE = Path(__file__).parents[1] / "samples" / "score-spaces-1.json"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GDVM_HOME", str(tmp_path / "home"))


@pytest.fixture
def one_model(monkeypatch):
    def only(train):
        structure = "gmm" if train.kind == "vectors" else "left-to-right"
        return [ModelSettings(structure, 2, max_iter=3)]

    monkeypatch.setattr(protocol, "candidates", only)


def strings(path, n, seed):
    generated = generate("bases", n, seed)
    path.write_text(
        "".join(f"c{y},{s}\n" for s, y in zip(generated.samples, generated.y, strict=True))
    )
    return path


@pytest.mark.parametrize("seed", range(3))
def test_copies_stay_on_one_side_and_training_has_every_class(seed):
    groups = np.random.default_rng(seed).integers(60, size=200)
    whole = Examples([*map(str, groups), "rare"], np.append(groups % 3, 3))
    for train, held in (splits.held_out(whole, seed), *splits.folds(whole, 3, seed)):
        assert not set(train.samples) & set(held.samples)
        assert len(train.y) + len(held.y) == 201
        assert (set(train.y), set(held.y)) == ({0, 1, 2, 3}, {0, 1, 2})


def test_a_tables_row_that_equals_a_test_row_leaves_training(monkeypatch):
    x, y = np.arange(20, dtype=np.float32)[:, None], np.arange(20) % 2
    data = Dataset(
        ("a", "b"), Split(x[:10], y[:10]), Split(x[10:15], y[10:15]), Split(x[14:], y[14:])
    )
    monkeypatch.setattr(sources.catalogue, "load", lambda name: data)
    ((train, test),) = sources.of_table("moons").splits
    assert (np.ravel(train.samples).tolist(), len(test.y)) == (list(range(14)), 6)


def test_test_labels_have_no_say_in_what_is_chosen():
    generated = generate("bases", 60, 0)
    train, test = splits.held_out(Examples([s[:8] for s in generated.samples], generated.y), 0)
    honest, wrong = (
        protocol.trial(train, Examples(test.samples, y), 2, 0) for y in (test.y, test.y * 0 - 1)
    )
    assert [o[:3] for o in honest.values()] == [o[:3] for o in wrong.values()]
    assert {outcome.accuracy for outcome in wrong.values()} == {0}
    assert honest["picked"].validation == max(outcome.validation for outcome in honest.values())


def test_a_test_file_is_matched_by_class_name_and_its_copies_leave_training(tmp_path):
    (train := tmp_path / "a.txt").write_text("a,AAAACC\nb,CCCCAA\nc,ACACAC\n")
    (test := tmp_path / "b.txt").write_text("c,ACACAC\nz,CACACA\nb,CCCCUA\n")
    source = sources.of_sequences(train, test)
    ((left, tested),) = source.splits
    assert (left.samples, tested.y.tolist()) == (["AAAACC", "CCCCAA"], [2, -1, 1])
    assert source.notes[-2].endswith("so ignored: U.")
    assert source.notes[-1].endswith("always wrong: z.")
    with pytest.raises(InputError, match="also in"):
        sources.of_sequences(train, train)


def test_the_command_studies_strings_and_resumes(tmp_path, capsys, monkeypatch, one_model):
    train, test = strings(tmp_path / "a.data", 60, 0), strings(tmp_path / "b.data", 60, 1)
    command = ["study", str(train), "--test", str(test), "--json"]
    assert cli.main([*command, "--results", str(tmp_path / "r.json")]) == 0
    printed = capsys.readouterr()
    first = json.loads(printed.out)
    ((name, stored),) = finished.stored(Store()).items()
    assert f"Study {name} is on the Studies page" in printed.err
    assert tables.records(stored) == first
    assert (len(first), first[0]["method"]) == (19, "MAP")
    assert first[0]["mean"] > 60
    assert tables.records(read_results(tmp_path / "r.json")) == first
    monkeypatch.setattr(protocol, "trial", None)
    assert cli.main(command) == 0
    assert json.loads(capsys.readouterr().out) == first


def test_the_command_studies_a_table_when_asked(tmp_path, capsys, one_model):
    x = np.random.default_rng(0).normal(size=(40, 2)) + [[0, 0], [20, 20]] * 20
    rows = (f"{a},{b},{'ab'[i % 2]}\n" for i, (a, b) in enumerate(x))
    (table := tmp_path / "t.csv").write_text("width,height,label\n" + "".join(rows))
    assert cli.main(["study", str(table), "--score-spaces", "--splits", "2"]) == 0
    assert capsys.readouterr().out.splitlines()[3].split()[:4] == ["MAP", "100.0", "±", "0.0"]


def test_a_table_that_comes_with_a_test_part_is_tested_on_it(tmp_path, one_model):
    x = np.random.default_rng(0).normal(size=(40, 2))
    parts = ["train"] * 26 + ["test"] * 14
    rows = (f"{a},{b},{parts[i]},{'ab'[i % 2]}\n" for i, (a, b) in enumerate(x))
    (table := tmp_path / "t.csv").write_text("width,height,split,label\n" + "".join(rows))
    results = tmp_path / "r.json"
    command = ["study", str(table), "--score-spaces", "--quick", "--results", str(results)]
    assert cli.main(command) == 0
    (split,) = read_results(results)["splits"]
    assert (split["n_train"], split["n_test"]) == (26, 14)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "enough different examples"),
        (["--test", "nowhere"], "Cannot read nowhere"),
        (["--backbone", "dinov2-small"], "is for images"),
    ],
)
def test_the_command_explains_what_it_cannot_study(tmp_path, capsys, flags, message):
    assert cli.main(["study", str(strings(tmp_path / "a.data", 3, 0)), *flags]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["mine.toml", "mine.txt"])
def test_a_studys_file_is_never_taken_for_labelled_strings(tmp_path, capsys, name):
    (path := tmp_path / name).write_text('extends = "beta-sweep"\nvalidation = "neither"\n')
    assert cli.main(["study", str(path)]) == 2
    assert "validation must be one of" in capsys.readouterr().err


def test_results_of_format_1_give_means_and_paired_errors():
    results = read_results(SAMPLE)  # MAP has 80% and 90%; the picked method 85% and 91%.
    assert tables.accuracy(results, "map") == pytest.approx((85, 5))
    assert tables.gain(results, "picked") == pytest.approx((3, 2))
    one = results | {"splits": results["splits"][:1]}
    assert tables.accuracy(one, "map") == pytest.approx((80, 4))


def test_the_manuals_tables_are_those_of_the_recorded_results():
    text = build_score_spaces.PAGE.read_text(encoding="utf-8")
    assert build_score_spaces.with_tables(text.replace("| MAP |", "| other |")) == text


def accuracies(data, model, k):
    shown = showcase_job.build(data, model, k, "fs", 1)
    return {use: score.accuracy for use, score in shown.scores.items()}


def test_the_lessons_claims_about_spirals_and_blobs_hold():
    one, three, eight = (accuracies("spirals", "gmm", k) for k in (1, 3, 8))
    assert one["map"] < 0.5 < 0.97 < eight["map"]
    assert three["weighted"] > three["map"] + 0.05
    for fitting in (eight, accuracies("blobs", "gmm", 3)):
        assert abs(fitting["weighted"] - fitting["map"]) < 0.02


def test_the_lessons_claims_about_strokes_hold():
    assert max(accuracies("strokes", "gmm", 4).values()) < 0.7
    ordered = accuracies("strokes", "left-to-right", 4)
    assert min(ordered["map"], ordered["weighted"]) > 0.85
