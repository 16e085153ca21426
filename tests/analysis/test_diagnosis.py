import pytest

from gdvm import Recipe, Trainer
from gdvm.analysis.diagnosis import diagnose


def curve(losses, **others):
    plain = {"accuracy": 0.8, "spread": 1.0} | others
    return [plain | {"loss": loss, "train_loss": 1 / (1 + i)} for i, loss in enumerate(losses)]


EPOCHS = [0, 4, 8, 12, 16, 20]
FALLING = [2, 1, 0.8, 0.7, 0.6, 0.5]


def test_a_lasting_rise_is_overfitting_since_its_lowest_point():
    sentence = diagnose({"CNN": curve([2, 1, 0.5, 0.6, 0.8, 0.9])}, EPOCHS)
    assert sentence == "CNN is overfitting: its held-out loss has risen since epoch 8."


def test_one_noisy_frame_is_not_overfitting():
    assert "overfitting" not in diagnose({"CNN": curve([2, 1, 0.5, 0.5, 0.5, 0.9])}, EPOCHS)


def test_a_rise_of_both_losses_is_not_overfitting():
    history = curve([2, 1, 0.5, 0.6, 0.8, 0.9])
    history[-1]["train_loss"] = 0.9
    assert "overfitting" not in diagnose({"CNN": history}, EPOCHS)


def test_a_loss_is_said_as_plainly_as_a_win():
    histories = {"CNN": curve(FALLING, accuracy=0.9), "GDVM": curve(FALLING, kl=2)}
    assert diagnose(histories, EPOCHS) == "CNN leads by 10.0 points of held-out accuracy."


def test_the_small_kl_of_the_first_steps_is_no_collapse():
    assert "collapsed" not in diagnose({"GDVM": curve([2.3, 2.2], kl=0.01)}, [0, 0.2])


@pytest.mark.parametrize(("beta", "collapsed"), [(0.3, False), (20, True)])
def test_a_real_collapse_is_named(beta, collapsed):
    frames = list(Trainer(Recipe(data="blobs", beta=beta, epochs=10)).frames())
    sentence = diagnose({"GDVM": [f.metrics for f in frames]}, [f.epoch for f in frames])
    assert ("collapsed" in sentence) == collapsed
