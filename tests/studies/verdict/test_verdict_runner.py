"""Whole verdicts on small data, with two short splits and in this process."""

import io
import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score

from gdvm import InputError, Recipe
from gdvm.cli import main
from gdvm.data import catalogue, own
from gdvm.runs.shelf import Shelf
from gdvm.studies.executors import jobs, local
from gdvm.studies.executors.base import Executor
from gdvm.studies.grid import library, results
from gdvm.studies.verdict import class_scores, client, splits, verdict_runner
from gdvm.training import examples
from gdvm.training.devices import Device
from tests.harness.command import keys
from tests.harness.samples import sample


class Here(Executor):
    width = 1

    def __init__(self, store, *_, **__):
        super().__init__()
        self._store, self._surveys = store, [jobs.survey()]
        self.device = Device("cpu", "float32")

    def submit(self, name, order):
        self.answers.put((name, jobs.perform(order, self._store)))

    def __exit__(self, *_):
        pass


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    def short(name, design=splits.design):
        study = design(name)
        changes = {"epochs": 3, "learning_rate": 0.01}
        return replace(study, seeds=2, settings=study.settings | changes)

    monkeypatch.setattr(splits, "design", short)
    monkeypatch.setattr(jobs, "_TIMED", 0.001)
    monkeypatch.setattr(local, "Local", Here)


def table(rows, label=lambda a, b: "high" if a > 0 else "low"):
    points = np.random.default_rng(0).normal(size=(rows, 2))
    points += np.sign(points)
    return "\n".join(
        ["a,b,labels", *(f"{a:.4f},{b:.4f},{label(a, b)}" for a, b in points)]
    ).encode()


def keep(content, owner="host", name="mine.csv"):
    return own.keep(own.read({name: content}), owner)


def reach(name, shelf):
    return verdict_runner.VerdictRunner(name, shelf, Here(shelf.store)).run()


def test_the_command_gives_a_verdict_and_a_model_of_every_example(tmp_path, store, capsys):
    (path := tmp_path / "mine.csv").write_bytes(table(80))
    assert main(["study", str(path), "--label", "labels", "--json"]) == 0
    output, errors = capsys.readouterr()
    verdict = json.loads(output)
    by_split = re.findall(r"Split (\d) of 2, accuracy: GDVM ([\d.]+)%, CNN", errors)
    assert [split for split, _ in by_split] == ["1", "2"]
    mean = np.mean([float(score) for _, score in by_split])
    assert mean == pytest.approx(verdict["models"][0]["mean"], abs=0.06)
    assert set(sample("commands/verdict-keys.json")) <= keys(verdict)
    assert [(m["variant"], m["splits"], m["mean"] > 90) for m in verdict["models"]] == [
        (variant, 2, True) for variant in ("gdvm", "cnn", "linear")
    ]
    run = Shelf(store).find("Final model: mine")
    assert (run.id, run.recipe.beta) == (verdict["run_id"], verdict["beta"])
    assert [(arm.recipe.n_train, store.weights_path(arm).exists()) for arm in run.arms] == [
        (80, True)
    ] * 2
    assert results.stored(store) == {}  # The Studies page is everyone's.

    trained = set(store.root.glob("arms/*"))
    assert main(["study", str(path), "--csv", str(tmp_path / "table.csv")]) == 0
    assert verdict["sentence"] in capsys.readouterr().out
    assert set(store.root.glob("arms/*")) == trained
    assert len((tmp_path / "table.csv").read_text("utf-8").splitlines()) == 4


def test_each_split_chooses_for_itself_with_as_many_tries_for_the_cnn():
    plan = splits.Splits(splits.design(keep(table(80))))
    done = results.Results(plan.study, "multiclass", [], ("cpu", "float32"), "")
    searches = [trial for trial, certain in plan.open_trials(done) if certain]
    variants = [trial.cell["variant"] for trial in searches]
    assert variants.count("cnn") == variants.count("gdvm") == 6
    assert {(t.recipe["epochs"], t.recipe["learning_rate"]) for t in searches} == {(1, 0.02)}
    low, _, high = plan.study.searched("beta")
    for trial in searches:
        wins = trial.choice.get("beta") == (low, high)[trial.seed]
        done.trials.append(replace(trial, validation=[(3, {"accuracy": wins, "loss": 1.0})]))
    finals = [t for t, _ in plan.open_trials(done) if t.cell["variant"] == "gdvm"]
    assert [trial.recipe["beta"] for trial in finals] == [low, high]
    assert {(t.recipe["epochs"], t.recipe["learning_rate"]) for t in finals} == {(3, 0.01)}

    def rows(x):
        return set(map(bytes, x))

    for recipe in (Recipe.from_dict(trial.recipe) for trial in searches):
        used = rows(examples.training_set(recipe).x) | rows(examples.held_out(recipe).x)
        assert len(used) == 64
        assert not used & rows(catalogue.load(recipe.data).test.x)
    assert len({trial.recipe["data"] for trial in finals}) == 2


