import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from gdvm import InputError, ScoreSpace, ScoreSpaceClassifier
from gdvm.data.sequences.generated import generate
from gdvm.scorespace.settings import MAPS

IRIS = load_iris(return_X_y=True)
UNEVEN = IRIS[0][30:135], IRIS[1][30:135]
STROKES, BASES = ((s.samples, s.y) for s in (generate(n, 62, 0) for n in ("strokes", "bases")))
SPACES = [*product(("none", "concatenated", "weighted"), MAPS), ("top", "fs")]
QUICK = {"n_components": 2, "max_iter": 3, "random_state": 0}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [ScoreSpace, ScoreSpaceClassifier])
def test_scikit_learns_checks_pass(kind):
    check_estimator(kind(n_components=2))


def by_hand(x, y, new):
    """log π_c + log p(x | c) and the Fisher scores of one diagonal Gaussian per class."""
    x, new = ((v - x.mean(0)) / x.std(0) for v in (x, new))
    joint, scores = [], []
    for c in np.unique(y):
        mean, spread = x[y == c].mean(0), np.sqrt(x[y == c].var(0) + 0.03)
        joint.append(np.log(np.mean(y == c)) + norm(mean, spread).logpdf(new).sum(1))
        u = (new - mean) / spread
        scores.append(np.column_stack([np.zeros(len(new)), u, (u**2 - 1) / 2]))
    return np.column_stack(joint), scores


def exact(x, y, **options):
    return ScoreSpace(n_components=1, covariance_type="diag", normalize=False, **options).fit(x, y)


def test_each_use_of_labels_follows_its_formula():
    new = IRIS[0][::7]
    joint, g = by_hand(*UNEVEN, new)
    r, ones = softmax(joint / 2, axis=1), np.ones((len(new), 1))
    weighted = np.hstack([r[:, [c]] * np.hstack([ones, g[c]]) for c in range(3)])
    assert exact(*UNEVEN, temperature=2).transform(new) == pytest.approx(weighted)
    assert exact(*UNEVEN, labels="concatenated").transform(new) == pytest.approx(np.hstack(g))
    pooled = by_hand(UNEVEN[0], 0 * UNEVEN[1], new)[1][0]
    assert exact(UNEVEN[0], None, labels="none").transform(new) == pytest.approx(pooled)
    free_energy = exact(*UNEVEN, score_map="fess").transform(new).sum(1)
    assert free_energy == pytest.approx(-logsumexp(joint, axis=1))


def test_top_is_the_log_odds_against_the_rest_and_its_gradient():
    new = IRIS[0][::7]
    joint, g = by_hand(*UNEVEN, new)
    rest = softmax(joint[:, 1:], axis=1)
    odds = joint[:, 0] - logsumexp(joint[:, 1:], axis=1)
    first = np.column_stack([odds, g[0], -rest[:, [0]] * g[1], -rest[:, [1]] * g[2]])
    assert np.hsplit(exact(*UNEVEN, labels="top").transform(new), 3)[0] == pytest.approx(first)
    two = UNEVEN[0][20:], UNEVEN[1][20:]
    joint, g = by_hand(*two, new)
    expected = np.column_stack([joint[:, 1] - joint[:, 0], -g[0], g[1]])
    assert exact(*two, labels="top").transform(new) == pytest.approx(expected)


@pytest.mark.parametrize("score_map", MAPS)
def test_the_stated_weights_make_the_map_decision_of_a_model_computed_by_hand(score_map):
    new = np.random.default_rng(0).normal(IRIS[0].mean(0), 2, (500, 4))
    vectors = exact(*UNEVEN, score_map=score_map).transform(new)
    lead = -np.log([20 / 105, 50 / 105, 35 / 105]) if score_map == "fess" else 1
    firsts = vectors[:, :: vectors.shape[1] // 3] / lead
    assert (firsts.argmax(1) == by_hand(*UNEVEN, new)[0].argmax(1)).all()


@pytest.mark.parametrize("score_map", MAPS)
@pytest.mark.parametrize(("normalize", "temperature"), [(False, 1), (True, 1), (True, 50)])
@pytest.mark.parametrize("data", [UNEVEN, STROKES, BASES], ids=["vectors", "numbers", "symbols"])
def test_map_weights_reproduce_map_on_every_sample(data, score_map, normalize, temperature):
    x, y = data
    space = ScoreSpace(score_map=score_map, normalize=normalize, temperature=temperature, **QUICK)
    space.fit(x[::2], y[::2])
    linear = space.transform(x) @ space.map_weights().T
    assert (linear.argmax(1) == space.posterior(x).argmax(1)).all()
    assert linear.sum(1) == pytest.approx(1)


@pytest.mark.parametrize("data", [UNEVEN, STROKES], ids=["tall", "wide"])
def test_the_classifier_is_scikit_learns_ridge_in_the_space(data):
    ours = ScoreSpaceClassifier(alpha=2, **QUICK).fit(*data)
    theirs = make_pipeline(ScoreSpace(**QUICK), RidgeClassifier(2)).fit(*data)
    expected = theirs.decision_function(data[0])  # Its targets are ±1, and ours 0 and 1.
    assert 2 * ours.decision_function(data[0]) - 1 == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["strokes", "bases"])
