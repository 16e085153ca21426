import pytest

from gdvm import Recipe, Trainer
from gdvm.analysis.diagnosis import CurveTerms, diagnose
from gdvm.training import examples


def curve(*losses, **others):
    plain = {"accuracy": 0.8, "spread": 1.0} | others
    return [plain | {"loss": loss, "train_loss": 1 / (1 + i)} for i, loss in enumerate(losses)]


def say(*terms, **histories):
    count = len(next(iter(histories.values())))
    return diagnose(histories, range(0, 4 * count, 4), {"GDVM": [0.1] * count}, *terms)


def test_a_lasting_rise_is_overfitting_since_its_lowest_point():
    sentence = say(CNN=curve(2, 0.6, 0.4, 0.5, 0.7, 0.9, 0.9))
    assert sentence == "CNN is overfitting: its held-out loss has risen 125% since epoch 8."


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
    sentence = diagnose(
        {"GDVM": [f.metrics for f in frames]}, [f.epoch for f in frames], {"GDVM": weights}
    )
    assert sentence.startswith(expected) if expected else sentence == ""


def terms(data, outputs):
    return CurveTerms.of(examples.task(Recipe(data=data)), outputs)


def test_each_task_is_judged_by_its_own_score():
    cnn, gdvm = curve(2, 1, 0.5, micro_f1=0.5), curve(2, 1, 0.5, micro_f1=0.6, accuracy=0.7, kl=2)
    labelled, unseen = terms("fashion-shelves", 4), terms("fashion-dyed", 8)
    assert say(labelled, CNN=cnn, GDVM=gdvm) == "GDVM leads by 10.0 points of held-out micro-F1."
    assert say(unseen, CNN=cnn, GDVM=gdvm) == "CNN leads by 10.0 points of unseen-class accuracy."
    idle = curve(2, 1, 0.5, micro_f1=0, kl=2)
    assert say(labelled, CNN=idle, GDVM=idle).startswith("Neither")


def test_a_loss_averaged_over_many_labels_is_read_at_its_own_scale():
    many, rising = terms("fashion-shelves", 374), curve(0.7, 0.04, 0.04, 0.06, 0.06)
    assert (say(CNN=rising), "risen 50%" in say(many, CNN=rising)) == ("", True)
    collapsed = curve(0.7, kl=1) + curve(0.05, 0.05, kl=0.001, spread=0.01)
    assert ("collapsed" in say(GDVM=collapsed), "collapsed" in say(many, GDVM=collapsed)) == (
        False,
        True,
    )


def test_a_lead_on_a_handful_of_points_says_how_few():
    history = [{"accuracy": 3 / 7, "loss": 1.0, "spread": 1.0}] * 3
    ahead = [metrics | {"accuracy": 4 / 7} for metrics in history]
    said = diagnose({"CNN": history, "GDVM": ahead}, [0, 1, 2], {}, CurveTerms(size=7))
    assert "14.3 points of held-out accuracy, on only 7 examples" in said


def test_it_says_when_the_measures_of_separation_disagree():
    def arm(euclidean, cosine, neighbours):
        return curve(
            2, 1, 0.5, silhouette=euclidean, cosine_silhouette=cosine, knn_accuracy=neighbours
        )

    assert say(CNN=arm(0.3, 0.46, 0.9), GDVM=arm(0.5, 0.45, 0.91)).endswith(
        "GDVM separates best by Euclidean distance; by cosine and nearest neighbours there is no "
        "clear lead."
    )
    assert "; CNN separates best by cosine." in say(CNN=arm(0.3, 0.6, 0.8), GDVM=arm(0.5, 0.4, 0.9))
    assert "separates" not in say(CNN=arm(0.3, 0.3, 0.8), GDVM=arm(0.5, 0.5, 0.9))


def test_with_a_rival_the_lead_is_over_the_runner_up():
    arms = {
        name: curve(2, 1, 0.5, accuracy=a) for name, a in (("CNN", 0.7), ("X", 0.9), ("GDVM", 0.85))
    }
    assert say(**arms) == "X leads by 5.0 points of held-out accuracy."


def test_a_lead_of_exactly_one_point_is_a_lead():
    arms = {"CNN": curve(2, 1, 0.5, accuracy=0.939), "X": curve(2, 1, 0.5, accuracy=0.929)}
    assert say(**arms) == "CNN leads by 1.0 points of held-out accuracy."