def test_a_rare_class_that_cannot_be_learnt_shows_in_the_balanced_accuracy(store):
    def label(a, b):
        return "rare" if round(1e4 * b) % 12 == 0 else "high" if a > 0 else "low"

    name = keep(table(200, label))
    verdict = reach(name, Shelf(store))
    assert verdict.never_predicted == {"gdvm": ("rare",), "cnn": ("rare",)}
    for model, row in zip(verdict.records(), verdict.table().rows, strict=True):
        assert model["mean"] > 85 and model["balanced_accuracy"] == pytest.approx(200 / 3, abs=2)
        assert row["balanced accuracy, %"]
    assert verdict_runner.stored(name, Shelf(store)).remarks == verdict.remarks


def test_only_the_first_or_last_setting_is_at_the_edge_and_no_decay_is_not():
    study = splits.design(keep(table(80)))
    edges = {
        variant: [splits.is_at_edge(study, variant, c) for c in splits.choices(study, variant)]
        for variant in ("gdvm", "cnn")
    }
    assert edges == {"gdvm": [True, False, True], "cnn": [False, False, True]}


def test_guessing_several_labels_scores_the_best_constant_answer():
    y = np.random.default_rng(0).random((50, 4)) < [0.7, 0.1, 0.5, 0.05]
    constants = (np.tile(answer, (50, 1)) for answer in np.ndindex(2, 2, 2, 2))
    best = max(f1_score(y, answers, average="micro") for answers in constants)
    assert class_scores.guessing(y) == pytest.approx(100 * best)


def test_a_verdict_tests_on_the_users_own_test_set_also_after_eviction(store):
    header, *rows = table(80).decode().splitlines()
    # Only the test rows have the opposite label, so any split that pools them scores higher.
    flipped = [row.replace("high", "x").replace("low", "high").replace("x", "low") for row in rows]
    lines = [*(f"{row},train" for row in rows[:60]), *(f"{row},test" for row in flipped[60:])]
    name = keep("\n".join([f"{header},split", *lines]).encode())
    verdict = reach(name, Shelf(store))
    assert all(verdict.mean(variant) < 10 for variant in ("gdvm", "cnn", "linear"))
    assert "2 seeds, on your own 20 test examples" in verdict.table().notes[0]
    for arm in list(store.root.glob("arms/*")):
        store.remove_arm(arm.name)
    assert reach(name, Shelf(store)).gain() == verdict.gain()


def test_several_labels_are_judged_by_their_f1(store):
    def tags(a, b):
        return ";".join(["right"] * int(a > 0) + ["up"] * int(b > 0) or ["neither"])

    verdict = reach(keep(table(100, tags)), Shelf(store))
    assert "micro-F1" in verdict.sentence
    assert verdict.mean("gdvm") > 80


def test_zero_shot_data_is_split_by_class_and_its_model_learns_them_all(store):
    classes, rng, buffer = 6, np.random.default_rng(0), io.BytesIO()
    colours = [(k & 1, k >> 1 & 1, k >> 2) for k in range(classes)]
    with zipfile.ZipFile(buffer, "w") as archive:
        lines = (f"kind{k},{r},{g},{b},1" for k, (r, g, b) in enumerate(colours))
        archive.writestr("attributes.csv", "\n".join(["class,red,green,blue,dyed", *lines]))
        for k, index in np.ndindex(classes, 6):
            pixels = 200 * np.array(colours[k]) + rng.integers(50, size=(8, 8, 3))
            with archive.open(f"kind{k}/{index}.png", "w") as file:
                Image.fromarray(pixels.astype(np.uint8)).save(file, "PNG")
    verdict = reach(keep(buffer.getvalue(), name="dyes.zip"), Shelf(store))
    assert (verdict.task, verdict.table().rows[2]["model"]) == ("zeroshot", "ridge regression")
    assert len(verdict.outcomes["gdvm"]) == 2
    assert (verdict.guessing, verdict.balanced) == (50, {})  # Two classes of six examples each.
    assert examples.task(store.run(verdict.run).recipe).seen.sum() == classes


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (table(20), "takes 30 examples to try, and there are 20"),
        (table(60, lambda a, b: "rare" if a > 2.66 else "usual"), "two classes with 5 examples"),
    ],
    ids=["few examples", "a rare class"],
)
def test_too_little_data_says_so_and_still_gives_a_model(store, content, why):
    verdict = reach(keep(content), Shelf(store))
    assert verdict.sentence.startswith("There is too little data to tell")
    assert why in verdict.sentence
    assert store.weights_path(store.run(verdict.run).arms[-1]).exists()


