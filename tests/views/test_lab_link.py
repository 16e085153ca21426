import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdvm import InputError, Recipe
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset, Split
from gdvm.spec.recipe import IN_LAB
from gdvm.training import presets
from gdvm.training.comparison import Comparison
from gdvm.training.steering import parse_beta_history, spell_beta_history
from gdvm.views import lab_link
from gdvm.views.lab_link import PARAMETERS, LabLink


def test_the_defaults_that_recipes_start_from_never_change():
    assert {name: control.default for name, control in PARAMETERS.items()}.items() >= {
        "data": "mnist-small",
        "n_train": 1000,
        "beta": 0.3,
        "latent_dim": 2,
        "epochs": 40,
        "dropout": 0,
        "augment": False,
        "label_noise": 0,
        "learning_rate": 0.003,
        "network": "auto",
        "seed": 0,
        "head": "linear",
        "latent_relu": "none",
        "steer": False,
        "gsnn": False,
        "device": "auto",
        "course": "",
        "label": "",
        "live": False,
        "recipe": "live",
        "controls": "",
        "projector": False,
        "weight_decay": 0,
        "label_smoothing": 0,
        "schedule": "constant",
        "arms": "cnn,gdvm",
        "measure": "euclidean",
    }.items()


@pytest.mark.parametrize("name", IN_LAB)
def test_every_choice_of_a_control_can_be_trained(name):
    control = PARAMETERS[name]
    data = "fashion-dyed" if name == "head" else "mnist-small"
    offered = {"n_train": lab_link.sizes, "network": lab_link.networks}
    choices = control.stops or control.choices or [control.default]
    if name in offered:
        choices = offered[name](catalogue.load(data))
    assert control.default in choices
    assert len({Recipe(**{"data": data, name: value}).resolved() for value in choices}) == len(
        choices
    )


def test_the_controls_fit_the_data():
    digits = catalogue.load("mnist-small")
    assert lab_link.sizes(digits) == [10, 20, 50, 100, 200, 300, 500, 1000, 2000, 3000]
    assert lab_link.networks(digits) == ["auto", "paper-mnist", "best-grey", "mlp"]
    assert "paper-cifar10" in lab_link.networks(catalogue.load("fashion-dyed"))
    vectors = Split(np.zeros((75, 9), np.float32), np.zeros((75, 30), bool))
    features = Dataset(tuple(map(str, range(30))), vectors, vectors, vectors)
    assert lab_link.sizes(features) == [10, 20, 50, 75]
    assert lab_link.networks(features) == ["mlp", "wide", "paper-nuswide"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("beta", "0,5"),
        ("n_train", "1.000"),
        ("gsnn", "maybe"),
        ("data", "x"),
        ("controls", "beta,x"),
    ],
)
def test_an_unclear_value_in_a_link_is_refused(name, text):
    with pytest.raises(InputError, match=name):
        LabLink().require({name: text})


@pytest.mark.parametrize(
    ("given", "beta"),
    [
        ({}, 0.3),
        ({"latent_dim": 64}, 9.6),
        ({"data": "fashion-shelves"}, 0.03),
        ({"data": "fashion-dyed", "latent_dim": 8}, 0.04),
        ({"latent_dim": 64, "beta": 0.3}, 0.3),
        ({"latent_dim": 8, "recipe": "paper"}, 1),
        ({"latent_dim": 8, "recipe": "best"}, 10),
    ],
)
def test_only_the_live_recipes_unnamed_beta_follows_the_task_and_the_dimension(given, beta):
    link = LabLink()
    values = link.require(given)
    assert link.comparison(values).recipes[-1].beta == beta
    assert link.read(link.write(values)) == (values, [])


@pytest.mark.parametrize("name", presets.NAMES)
def test_a_named_recipe_trains_what_the_command_line_would_but_for_what_is_set(name):
    settings = LabLink().require({"recipe": name, "n_train": 500, "latent_dim": 3})
    expected = presets.preset(name, "mnist-small", 500, latent_dim=3) | {"latent_dim": 3}
    assert LabLink().comparison(settings) == Comparison.of(Recipe(**expected), ("cnn", "gdvm"))


@given(st.dictionaries(st.integers(1, 10**5), st.floats(0, 1e6)), st.floats(0, 1e6))
def test_a_beta_history_survives_the_url(changes, first):
    beta_history = ((0, first), *sorted(changes.items()))
    assert parse_beta_history(spell_beta_history(beta_history)) == beta_history


@pytest.mark.parametrize("text", ["", "5~1", "0~1_9", "0~nan", "0~1_9~2_3~1"])
def test_a_broken_beta_history_is_refused(text):
    with pytest.raises(InputError):
        parse_beta_history(text)


def test_naming_a_rate_leaves_the_schedule_as_it_is():
    assert LabLink().require({"learning_rate": 0.003})["schedule"] == "settling"


@pytest.mark.parametrize("schedule", ["constant", "settling", "one-cycle"])
@pytest.mark.parametrize("rate", [0.003, presets.TUNED["mnist-small"]["learning_rate"]])
def test_a_rate_and_a_schedule_survive_the_url(rate, schedule):
    link = LabLink()
    values = link.require({"learning_rate": rate, "schedule": schedule})
    assert link.read(link.write(values)) == (values, [])


def test_the_gsnn_switch_adds_to_the_listed_arms_until_the_list_is_edited():
    link = LabLink()
    values = link.require({"gsnn": True, "arms": "cnn:dropout=0.2,gdvm"})
    assert link.comparison(values).names == ["CNN (dropout 0.2)", "GSNN", "GDVM"]
    assert link.comparison(link.edit(values, "arms", "pull,gdvm")).names == ["Pull", "GDVM"]
