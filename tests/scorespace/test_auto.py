import numpy as np
import pytest
from sklearn.base import clone

from gdvm import InputError, ScoreSpace, ScoreSpaceClassifier
from gdvm.scorespace import estimators, validation
from gdvm.scorespace.batch import Batch

AUTO = {"topology": "auto", "n_components": "auto", "max_iter": 3, "random_state": 0}


def marked(count, seed):
    """Strings of 12 letters. Both classes have one G; only its position tells them apart."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    letters = rng.choice(list("AC"), (count, 12))
    letters[np.arange(count), 5 + y] = "G"
    return ["".join(row) for row in letters], y


def test_auto_finds_the_order_that_the_default_misses():
    model = ScoreSpaceClassifier(**AUTO).fit(*marked(60, 0))
    assert model.topology_ == "left-to-right"
    assert model.score(*marked(100, 1)) > 0.95
    assert ScoreSpaceClassifier(random_state=0).fit(*marked(60, 0)).score(*marked(100, 1)) < 0.8


def test_the_result_is_a_plain_fit_with_the_best_trial_and_the_parameters_stay():
    x, y = marked(30, 0)
    model = ScoreSpaceClassifier(**AUTO).fit(x, y)
    scores = {(t.topology, t.n_components): t.accuracy for t in model.trials_}
    assert scores[model.topology_, model.n_components_] == max(scores.values())
    assert model.get_params().items() >= AUTO.items()
    plain = clone(model).set_params(topology=model.topology_, n_components=model.n_components_)
    assert plain.fit(x, y).trials_ == []
    np.testing.assert_array_equal(plain.decision_function(x), model.decision_function(x))


def test_only_what_is_auto_is_chosen():
    def tried(**given):
        return [trial[:2] for trial in ScoreSpace(**AUTO | given).fit(*marked(12, 0)).trials_]

    assert tried(n_components=5) == [("ergodic", 5), ("left-to-right", 5)]
    assert tried(topology="left-to-right") == [("left-to-right", k) for k in (2, 4, 8, 12)]


def test_a_mixture_has_a_size_to_choose_and_no_topology():
    x = np.arange(120)[:, None] % 8 + np.random.default_rng(0).normal(0, 0.05, (120, 1))
    model = ScoreSpaceClassifier(**AUTO, reg_covar=1e-3).fit(x, np.arange(120) % 2)
    assert model.topology_ is None
    assert model.n_components_ >= 4  # Each class has four clusters, between the other's.


@pytest.mark.parametrize("y", [[0, 1], [0, 1, 1], [0, 0, 1, 1, 2]])
@pytest.mark.parametrize("length", [1, 5])
def test_one_or_two_samples_of_a_class_are_enough(y, length):
    rng = np.random.default_rng(0)
    x = [rng.normal(5 * label, 0.1, (length, 2)) for label in y]
    model = ScoreSpaceClassifier(**AUTO).fit(x, y)
    assert model.predict(x).tolist() == y
    assert bool(model.trials_) == (len(y) > 2)


def test_a_space_without_labels_still_needs_them_to_choose():
    space = ScoreSpace(labels="none", **AUTO)
    assert len(space.fit(*marked(12, 0)).models_) == 1
    with pytest.raises(InputError, match="pass y, or set n_components"):
        space.fit(marked(12, 0)[0])
    with pytest.raises(InputError, match='whole number or "auto"'):
        ScoreSpace(n_components="Auto").fit(*marked(12, 0))


def test_a_candidate_that_would_not_fit_in_memory_is_left_out(monkeypatch):
    monkeypatch.setattr(estimators, "MOST_NUMBERS", 12 * 2 * 50)
    trials = ScoreSpace(**AUTO | {"topology": "left-to-right"}).fit(*marked(12, 0)).trials_
    assert [trial.n_components for trial in trials] == [2, 4]


def test_folds_keep_copies_together_and_train_on_every_class():
    values, y = np.arange(41) % 20, np.arange(41) % 2
    values[-1], y[-1] = 99, 2
    folds = list(validation.folds(Batch(values, np.ones(41, int)), y, 0))
    assert len(folds) == 3
    for known, held in folds:
        assert not set(values[known]) & set(values[held])
        assert set(y[known]) == {0, 1, 2}


def test_validation_on_much_data_is_one_fold_of_a_share():
    batch = Batch(np.arange(300_000), np.full(1000, 300))
    ((known, held),) = validation.folds(batch, np.arange(1000) % 2, 0)
    assert len(known) + len(held) == 250
    assert len(held) == pytest.approx(250 / 3, abs=3)