def test_a_verdict_is_its_askers_and_goes_with_their_upload(store):
    ann, bob = Shelf(store, "ann"), Shelf(store, "bob")
    name = keep(table(40), "ann")
    keep(table(40), "bob")
    verdict = reach(name, ann)
    assert (verdict_runner.stored(name, ann), verdict_runner.stored(name, bob)) == (verdict, None)
    reach(name, bob)
    verdict_runner.discard(name, ann)
    assert (verdict_runner.stored(name, ann), ann.entries()) == (None, [])
    assert store.outcome(bob.find(verdict.run).arms[-1])
    verdict_runner.discard(name, bob)
    assert not catalogue.is_present(name)
    assert not list(store.root.glob("arms/*"))


def test_requests_take_turns_and_a_turn_can_run_out(store, until):
    name = keep(table(20))
    first, second, third = (
        client.VerdictClient(Shelf(store, who), 1) for who in ("ann", "bob", "cat")
    )
    first.ask(name)
    second.ask(name)
    third.ask(name, minutes=-1)
    with pytest.raises(InputError, match="still running"):
        first.ask(name)
    until(lambda: third.progress.text == "Waiting for 2 others")
    second.stop()
    until(lambda: third.progress.text == "Waiting for 1 other")
    until(lambda: not third.running)
    assert "Ask again" in third.message
    answered = [
        bool(verdict_runner.stored(name, Shelf(store, who))) for who in ("ann", "bob", "cat")
    ]
    assert answered == [True, False, False]


def test_a_study_file_is_told_from_data_by_its_content(tmp_path):
    (study := tmp_path / "mine.txt").write_text('data = "moons"')
    (data := tmp_path / "rows.txt").write_bytes(table(20))
    sources = (study, data, tmp_path, "beta-sweep")
    assert [library.is_something_else(str(source)) for source in sources] == [
        False,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("arguments", ["{} --quick", "{} --cluster x", "beta-sweep --label y"])
def test_a_flag_that_would_do_nothing_is_refused(tmp_path, capsys, arguments):
    (path := tmp_path / "mine.csv").write_bytes(table(20))
    assert main(["study", *(word.format(path) for word in arguments.split())]) == 2
    assert arguments.split()[1] in capsys.readouterr().err


def test_a_verdict_repeats_the_warning_of_a_leak(store):
    rows = (f"{n * 7 % 11}.5,{'uv'[n % 2]},{'ab'[n % 2]}" for n in range(24))
    name = keep("\n".join(["size,code,class", *rows]).encode())
    verdict = reach(name, Shelf(store))
    assert "'code' gives the label away" in verdict.remarks[0]
    assert verdict_runner.stored(name, Shelf(store)).remarks == verdict.remarks


def test_a_verdict_also_gives_the_score_without_a_leak_and_its_copy_goes_with_the_data(store):
    rng = np.random.default_rng(0)
    rows = (f"{rng.normal():.3f},{'uv'[k]},{'ab'[k]}" for k in rng.integers(0, 2, 150))
    name, shelf = keep("\n".join(["size,code,class", *rows]).encode()), Shelf(store)
    verdict = reach(name, shelf)
    linear = verdict.records()[-1]
    assert linear["mean"] == 100 and 30 < linear["mean_without_suspects"] < 70
    assert verdict.remarks[1].startswith("Without 'code', the accuracy is")
    assert all(row["without 'code', %"] for row in verdict.table().rows)
    assert verdict_runner.stored(name, shelf).without_suspects == verdict.without_suspects
    assert [stored.name for stored in own.owned_by(shelf.owner)] == [name]
    verdict_runner.discard(name, shelf)
    assert own.owned_by(None) == []