def test_the_defaults_classify_sequences_that_differ_only_in_order(name):
    train, test = generate(name, 150, 0), generate(name, 150, 1)
    labels, truth = (np.array(s.classes)[s.y] for s in (train, test))
    model = ScoreSpaceClassifier(random_state=0).fit(train.samples, labels)
    assert pickle.loads(pickle.dumps(model)).score(test.samples, truth) > 0.75


def test_a_grid_search_takes_sequences():
    search = GridSearchCV(ScoreSpaceClassifier(max_iter=5), {"n_components": [1, 3]}, cv=2)
    search.estimator.set_params(topology="left-to-right")
    assert search.fit(*BASES).best_params_ == {"n_components": 3}


def test_every_form_of_the_same_sequences_gives_the_same_vectors():
    def vectors(x, **options):
        return ScoreSpace(**QUICK, **options).fit_transform(x, BASES[1])

    strings = [s[:16] for s in BASES[0]]
    codes = np.array([["ACGT".index(base) for base in s] for s in strings])
    letters = list(map(list, strings))
    tables = np.array(letters), pd.DataFrame(letters), pd.DataFrame({"sequence": strings})
    for form in (np.array(strings), pd.Series(strings, range(9, 71)), letters, *tables):
        assert vectors(form) == pytest.approx(vectors(strings))
    for form in (codes, codes[..., None] * 1.0, tables[-1]):
        assert vectors(form, emission="discrete") == pytest.approx(vectors(strings))
    numbers = vectors(list(codes[..., None]))
    assert vectors(codes[..., None]) == pytest.approx(numbers)
    assert vectors(codes, model="hmm") == pytest.approx(numbers)
    assert vectors([pd.DataFrame({"a": row}) for row in codes]) == pytest.approx(numbers)


@pytest.mark.parametrize(("labels", "score_map"), SPACES)
@pytest.mark.parametrize("model", ["gmm", "ergodic", "left-to-right"])
def test_constant_features_tiny_classes_and_single_steps_stay_finite(model, labels, score_map):
    rng = np.random.default_rng(0)
    x = [np.column_stack([rng.normal(size=n), np.full(n, 7.0)]) for n in (1, 6, 3, 9, 1, 1)]
    options = {"model": "gmm"} if model == "gmm" else {"topology": model}
    fitted = ScoreSpaceClassifier(labels=labels, score_map=score_map, n_components=5, max_iter=3)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        fitted.set_params(**options).fit(x, [0, 1, 1, 1, 2, 2])
        outputs = fitted.decision_function([*x, np.array([[1e30, -1e30]]), np.zeros((40, 2))])
    assert np.isfinite(outputs).all()


def test_a_table_of_categories_is_not_taken_for_sequences():
    with pytest.raises(ValueError, match="could not convert string"):
        ScoreSpace().fit(pd.DataFrame([["red", "small"], ["blue", "large"]]), [0, 1])


def test_a_new_fit_keeps_nothing_of_the_last_even_if_it_fails():
    space = ScoreSpace(**QUICK).fit(*BASES)
    with pytest.raises(InputError, match="Give one label to each"):
        space.fit(["XYZ", "ZYX"], [0])
    with pytest.raises(NotFittedError):
        space.transform(BASES[0])
    assert not hasattr(space.fit(*BASES).set_params(labels="none").fit(BASES[0]), "classes_")


def test_unseen_symbols_favour_no_class_and_many_of_them_give_a_warning():
    space = ScoreSpace(**QUICK).fit(*BASES)
    assert np.isfinite(space.transform(["ACXGT"])).all()
    with pytest.warns(UserWarning, match="100% of the symbols are new"):
        assert space.posterior(["acgt"])[0] == pytest.approx(np.bincount(BASES[1]) / 62)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (["ACG", ""], {}, r"X\[1\] is an empty sequence"),
        ([np.zeros((0, 2)), np.ones((3, 2))], {}, r"X\[0\] is an empty sequence"),
        ([np.ones((3, 2)), np.ones((2, 3))], {}, r"X\[1\] has 3 features at each step"),
        ([[1.0, 2], [np.nan]], {}, r"X\[1\] has a value that is NaN"),
        ([[1.5, 2], [1]], {"emission": "discrete"}, r"X\[0\] is not a sequence of symbols"),
        ([["A", "C"], ["A", np.nan]], {}, r"X\[1\] is not a sequence of symbols"),
        (pd.DataFrame([["A", "C"], ["A", None]]), {}, r"X\[1\] is not a sequence of symbols"),
        ([[[1, 2], [1]], [1]], {"emission": "discrete"}, r"X\[0\] is not a sequence of symbols"),
        (["AC", None], {}, r"X\[1\] is None"),
        ("AC", {}, "Put a single sequence in a list"),
        (["AC", "GT", "T"], {}, "3 samples, but y has 2"),
        (["AC", "GT"], {"model": "gmm"}, "needs numbers"),
        (["AC", "GT"], {"labels": "top", "score_map": "ss"}, "needs score_map='fs'"),
        (["AC", "GT"], {"n_components": 0}, "n_components must be"),
        (np.ones((2, 20_000)), {"covariance_type": "full"}, "GiB"),
    ],
)
def test_bad_input_gets_a_message(x, options, message):
    with pytest.raises(InputError, match=message):
        ScoreSpaceClassifier(**options).fit(x, [0, 1])
