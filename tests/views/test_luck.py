import pytest
from scipy import stats

from gdvm import Recipe
from gdvm.runs.arm import Run
from gdvm.training.comparison import Comparison
from gdvm.views import luck
from gdvm.views.lab_link import LabLink

CNN = [0.90, 0.85, 0.92, 0.88, 0.80]


def seeds(*arms, error="The loss diverged by epoch 2."):
    """Each arm's final accuracy by seed. Its other metrics follow from that."""

    def curve(value):
        final = {"accuracy": value, "silhouette": 1 - value, "knn_accuracy": 0.5}
        return [dict.fromkeys(final, 0.1), final]

    by_seed = enumerate(zip(*arms, strict=True))
    return [
        luck.Seed(
            n,
            [value and curve(value) for value in values],
            {k: error for k, value in enumerate(values) if value is None},
        )
        for n, values in by_seed
    ]


@pytest.fixture
def luck_lines(cpu):
    def say(by_seed, kinds=("cnn", "gdvm"), measure="euclidean", data="moons"):
        words = luck.words(Run.plan(Comparison.of(Recipe(data=data), kinds), cpu), by_seed)
        return [*map("".join, words["lines"][measure]), words["note"]]

    return say


def test_the_interval_is_the_paired_one_and_a_loss_is_said_as_plainly_as_a_win(luck_lines):
    gdvm = [0.93, 0.87, 0.96, 0.91, 0.83]
    low, high = stats.ttest_rel(gdvm, CNN).confidence_interval()
    assert stats.ttest_ind(gdvm, CNN).pvalue > 0.05
    assert luck_lines(seeds(CNN, gdvm))[0] == (
        f"Against CNN, GDVM’s accuracy is 3.0 points higher (+{100 * low:.1f} to +{100 * high:.1f})"
        ": a clear win. Separation by Euclidean distance is 0.03 lower (−0.04 to −0.02): "
        "a clear loss."
    )


def test_each_other_arm_has_a_line_in_the_chosen_measure(luck_lines):
    by_seed = seeds(CNN, [0.95] * 5, [0.93, 0.83, 0.92, 0.90, 0.78])
    cnn, gsnn, _ = luck_lines(by_seed, ("cnn", "gsnn", "gdvm"), "neighbours")
    assert "0.2 points higher" in cnn and "it could be luck" in cnn
    assert gsnn.startswith("Against GSNN, GDVM’s accuracy is 7.8 points lower")
    assert gsnn.endswith("by nearest neighbours is the same at every seed.")
    assert (
        "by cosine has too few seeds" in luck_lines(by_seed, ("cnn", "gsnn", "gdvm"), "cosine")[0]
    )


def test_an_interval_that_ends_near_zero_shows_on_which_side(luck_lines):
    gdvm = [score + gain for score, gain in zip(CNN, [0.001, 0.001, 0.002, 0.002, 0], strict=True)]
    assert "(+0.02 to +0.22): a clear win" in luck_lines(seeds(CNN, gdvm))[0]


def test_an_error_in_a_method_is_not_called_a_divergence(luck_lines):
    *_, note = luck_lines(seeds(CNN, [0.91, None, None, 0.91, 0.82], error="KeyError: 'diverged'"))
    assert "GDVM failed at seeds 1, 2, which are left out" in note


def test_a_diverged_seed_is_named_and_left_out_of_its_pairs_and_its_band(luck_lines):
    by_seed = seeds(CNN, [0.91, None, 0.94, 0.91, 0.82])
    line, note = luck_lines(by_seed)
    assert "is 2.0 points higher (+0.7 to +3.3)" in line  # 2 ± 3.182·0.816/√4
    assert "GDVM diverged at seed 1, which is left out" in note
    cnn, gdvm = luck.bands(by_seed)
    assert (cnn["accuracy"], gdvm["accuracy"][-1]) == ([(0.1, 0.1), (0.8, 0.92)], (0.82, 0.94))
    assert luck.bands(by_seed[:1]) == [{}, {}]


def test_one_panel_gets_the_interval_of_its_mean(luck_lines):
    line, note = luck_lines(seeds(CNN), ("cnn",), data="fashion-dyed")
    assert line.startswith("CNN’s accuracy is 87.0% (81.2% to 92.8%).")
    assert "paired" not in note


def test_a_change_of_settings_ends_the_check_and_a_change_of_view_does_not():
    link = LabLink()
    values = link.edit(link.require({}), "luck", True)
    assert link.write(link.edit(values, "measure", "cosine")) == {
        "measure": ["cosine"],
        "luck": ["true"],
    }
    assert "luck" not in link.write(link.edit(values, "beta", 1.0))
