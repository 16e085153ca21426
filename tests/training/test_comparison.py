import pytest

from gdvm import InputError, Recipe
from gdvm.spec.arm_spec import parse_arms
from gdvm.training.comparison import Comparison


def test_arms_of_one_kind_get_names_and_colours_of_their_own():
    arms = Recipe(variant="cnn"), Recipe(variant="cnn", dropout=0.2), Recipe(beta=1), Recipe()
    comparison = Comparison(arms)
    assert comparison.names == ["CNN", "CNN (dropout 0.2)", "GDVM (β 1)", "GDVM"]
    assert comparison.numbered == ["CNN 1", "CNN 2", "GDVM 1", "GDVM 2"]
    assert len(set(comparison.colours)) == 4
    assert comparison.colours[::3] == Comparison.of(Recipe()).colours


def test_what_a_kind_implies_is_no_difference():
    recipe = Recipe(beta=2, kl_reduction="sum", latent_relu="sigma")
    assert Comparison.of(recipe, ["cnn", "gsnn", "gdvm"]).resolved().differing == []


def compared(text, **shared):
    return Comparison.of_arms(Recipe(**shared), parse_arms(text)).resolved()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("cnn:augment=true,gdvm", ["CNN (augmentation)", "GDVM"]),
        ("cnn,pull,gdvm:beta=1:latent_dim=8", ["CNN", "Pull (β 0.3)", "GDVM (8-D)"]),
        ("cnn:dropout=0.5:learning_rate=1:schedule=settling,gdvm", ["CNN (dropout 0.5)", "GDVM"]),
        ("cnn,gdvm:beta=0.3,gdvm", ["CNN", "GDVM"]),
        ("cnn,cnn:dropout=0.1:seed=1:augment=on", ["CNN 1", "CNN 2"]),
    ],
)
def test_a_name_says_what_sets_the_arm_apart(text, names):
    assert compared(text).names == names


def test_steering_leaves_an_arms_own_beta_alone():
    fixed, steered = compared("gdvm:beta=2,gdvm", beta_events=[(5, 9)])
    assert (fixed.beta_at(10), steered.beta_at(10)) == (2, 9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("resnet", "kind must be one of cnn"),
        ("cnn:dropout", "Give each setting once"),
        ("cnn:dropout=0.1:dropout=0.2", "Give each setting once"),
        ("cnn:dropout=2", "dropout must be a number from 0 to 0.95"),
        ("cnn:droput=0.1", "setting must be one of .*dropout"),
        ("cnn:beta=1", "no KL term"),
        ("gdvm:epochs=3", "All arms share epochs"),
        ("cnn,cnn,cnn,cnn,gdvm", "up to 4"),
    ],
)
def test_a_faulty_arm_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_arms(text)


def test_a_settling_rate_ignores_the_runs_length_and_never_reaches_zero():
    short, long = (Recipe(schedule="settling", learning_rate=1, epochs=n) for n in (40, 100))
    assert all(short.rate_at(step) == long.rate_at(step) for step in range(400))
    rates = [long.rate_at(step) for step in (0, 59, 399, 999)]
    assert rates == pytest.approx([0.01, 1, 0.1, 0.1], abs=0.01)
