import json
from dataclasses import replace
from pathlib import Path

import pytest

from gdvm import InputError, Recipe
from gdvm.data import catalogue
from gdvm.storage.files import name_for
from gdvm.studies.grid import library, selection
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.results import Results, StudyTrial


def opened(text):
    plan = Plan(library.parse(text.encode()))
    results = Results(plan.study, "multiclass", [], ("cpu", "float32"), "")
    return plan, results, [trial for trial, certain in plan.open_trials(results) if certain]


def test_each_variant_tries_all_that_applies_to_it_once_and_to_the_longest_epoch():
    _, _, trials = opened("""data = "moons"\nseeds = 1\nvariants = ["cnn", "gsnn", "gdvm"]
        [search]\nbeta = [1, 2]\nepochs = [3, 7]\nlatent_relu = ["log-variance", "sigma"]
        learning_rate = [0.1, 0.2]""")
    variants = [trial.cell["variant"] for trial in trials]
    assert [variants.count(name) for name in ("cnn", "gsnn", "gdvm")] == [2, 4, 8]
    recipes = [Recipe.from_dict(trial.recipe) for trial in trials]
    assert {(r.stage, r.n_train, r.epochs, r.frames_at) for r in recipes} == {
        ("search", 800, 7, (3, 7))
    }


def test_the_refit_takes_all_examples_and_what_validation_chose():
    plan, results, trials = opened("""data = "moons"\nseeds = 2\ntuning_seeds = 1
        variants = ["gdvm"]\nsearch = { beta = [1, 2], epochs = [3, 7] }""")
    for trial, (early, late) in zip(trials, [(0.5, 0.7), (0.8, 0.6)], strict=True):
        curve = [(3, {"accuracy": early, "loss": 1}), (7, {"accuracy": late, "loss": 1})]
        results.trials.append(replace(trial, validation=curve))
    finals = [Recipe.from_dict(trial.recipe) for trial, _ in plan.open_trials(results)]
    assert [(r.seed, r.stage, r.n_train, r.beta, r.epochs) for r in finals] == [
        (0, "refit", 1000, 2, 3),
        (1, "refit", 1000, 2, 3),
    ]


def tried(beta, seed, *curve):
    scores = [(i + 1, {"accuracy": a, "loss": loss}) for i, (a, loss) in enumerate(curve)]
    return StudyTrial({}, False, seed, {"beta": beta}, {}, scores)


def test_a_tie_goes_to_the_lower_loss():
    among = selection.candidates(
        [tried(1, 0, (0.9, 3)), tried(2, 0, (0.9, 1)), tried(3, 0, (0.8, 0))]
    )
    assert selection.best(among, "accuracy").choice["beta"] == 2


def test_a_setting_that_diverged_in_one_seed_is_out_from_then_on():
    trials = [tried(1, 0, (0.5, 1), (1.0, 0)), tried(1, 1, (0.6, 1))]
    (only,) = selection.candidates(trials)
    assert (only.choice["epochs"], only.mean("accuracy")) == (1, 0.55)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("data = 'moons'\nvary.n_train = [100, 4001]", "to 4000"),
        ("data = 'moons'\nvary.n_train = 4\nsearch.beta = [1, 2]", "too few to hold a fifth out"),
        ("data = 'moons'\nrecipe = 'paper'", "needs images"),
        ("data = 'fashion-shelves'\npicture = 'pca'", "one class per point"),
    ],
)
def test_what_does_not_fit_the_data_is_refused_before_any_training(text, cause):
    with pytest.raises(InputError, match=cause):
        opened(text)


def test_the_best_recipe_suits_each_rows_size_and_its_later_settings_can_be_searched():
    _, _, trials = opened("""data = "mnist-small"\nrecipe = "best"\nseeds = 1\nvariants = ["cnn"]
        vary = { n_train = [200, "all"] }\nsearch = { label_smoothing = [0, 0.1] }""")
    assert [trial.choice["label_smoothing"] for trial in trials] == [0, 0.1] * 2
    assert trials[0].recipe["epochs"] > trials[-1].recipe["epochs"]


def test_epochs_cannot_be_searched_under_a_cycle():
    with pytest.raises(InputError, match=r"under \[vary\]"):
        opened('data = "moons"\nrecipe = "best"\nsearch = { epochs = [3, 7] }')


def test_a_study_stored_in_format_1_keeps_its_name_and_resumes_with_the_same_recipes():
    (path,) = (Path(__file__).parents[2] / "samples/format-1/studies").iterdir()
    stored = Results.read(path)
    fingerprint = catalogue.load(stored.study.data).fingerprint
    assert name_for(stored.study.to_dict(), fingerprint, stored.device, 1) == path.stem
    lost = stored.trials.pop()
    ((trial, _),) = Plan(stored.study).open_trials(stored)
    assert (trial.key, json.loads(json.dumps(trial.recipe))) == (lost.key, lost.recipe)
