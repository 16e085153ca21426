import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdvm import InputError, Recipe
from gdvm.training.devices import Device, choose
from gdvm.training.frames import frame_steps
from gdvm.training.steering import steered, with_change


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("beta", -1),
        ("beta", float("nan")),
        ("beta", "0.3"),
        ("latent_dim", 0),
        ("latent_dim", 2.5),
        ("epochs", True),
        ("dropout", 1),
        ("variant", "gan"),
        ("augment", "no"),
        ("seed", -1),
        ("beta_events", [1, 2]),
        ("n_train", 9),
        ("n_train", 3001),
        ("data", None),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        Recipe(**{name: value}).resolved()


def test_a_convolutional_network_on_points_is_refused():
    with pytest.raises(InputError, match="needs images"):
        Recipe(data="moons", network="small").resolved()


def test_a_recipe_survives_json():
    recipe = Recipe(beta=1, beta_events=[[5, 2]], augment=True)
    assert Recipe.from_dict(json.loads(json.dumps(recipe.to_dict()))) == recipe


@given(st.integers(10, 3000), st.integers(1, 600), st.integers(1, 600))
def test_a_longer_run_begins_with_the_frames_of_a_shorter_one(n_train, epochs, more):
    short, long = (frame_steps(Recipe(n_train=n_train, epochs=e)) for e in (epochs, epochs + more))
    assert (short[0], short[-1]) == (0, epochs * -(-n_train // 100))
    assert long[: len(short) - 1] == short[:-1]


def test_steering_further_back_drops_the_later_changes():
    beta_history = ((0, 0.3), (100, 5.0), (200, 1.0))
    assert with_change(beta_history, 150, 2.0) == ((0, 0.3), (100, 5.0), (150, 2.0))
    assert with_change(beta_history, 100, 0.3) == ((0, 0.3),)
    assert with_change(beta_history, 0, 9.0) == ((0, 9.0),)


def test_a_late_change_lengthens_the_run():
    recipe = steered(Recipe(), [(0, 1.0), (400, 5.0)])
    assert (recipe.epochs, recipe.beta_at(399), recipe.beta_at(400)) == (60, 1, 5)


def test_the_best_device_is_the_default_and_can_be_overridden(monkeypatch, cpu):
    available = Device("cuda", "bfloat16"), cpu
    assert (choose(available).kind, choose(available, "cpu").kind) == ("cuda", "cpu")
    monkeypatch.setenv("GDVM_DEVICE", "cpu")
    assert (choose(available).kind, choose(available, "cuda").kind) == ("cpu", "cuda")
    with pytest.raises(InputError, match=r"no Apple GPU here\. Set device to cuda or cpu"):
        choose(available, "mps")
