import math

import pytest
import torch
from torch import nn

from gdvm import GDVM, InputError, Recipe, Trainer
from gdvm.spec.arm_spec import parse_arms
from gdvm.studies.grid import library
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.results import Results
from gdvm.studies.verdict import splits
from gdvm.training import presets
from gdvm.training.comparison import Comparison


def model(**options):
    torch.manual_seed(0)
    return GDVM(nn.Identity(), nn.Linear(2, 3), features=4, latent_dim=2, **options)


def test_the_start_moves_log_var_and_nothing_else():
    x = torch.ones(1, 4)
    (mu, log_var), (same, lower) = model().encode(x), model(initial_log_var=-6).encode(x)
    assert torch.equal(mu, same)
    torch.testing.assert_close(lower, log_var - 6)


@pytest.mark.parametrize("options", [{"latent_relu": "sigma"}, {"initial_log_var": math.nan}])
def test_a_start_that_cannot_be_kept_is_refused(options):
    with pytest.raises(InputError, match="initial_log_var"):
        model(**{"initial_log_var": -6} | options)


@pytest.mark.parametrize(("start", "sigma"), [(0, 1), (-6, 0.05)])
def test_a_recipe_starts_sigma_where_it_says(start, sigma):
    frame = Trainer(Recipe(data="moons", initial_log_var=start), "cpu").frame()
    assert frame.metrics["sigma"] == pytest.approx(sigma, rel=0.1)


@pytest.mark.parametrize(
    "arm",
    [
        {"variant": "cnn"},
        {"variant": "pull"},
        {"latent_relu": "log-variance"},
        {"latent_relu": "sigma"},
    ],
)
def test_an_arm_that_has_no_use_for_the_start_is_stored_without_it(arm):
    stored = Recipe(data="moons", initial_log_var=-6, **arm).resolved().to_dict()
    assert stored == Recipe(data="moons", **arm).resolved().to_dict()
    assert "initial_log_var" not in stored


def test_only_arms_with_a_sigma_are_told_apart_by_its_start():
    arms = parse_arms("cnn,gsnn,gdvm:initial_log_var=-3,gdvm")
    comparison = Comparison.of_arms(Recipe(data="moons", initial_log_var=-6), arms).resolved()
    assert comparison.names == ["CNN", "GSNN", "GDVM (initial log σ² -3)", "GDVM"]
    with pytest.raises(InputError, match="cnn has no σ"):
        parse_arms("cnn:initial_log_var=-3")


def choices_and_recipes(toml):
    study = library.parse(toml.encode())
    trials = Plan(study).open_trials(Results(study, "multiclass", [], ("cpu", "float32"), ""))
    return [(trial.choice, trial.recipe) for trial, certain in trials if certain]


def test_a_study_searches_the_start_only_where_there_is_a_sigma():
    toml = 'data = "moons"\nseeds = 1\nsearch = { initial_log_var = [0, -6], dropout = [0, 0.5] }'
    choices = [choice for choice, _ in choices_and_recipes(toml)]
    assert choices[:2] == [{"dropout": 0}, {"dropout": 0.5}]
    assert [choice["initial_log_var"] for choice in choices[2:]] == [0, 0, -6, -6]


@pytest.mark.parametrize(("data", "start"), [("fashion-dyed", -3), ("fashion-shelves", 0)])
def test_only_zero_shot_starts_lower_and_not_in_the_lab(data, start):
    verdict = splits.design(data).settings | {"data": data, "n_train": 100}
    uses = verdict, presets.preset("best", data), presets.preset("live", data)
    assert [Recipe(**settings).initial_log_var for settings in uses] == [start, start, 0]
