import pytest

from gdvm import Recipe, Trainer
from gdvm.analysis.diagnosis import CurveTerms, diagnose
from gdvm.analysis.seed_spread import SeedSpread
from gdvm.training import examples


def curve(*losses, **others):
    plain = {"accuracy": 0.8, "spread": 1.0} | others
    return [plain | {"loss": loss, "train_loss": 1 / (1 + i)} for i, loss in enumerate(losses)]


def findings(terms=None, *, ended=True, **histories):
    count = len(next(iter(histories.values())))
    terms = (terms or CurveTerms())._replace(last_epoch=4 * (count - 1) if ended else 1000)
    return diagnose(histories, range(0, 4 * count, 4), {"GDVM": [0.1] * count}, terms).split("\n")


def say(terms=None, **histories):
    """The line that is shown without being asked for."""
    return findings(terms, **histories)[0]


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
    arms = {"CNN": curve(2, 1, 1, 2, 2), "GDVM": curve(2, 1, 1, 1.3, 1.3, kl=2)}
    assert "100% in CNN, 30% in GDVM" in say(ended=False, **arms)
    assert "100% in CNN, 30% in GDVM" in findings(**arms)[-1]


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


def scoring(accuracy):
    return curve(2, 1, 0.5, accuracy=accuracy)


@pytest.mark.parametrize(("cnn", "gdvm", "ahead"), [(0.927, 0.898, "CNN"), (0.898, 0.927, "GDVM")])
def test_a_gap_within_the_seeds_spread_says_who_is_ahead_and_calls_no_lead(cnn, gdvm, ahead):
    headline, reason = findings(CNN=scoring(cnn), GDVM=scoring(gdvm))
    assert headline == f"{ahead} is 2.9 points ahead in accuracy, but one run cannot rule out luck."
    assert reason.startswith("CNN and GDVM differ by 2.9 points of held-out accuracy. Another")


def test_among_three_arms_the_gap_names_both_of_its_ends():
    headline, _ = findings(CNN=scoring(0.9), GSNN=scoring(0.8), GDVM=scoring(0.91))
    assert headline.startswith("GDVM is 1.0 points ahead of CNN in accuracy, but")


def test_nobody_is_ahead_in_a_tie():
    headline, _ = findings(CNN=scoring(0.98), GDVM=scoring(0.98))
    assert headline == "CNN and GDVM are level in accuracy in this run."


def test_the_same_gap_is_a_lead_where_seeds_differ_less():
    arms = {"CNN": scoring(0.92), "GDVM": scoring(0.95)}
    wide, few = SeedSpread(latent_dim=64), SeedSpread(n_train=100, latent_dim=64)
    assert say(CurveTerms(spread=wide), **arms).startswith("GDVM leads by 3.0 points")
    assert "leads" not in say(CurveTerms(spread=few), **arms) + say(**arms)


def test_no_lead_is_called_while_training_goes_on():
    sentence = say(ended=False, CNN=scoring(0.9), GDVM=scoring(0.5))
    assert sentence == "Held-out accuracy: CNN 90.0%, GDVM 50.0%."


def test_a_gap_on_a_handful_of_points_says_how_few():
    terms = CurveTerms(spread=SeedSpread(size=7))
    headline, reason = findings(terms, CNN=scoring(3 / 7), GDVM=scoring(4 / 7))
    assert "leads" not in headline
    assert "14.3 points of held-out accuracy, on only 7 examples" in reason


def separating(euclidean, cosine, neighbours):
    return curve(2, 1, 0.5, silhouette=euclidean, cosine_silhouette=cosine, knn_accuracy=neighbours)


@pytest.mark.parametrize(("best", "other"), [("CNN", "GDVM"), ("GDVM", "CNN")])
def test_a_clear_lead_in_separation_names_its_measure(best, other):
    arms = {best: separating(0.5, 0.45, 0.91), other: separating(0.3, 0.46, 0.9)}
    headline, *others = findings(**arms)
    assert headline.endswith(f" {best} separates best by Euclidean distance.")
    assert "Separation by cosine or nearest neighbours shows no clear lead." in others


def test_measures_of_separation_that_disagree_stay_out_of_the_first_line():
    headline, *others = findings(CNN=separating(0.3, 0.7, 0.8), GDVM=separating(0.5, 0.4, 0.9))
    assert "separates" not in headline
    assert others[-1].endswith("nearest neighbours. CNN separates best by cosine.")


def test_with_a_rival_the_lead_is_over_the_runner_up():
    arms = {"CNN": scoring(0.6), "X": scoring(0.9), "GDVM": scoring(0.8)}
    assert say(**arms) == "X leads by 10.0 points of held-out accuracy."
