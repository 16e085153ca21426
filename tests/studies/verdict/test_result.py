"""From the scores on repeated splits to the sentence."""

import math
from dataclasses import replace
from pathlib import Path
from statistics import stdev

import pytest

from benchmarks.coverage import claims, nearest_neighbour
from gdvm.storage.reader import DamagedError
from gdvm.studies.verdict.result import SplitScore, Verdict

CNN = [80, 90, 70, 85, 75, 80, 90, 70, 85, 75]
JITTER = [-1, 1] * 5


def judged(gains, examples=1000, linear=CNN, losses=(0.5, 0.5), **others):
    scores = {"gdvm": [a + b for a, b in zip(CNN, gains, strict=True)], "cnn": CNN}
    outcomes = {
        variant: [
            SplitScore(split, {"beta": 1.0}, score, loss) for split, score in enumerate(by_split)
        ]
        for (variant, by_split), loss in zip(
            (scores | {"linear": linear}).items(), (*losses, 0.5), strict=True
        )
    }
    about = {"data": "own-0123456789ab", "title": "Mine", "settings": {}, "hardware": "a CPU"}
    about |= {"task": "multiclass", "metric": "accuracy", "examples": examples, "overlap": 0.25}
    return Verdict(**about | others, outcomes=outcomes)


def test_the_interval_is_the_corrected_resampled_t_with_half_again_the_overlap():
    gains = [3 + jitter for jitter in JITTER]
    margin = 2.2622 * stdev(gains) * math.sqrt(1 / 10 + 1.5 * 200 / 800)  # t for 9 degrees.
    cnn = judged(gains).summary()["models"][1]
    assert (cnn["low"], cnn["high"]) == pytest.approx((3 - margin, 3 + margin), abs=1e-3)


def test_equal_learners_are_told_apart_rarely_and_unequal_ones_often():
    corrected, uncorrected = claims(nearest_neighbour, 100, 10, repeats=300)
    assert corrected <= 0.07 < 0.15 < uncorrected
    assert claims(nearest_neighbour, 100, 10, repeats=40, lead=1.2)[0] > 0.8


@pytest.mark.parametrize(
    ("mean", "spread", "examples", "verdict", "words"),
    [
        (3, 1, 1000, "helps", "3.0 points above the CNN’s (95% interval 1.4 to 4.6)"),
        (-3, 1, 1000, "hurts", "3.0 points below the CNN’s (95% interval 1.4 to 4.6)"),
        (1, 1, 1000, "no clear difference", "from 0.6 points below the CNN’s to 2.6 above"),
        (1, 5, 1000, "too little data", "too little data to tell"),
        (0, 0, 1000, "no clear difference", "from 0.3 points below"),
        (0, 0, 40, "too little data", "from 7.5 points below"),
        (5, 0, 40, "too little data", "too little data to tell"),
    ],
)
def test_the_sentence_claims_no_more_than_the_interval(mean, spread, examples, verdict, words):
    summary = judged([mean + spread * jitter for jitter in JITTER], examples).summary()
    assert summary["verdict"] == verdict
    assert words in summary["sentence"]


def test_a_better_baseline_a_clear_loss_and_mere_guessing_are_remarked_on():
    assert judged([2] * 10, guessing=50.0).remarks == []
    loss, baseline, guessing = judged(
        [0] * 10, linear=[score + 4 for score in CNN], losses=(0.3, 0.6), guessing=83.0
    ).remarks
    assert "lower: 0.30 against 0.60" in loss
    assert "beats GDVM by 4.0 points" in baseline
    assert "83.0%" in guessing


def test_networks_at_chance_are_named_even_if_the_linear_model_is_far_ahead():
    ridge = [score + 15 for score in CNN]
    both = judged([1] * 10, linear=ridge, guessing=78.0, task="zeroshot").remarks[-1]
    assert both.startswith("GDVM and the CNN are at chance") and "78.0%" in both
    assert judged([15] * 10, guessing=78.0).remarks[-1].startswith("The CNN is at chance")


def test_unused_classes_and_a_choice_at_the_edge_are_remarked_on():
    unused, edge = judged(
        [2] * 10,
        never_predicted={"gdvm": ("3", "8"), "cnn": ("3", "8")},
        at_edge={"gdvm": {"beta": 3.0}},
    ).remarks
    assert "GDVM and the CNN never predicted '3'" in unused and "'8'" in unused
    assert "edge" in edge and "β 3 for GDVM" in edge


def test_splits_on_which_a_network_diverged_are_left_out_of_the_pairs():
    whole = judged([50, *[2] * 9])
    without_first = replace(whole, outcomes=whole.outcomes | {"cnn": whole.outcomes["cnn"][1:]})
    assert without_first.gain().mean == 2
    without_any = replace(whole, outcomes=whole.outcomes | {"cnn": []})
    assert "diverged" in without_any.sentence
    assert "diverged" in without_any.table().rows[1].values()


def test_a_verdict_stored_in_format_1_opens(tmp_path):
    path = Path(__file__).parents[2] / "samples" / "verdict-format-1.json"
    scores = [row["held-out accuracy, %"] for row in Verdict.read(path).table().rows]
    assert scores == ["82.1 ± 5.2", "84.0 ± 6.2", "73.8 ± 6.7"]
    (edited := tmp_path / "edited.json").write_text(path.read_text().replace('"accuracy"', '"x"'))
    with pytest.raises(DamagedError):
        Verdict.read(edited)
