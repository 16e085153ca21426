import pytest

from gdvm.studies.landscape import design, findings
from gdvm.studies.landscape.measures import measures
from gdvm.studies.landscape.results import Landscape, TunedArm

ACCURACY, LOSS, *_ = measures("multiclass")
CNN = [0.70, 0.80, 0.75, 0.60, 0.90]
STEADY_GAIN = [0.02, 0.03, 0.02, 0.03, 0.025]
STEADY_LOSS = [-gain for gain in STEADY_GAIN]
NOISE = [0.05, -0.04, 0.03, -0.02, 0.01]


def gdvm(gains, validation=0.5, dimension=2, beta=1.0, kl=3.0):
    scores = [
        None if gain is None else score + gain for score, gain in zip(CNN, gains, strict=True)
    ]
    test = {"accuracy": scores, "loss": scores, "kl": [kl] * 5}
    return TunedArm("gdvm", 100, dimension, {"beta": beta}, validation, test)


def cnn(dimension=2):
    return TunedArm("cnn", 100, dimension, {}, 0.5, {"accuracy": CNN, "loss": CNN})


def landscape(*arms):
    return Landscape("moons", "multiclass", list(design.WEIGHTS), list(arms), "a CPU", "", 1)


@pytest.mark.parametrize(
    ("gains", "measure", "outcome"),
    [
        (STEADY_GAIN, ACCURACY, "better"),  # Only pairing shows it: the seeds differ far more.
        (STEADY_LOSS, ACCURACY, "worse"),
        (STEADY_GAIN, LOSS, "worse"),
        (STEADY_LOSS, LOSS, "better"),
        (NOISE, ACCURACY, "unclear"),
        ([0.3, None, None, None, None], ACCURACY, "unclear"),
        ([None] * 5, ACCURACY, "unclear"),
    ],
)
def test_a_cell_is_called_only_if_its_paired_interval_excludes_zero(gains, measure, outcome):
    assert findings.compare(gdvm(gains), cnn(), measure).outcome == outcome


def test_a_tuned_gdvm_is_chosen_by_validation_among_as_many_strengths_as_a_rival():
    validations = [0.99, 0.99, 0.6, 0.7, 0.5, 0.99, 0.99]
    arms = [
        gdvm(STEADY_LOSS if k == 3 else STEADY_GAIN, validation, beta=k)
        for k, validation in enumerate(validations)
    ]
    pick = findings.tuned(findings.row(landscape(cnn(), *arms), 100, 2, "cnn", ACCURACY))
    assert (pick.gdvm.settings["beta"], pick.outcome) == (3, "worse")
    tried = {len(strengths) for strengths in design.RIVAL_STRENGTHS.values()}
    assert tried == {design.TUNED_WEIGHTS}


def test_the_sentence_gives_losses_as_plainly_as_wins():
    gains = {2: STEADY_LOSS, 4: NOISE, 8: STEADY_GAIN, 64: STEADY_GAIN}
    arms = [arm for d in gains for arm in (cnn(d), *[gdvm(gains[d], dimension=d)] * 7)]
    rows = [findings.row(landscape(*arms), 100, d, "cnn", ACCURACY) for d in gains]
    assert findings.sentence(rows) == (
        "Against the CNN with 100 examples, a tuned GDVM’s accuracy is better in 8 and 64 "
        "dimensions; worse in 2 dimensions; not clearly different in 4 dimensions."
    )


@pytest.mark.parametrize(("gains", "word"), [(STEADY_LOSS, "worse"), (STEADY_GAIN, "better")])
def test_the_sentence_tells_what_most_of_a_row_shows_if_its_tuned_cell_does_not(gains, word):
    arms = [gdvm(NOISE, validation=0.9) if k == 2 else gdvm(gains) for k in range(7)]
    row = findings.row(landscape(cnn(), *arms), 100, 2, "cnn", ACCURACY)
    assert findings.sentence([row]).endswith(
        f"not clearly different in 2 dimensions. With most other values of β, it is {word} in 2 "
        "dimensions."
    )


def test_a_cell_opens_the_seed_nearest_the_mean_and_not_the_best():
    collapsed = gdvm([-0.3, -0.1, -0.5, -0.2, -0.55], kl=0.001)
    assert findings.typical_seed(landscape(cnn(), gdvm(NOISE), collapsed), 100, 2) == 4
