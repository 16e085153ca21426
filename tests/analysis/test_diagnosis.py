import pytest

from gdvm import Recipe, Trainer
from gdvm.analysis.diagnosis import diagnose


def curve(*losses, **others):
    plain = {"accuracy": 0.8, "spread": 1.0} | others
    return [plain | {"loss": loss, "train_loss": 1 / (1 + i)} for i, loss in enumerate(losses)]


def say(**histories):
    count = len(next(iter(histories.values())))
    return diagnose(histories, range(0, 4 * count, 4), [0.1] * count)


def test_a_lasting_rise_is_overfitting_since_its_lowest_point():
    sentence = say(CNN=curve(2, 0.6, 0.4, 0.5, 0.7, 0.9, 0.9))
    assert sentence == "CNN is overfitting: its held-out loss has risen 80% since epoch 8."


@pytest.mark.parametrize("odd", [0.2, 0.9])
@pytest.mark.parametrize("after", [0, 4])
def test_one_odd_frame_is_not_overfitting(odd, after):
    assert say(CNN=curve(2, 0.5, 0.5, 0.5, odd, *[0.5] * after)) == ""


def test_a_loss_that_hovers_at_the_threshold_stays_named():
    assert "overfitting" in say(CNN=curve(2, 1, 1, 1, 1.25, 1.25, 1.15, 1.15))
    assert "overfitting" not in say(CNN=curve(2, 1, 1, 1, 1.15, 1.15, 1.15, 1.15))


def test_a_rise_of_both_losses_is_not_overfitting():
    history = curve(2, 0.5, 0.5, 0.6, 0.8, 0.9)
    history[-1]["train_loss"] = 0.9
    assert say(CNN=history) == ""


def test_when_both_overfit_it_says_by_how_much():
    sentence = say(CNN=curve(2, 1, 1, 2, 2), GDVM=curve(2, 1, 1, 1.3, 1.3, kl=2))
    assert "100% in CNN, 30% in GDVM" in sentence


def test_a_loss_is_said_as_plainly_as_a_win():
    sentence = say(CNN=curve(2, 1, 0.5, accuracy=0.9), GDVM=curve(2, 1, 0.5, kl=2))
    assert sentence == "CNN leads by 10.0 points of held-out accuracy."


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ""),
        ({"beta": 20}, "GDVM has collapsed"),
        ({"beta": 500, "beta_events": [(90, 0.3)]}, "GDVM is still collapsed"),
        (
            {"beta": 0, "learning_rate": 1e-4, "data": "mnist-small", "n_train": 100},
            "GDVM’s z carries almost nothing",
        ),
    ],
)
def test_beta_is_blamed_only_for_a_real_collapse(settings, expected):
    recipe = Recipe(**{"data": "blobs", "epochs": 10} | settings)
    frames = list(Trainer(recipe).frames())
    weights = [recipe.beta_at(frame.step) / 2 for frame in frames]
    sentence = diagnose({"GDVM": [f.metrics for f in frames]}, [f.epoch for f in frames], weights)
    assert sentence.startswith(expected) if expected else sentence == ""
