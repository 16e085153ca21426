import pickle

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, make_multilabel_classification
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
    check_set_output_transform_pandas,
)

from gdvm import GDVMClassifier, InputError, TrainingError

IRIS = load_iris()
X, NAMES = IRIS.data, IRIS.target_names[IRIS.target]


def quick(**settings):
    return GDVMClassifier(**{"epochs": 10, "random_state": 0, "device": "cpu"} | settings)


@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_it_passes_scikit_learns_checks():
    results = check_estimator(quick(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50
    check_dataframe_column_names_consistency("GDVMClassifier", quick(epochs=1))
    check_set_output_transform_pandas("GDVMClassifier", quick(epochs=1))


def test_the_defaults_classify_iris_and_survive_a_pickle():
    train, test, names, truth = train_test_split(X, NAMES, stratify=NAMES, random_state=0)
    fitted = GDVMClassifier(random_state=0).fit(train, names)
    assert fitted.score(test, truth) > 0.9
    copy = pickle.loads(pickle.dumps(fitted))
    assert (copy.predict_proba(test) == fitted.predict_proba(test)).all()


def test_transform_gives_the_mu_that_predictions_are_made_from():
    fitted = quick(latent_dim=3).fit(X, NAMES)
    standard = torch.tensor((X - X.mean(axis=0)) / X.std(axis=0))
    with torch.no_grad():
        assert fitted.transform(X) == pytest.approx(fitted.model_.encode(standard)[0], abs=1e-5)
    assert fitted.predict_proba(X) == pytest.approx(fitted.model_.predict(standard), abs=1e-5)
    assert len(fitted.get_feature_names_out()) == 3


def test_a_grid_search_over_a_pipeline_rejects_a_beta_that_collapses_z():
    grid = {"gdvmclassifier__beta": [1000.0, 0.1]}
    search = GridSearchCV(make_pipeline(PCA(2), quick(epochs=25)), grid, cv=2).fit(X, NAMES)
    assert search.best_params_ == {"gdvmclassifier__beta": 0.1}


def test_validation_rejects_a_beta_that_collapses_z_and_refits_on_every_row():
    fitted = quick(beta=np.array([1000, 0.1, 3000])).fit(X, NAMES)
    assert [trial.beta for trial in fitted.trials_] == [1000, 0.1, 3000]
    assert fitted.beta_ == 0.1
    assert (fitted.transform(X) == quick(beta=0.1).fit(X, NAMES).transform(X)).all()


def test_training_on_random_labels_stops_before_all_are_memorised():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(300, 30)), rng.integers(2, size=300)
    assert (memorised := quick(epochs=60).fit(x, y).score(x, y)) > 0.95
    stopped = quick(epochs=None).fit(x, y)
    assert stopped.epochs_ <= 32
    assert stopped.score(x, y) < memorised
    assert (quick(epochs=stopped.epochs_).fit(x, y).transform(x) == stopped.transform(x)).all()


@pytest.mark.parametrize(("noise", "is_told"), [(0.05, False), (0.7, True)])
def test_the_held_out_rows_are_of_other_subjects(noise, is_told):
    rng, subject = np.random.default_rng(0), np.arange(300) % 50
    x = rng.normal(size=(50, 20))[subject] + noise * rng.normal(size=(300, 20))
    model = quick(epochs=None).fit(x, subject % 2, groups=subject if is_told else None)
    assert model.trials_[0].loss > 0.5  # The label is arbitrary, and chance has 0.69.


def test_the_cnn_variant_ignores_beta():
    plain = quick(variant="cnn", beta="auto").fit(X, NAMES)
    assert (plain.beta_, plain.trials_) == (0, [])
    other = clone(plain).set_params(beta=1000.0).fit(X, NAMES)
    assert (plain.transform(X) == other.transform(X)).all()


def test_multi_label_data_is_learnt_and_comes_back_in_its_own_type():
    x, y = make_multilabel_classification(500, n_classes=4, length=200, random_state=0)
    fitted = quick(epochs=25).fit(x[:400], y[:400].astype(bool))
    predicted = fitted.predict(x[400:])
    assert predicted.dtype == bool
    assert f1_score(y[400:], predicted, average="micro") > 0.85


def test_a_class_with_one_example_is_kept():
    fitted = quick(beta=[0.1, 1.0], epochs=2).fit(X[:101], NAMES[:101])
    assert fitted.predict_proba(X).shape == (150, 3)


@pytest.mark.parametrize("recipe", ["auto", "best"])
def test_images_are_learnt(recipe):
    digits = load_digits()
    fitted = quick(recipe=recipe, epochs=14).fit(digits.images[:400], digits.target[:400])
    assert fitted.score(digits.images[400:700], digits.target[400:700]) > 0.6


def test_fitting_leaves_global_state_and_the_callers_arrays_alone():
    images = np.random.default_rng(0).integers(256, size=(30, 6, 6), dtype=np.uint8)
    y = np.arange(30) % 2
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    with torch.no_grad():
        quick(epochs=1).fit(images, y).predict(images)
        assert not torch.is_grad_enabled()
    assert torch.equal(torch.get_rng_state(), before[0])
    assert (np.random.get_state()[1] == before[1]).all()
    assert images.flags.writeable and y.flags.writeable


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"beta": "best"}, NAMES, 'a list of numbers or "auto"'),
        ({"beta": []}, NAMES, "a list of numbers"),
        ({"beta": -1}, NAMES, "beta must be a number from 0"),
        ({"beta": "auto"}, NAMES[::15], "at least 20 examples"),
        ({"latent_dim": 0}, NAMES, "latent_dim must be"),
        ({"recipe": "paper"}, NAMES, "one of auto, best"),
        ({"network": "small"}, NAMES, "needs images"),
        ({}, NAMES[:50], "only one class, setosa"),
        ({}, np.c_[IRIS.target, IRIS.target], "MultiOutputClassifier"),
    ],
)
def test_bad_input_is_named(settings, y, message):
    with pytest.raises(InputError, match=message):
        quick(**settings).fit(X[: len(y)], y)


def test_a_diverged_fit_says_so_and_leaves_no_model():
    fitted = quick(epochs=1).fit(X, NAMES)
    with pytest.raises(TrainingError, match="Lower the learning rate"):
        fitted.set_params(learning_rate=1000, epochs=10).fit(X, NAMES)
    with pytest.raises(NotFittedError):
        fitted.predict(X)
