"""What else moves when one of the Lab's controls is moved, and what the user is told."""

import numpy as np
import pytest

from gdvm import InputError
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset, Split
from gdvm.spec.arm_spec import RIVALS, ArmSpec
from gdvm.views import lab_link, sliders
from gdvm.views.lab_link import LabLink

LINK = LabLink()


def edited(given, name, value):
    """The state after the edit, and the note on it."""
    before = LINK.require(given)
    after = LINK.edit(before, name, value)
    return after, LINK.side_effects(before, after, name)


def betas(values):
    return [recipe.beta for recipe in LINK.comparison(values)]


def test_the_dimension_slider_carries_beta_and_says_so():
    after, note = edited({"beta": 1}, "latent_dim", 64)
    assert (after["beta"], note) == (32, "β moved to 32, so that KL’s weight stays 0.5.")
    assert LINK.edit(LINK.edit(after, "latent_dim", 3), "latent_dim", 2)["beta"] == 1


def test_without_keep_weight_the_dimension_slider_leaves_beta_and_its_stops():
    after, note = edited({"beta": 1, "keep_weight": False}, "latent_dim", 64)
    assert (after["beta"], note) == (1, "")
    assert {0.3, 1, 100} <= {*LINK.beta_stops(after)}


@pytest.mark.parametrize("recipe", ["live", "paper"])
@pytest.mark.parametrize("dimension", [1, 3, 128])
def test_a_carried_beta_is_a_stop_and_is_the_one_that_the_browser_shows(recipe, dimension):
    before = LINK.require({"recipe": recipe})
    after = LINK.edit(before, "latent_dim", dimension)
    slider = sliders.beta(
        LINK.beta_stops(before), before["beta"], before["latent_dim"], [dimension]
    )
    stops = slider["byDimension"][str(dimension)]["stops"]
    assert stops == LINK.beta_stops(after)
    assert stops[slider["stops"].index(before["beta"])] == after["beta"]


def test_a_steered_run_starts_again_at_the_carried_beta():
    after, _ = edited({"course": "0~0.3_120~5"}, "latent_dim", 8)
    assert (after["beta"], after["course"]) == (20, "0~20")


def test_beta_is_moved_after_the_dimension_whichever_is_listed_first():
    assert LINK.move_controls(LINK.require({}), {"beta": 0.3, "latent_dim": 8})["beta"] == 0.3


def test_the_rivals_keep_their_weights_when_a_slider_moves():
    rivals = [RIVALS[title] for title in ("Pull", "Another β", "Another dimension")]
    start = {"arms": ",".join(map(str, [*rivals, "gdvm"]))}
    assert betas(LINK.require(start)) == [0.03, 0.1, 1.2, 0.3]
    assert betas(edited(start, "latent_dim", 64)[0]) == [0.96, 3.2, 1.2, 9.6]
    assert betas(edited(start, "beta", 1.0)[0]) == [0.03, 0.1, 4, 1]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"arms": "gdvm:latent_dim=8,gdvm"}, [1.2, 0.3]),
        ({"arms": "gdvm:latent_dim=8,gdvm", "beta": 0.3}, [0.3, 0.3]),
        ({"arms": "gdvm:latent_dim=8:beta=2,gdvm"}, [2, 0.3]),
    ],
)
def test_an_arms_own_dimension_moves_only_a_beta_that_nobody_named(given, expected):
    values = LINK.require(given)
    assert betas(values) == betas(LINK.read(LINK.write(values))[0]) == expected


def test_an_arm_at_the_shared_weight_is_steered_too():
    values = LINK.require({"arms": "gdvm:latent_dim=8:weight=shared,gdvm", "course": "0~1_50~2"})
    assert [r.beta_events for r in LINK.comparison(values)] == [((50, 8),), ((50, 2),)]


@pytest.mark.parametrize(
    ("arm", "name", "value", "expected"),
    [
        ("gdvm", "latent_dim", 8, "gdvm:latent_dim=8:weight=shared"),
        ("gdvm:latent_dim=8:weight=shared", "latent_dim", 2, "gdvm"),
        ("gdvm:latent_dim=8:weight=shared", "beta", 4.0, "gdvm:latent_dim=8:weight=0.5"),
        ("gdvm:latent_dim=8:weight=0.5", "beta", 1.2, "gdvm:latent_dim=8:weight=shared"),
        ("gdvm:beta=1", "beta", 0.3, "gdvm"),
        ("gdvm:beta=1", "latent_dim", 8, "gdvm:latent_dim=8:weight=0.5"),
        ("cnn", "latent_dim", 8, "cnn:latent_dim=8"),
    ],
)
def test_a_panels_own_sliders_each_change_one_thing(arm, name, value, expected):
    assert str(lab_link.edit_arm(LINK.require({}), ArmSpec.parse(arm), name, value)) == expected


@pytest.mark.parametrize("text", ["cnn:weight=1", "gdvm:weight=1:beta=1", "gdvm:weight=much"])
def test_a_weight_that_cannot_be_used_is_refused(text):
    with pytest.raises(InputError, match="weight"):
        ArmSpec.parse(text)


@pytest.mark.parametrize(
    ("given", "name", "value", "words"),
    [
        ({"latent_dim": 8}, "data", "fashion-shelves", "β to 0.12, learning rate to 0.03"),
        ({}, "n_train", 100, "learning rate to 0.01, schedule to “Constant”"),
        ({"latent_dim": 8}, "recipe", "paper", "β to 1, dimensions to 64"),
        ({"recipe": "paper"}, "recipe", "live", "β to 0.3, dimensions to 2"),
        ({"arms": "cnn,cnn:label_smoothing=0.1,gdvm"}, "data", "fashion-dyed", "Label smoothing"),
        ({"arms": "cnn,cnn:dropout=0.3,gdvm"}, "dropout", 0.3, "Two CNN panels"),
    ],
)
def test_a_control_that_changes_something_else_says_so(given, name, value, words):
    assert words in edited(given, name, value)[1]


def test_a_control_that_changes_nothing_else_says_nothing():
    assert edited({}, "n_train", 500)[1] == edited({}, "beta", 1.0)[1] == ""


def test_a_small_sets_size_does_not_stick_to_the_next_set(monkeypatch):
    examples = Split(np.zeros((75, 2), np.float32), np.arange(75) % 2)
    monkeypatch.setitem(catalogue._provided, "tiny", Dataset(("a", "b"), *[examples] * 3))
    small, note = edited({}, "data", "tiny")
    assert small["n_train"] == 75
    assert "examples to 75" in note
    assert LINK.edit(small, "data", "moons")["n_train"] == 1000
    assert edited({"data": "tiny", "n_train": 50}, "data", "moons")[0]["n_train"] == 50


def test_a_steered_panel_is_not_named_for_its_first_beta():
    values = LINK.require({"arms": "gdvm,gdvm:beta=0.1", "course": "0~0.3_120~5"})
    assert LINK.comparison(values).names == ["GDVM", "GDVM (β 0.1)"]
    values = LINK.require({"arms": "gdvm:beta=0.3,gdvm", "course": "0~0.3_120~5"})
    assert LINK.comparison(values).names == ["GDVM (β 0.3)", "GDVM"]
