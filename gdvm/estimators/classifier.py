"""GDVM as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from gdvm.data.dataset import Dataset, Split
from gdvm.data.grouping import inputs as grouping
from gdvm.data.groups import Rows, from_keys
from gdvm.data.own import spellings
from gdvm.data.own.import_notes import listed
from gdvm.errors import InputError, check_choice, check_number
from gdvm.estimators import defaults, fitting
from gdvm.estimators.images import ImageEncoder
from gdvm.estimators.tables import TableEncoder, is_frame
from gdvm.spec.arms import kind_of, variant_named
from gdvm.spec.recipe import MAX_BETA, SETTINGS
from gdvm.training import devices, hardware
from gdvm.training.recipe import Recipe

Floats = NDArray[np.float64]

_OVERRIDES = SETTINGS.keys() - {"beta", "variant"}


def _groups(pool: Split, given: Any) -> Rows:
    if given is None:
        return grouping.find(grouping.Inputs(*pool)).groups
    return from_keys(column_or_1d(given).astype(str))


def _spelt_alike(y: NDArray[Any]) -> NDArray[Any]:
    """Give each class its commonest spelling, as the command does."""
    if not isinstance(y[0], str):
        return y
    preferred = spellings.preferred_spellings(y.tolist())
    if respelt := sorted(text for text in preferred if preferred[text] != text):
        warnings.warn(
            f"y has other spellings of its classes, which were merged: {listed(respelt)}. "
            "Spell them alike, or scikit-learn’s metrics will count them as errors.",
            stacklevel=4,
        )
    return np.array([preferred[text] for text in y.tolist()], y.dtype)


@dataclass(kw_only=True, eq=False, repr=False)
class GDVMClassifier(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    ClassifierMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """A network with one Gaussian layer, for multi-class and multi-label data.

    X is an array or data frame of rows, which may have gaps and text columns, or an array of
    images: (n, H, W), (n, H, W, C) or (n, C, H, W). `transform` gives μ.

    Parameters
    ----------
    beta : float, list of floats, "auto" or None
        The weight of KL, averaged over the latent dimensions. From a list, or from a default list
        under "auto", the value with the lowest log-loss on a held-out fifth is taken.
    latent_dim : int or None
        The width of z, and of what `transform` returns.
    variant : "gdvm", "gsnn" or "cnn"
        "cnn" is the same network with no noise and no KL, for comparison.
    recipe : "auto" or "best"
        Supplies every setting that is None. "auto" is a small network, trained for as many epochs
        as did best on a held-out fifth. "best" is for images: larger, augmented and slower.
    network, epochs, learning_rate, batch_size, dropout, weight_decay, augment
        As in `Recipe`.
    device : "auto", "cpu", "cuda" or "mps"
        Where to train. Predictions are made on the CPU, so that a pickle opens anywhere.
    random_state : int, RandomState or None
        Variants with the same seed share their held-out rows, initial weights and batches.

    Attributes
    ----------
    classes_ : array
        The labels as given; for multi-label data, the numbers of y's columns.
    beta_, epochs_ : float, int
        The values with which the final model was trained, on all the rows.
    trials_ : list of (beta, epochs, loss)
        For each β tried, the epochs that suit it and its held-out log-loss. May be empty.
    model_ : GDVM
        The torch module. It takes inputs after their scaling and encoding.
    n_features_in_, feature_names_in_
        As in scikit-learn. For images, the first is the number of values in one image.
    """

    beta: float | Sequence[float] | str | None = None
    latent_dim: int | None = None
    variant: str = "gdvm"
    recipe: str = "auto"
    network: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    dropout: float | None = None
    weight_decay: float | None = None
    augment: bool | None = None
    device: str = "auto"
    random_state: int | np.random.RandomState | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        tags.classifier_tags.multi_label = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train the model. `y` has a label per example, or a row of 0 and 1 if multi-label.

        Examples with the same value in `groups` are held out together. Without it, so are copies,
        near copies and neighbours in time.
        """
        self.__dict__.pop("model_", None)  # A fit that fails must not leave half a model.
        x = self._inputs(X, reset=True)
        pool = Split(x, self._targets(y))
        check_consistent_length(*pool, groups)
        # Nothing is tested here, and `fitting` samples its own validation rows.
        placeholder = pool.take(slice(100))
        data = Dataset(tuple(map(str, self.classes_)), pool, placeholder, placeholder)
        recipe, betas = self._recipe(data), self._betas(data)
        device = devices.choose(hardware.available(), self.device, [recipe])
        stop_early = self.epochs is None and self.recipe == "auto"
        if len(x) < fitting.FEWEST_EXAMPLES:
            if len(betas) > 1:
                raise InputError(
                    f"Choosing beta needs at least {fitting.FEWEST_EXAMPLES} examples; "
                    f"got {len(x)}. Give beta a number."
                )
            if stop_early:
                recipe, stop_early = replace(recipe, epochs=defaults.UNVALIDATED_EPOCHS), False
        betas = betas or [recipe.beta]
        recipe, self.trials_ = replace(recipe, beta=betas[0]), []
        with torch.enable_grad():
            if stop_early or len(betas) > 1:
                self.trials_ = fitting.run_trials(
                    recipe, betas, data, _groups(pool, groups), device, stop_early=stop_early
                )
                best = min(self.trials_, key=lambda trial: trial.loss)
                recipe = replace(recipe, beta=best.beta, epochs=best.epochs)
            model = fitting.train(recipe, data, device)
        self.beta_, self.epochs_ = recipe.beta, recipe.epochs
        self._n_features_out = recipe.latent_dim
        # In float32, a row's result would change in the sixth digit with the rows beside it.
        self.model_ = model if data.is_images else model.double()
        return self

    def transform(self, X: Any) -> Floats:
        """μ(x), of shape (n, latent_dim)."""
        return self._mu(X).double().numpy()

    def predict_proba(self, X: Any) -> Floats:
        """The head's probabilities at μ, a column for each of `classes_`."""
        mu = self._mu(X)
        with torch.no_grad():
            outputs = self.model_.head(mu).double().numpy()
        probabilities: Floats = (
            special.expit(outputs) if self._flag_type else special.softmax(outputs, axis=1)
        )
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class, or every label whose probability is above one half."""
        probabilities = self.predict_proba(X)
        if self._flag_type:
            return (probabilities > 0.5).astype(self._flag_type)
        labels: NDArray[Any] = self.classes_[probabilities.argmax(axis=1)]
        return labels

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. A label may be spelt in any way that `fit` would merge."""
        check_is_fitted(self)
        if isinstance(self.classes_[0], str):
            known, written = self.classes_.tolist(), np.ravel(y).tolist()
            by_meaning = {spellings.canonical_form(name): name for name in known}
            y = [
                t if t in known else by_meaning.get(spellings.canonical_form(t), t) for t in written
            ]
        return float(super().score(X, y, sample_weight))

    def _mu(self, X: Any) -> torch.Tensor:
        check_is_fitted(self)
        return fitting.encode_mu(self.model_, self._inputs(X, reset=False))

    def _inputs(self, X: Any, *, reset: bool) -> NDArray[Any]:
        if hasattr(X, "columns") and hasattr(X, "to_pandas"):  # Polars and Arrow.
            X = X.to_pandas()
        if not (is_frame(X) or sparse.issparse(X)):
            X = np.asarray(X)
        if X.ndim > 2 if reset else isinstance(self._encoder, ImageEncoder):
            if reset:
                self._encoder: ImageEncoder | TableEncoder = ImageEncoder(X)
                self.n_features_in_ = X[0].size
                self.__dict__.pop("feature_names_in_", None)
            return self._encoder.transform(X)
        if not is_frame(X) or not X.size:
            check_array(X, dtype=None, ensure_all_finite=False, input_name="X", estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if reset:
            self._encoder = TableEncoder(X)
        return self._encoder.transform(X)

    def _targets(self, y: Any) -> NDArray[Any]:
        if y is None:
            raise InputError("GDVMClassifier requires y to be passed, but the target y is None.")
        y = y.toarray() if sparse.issparse(y) else y
        y = check_array(y, dtype=None, ensure_2d=False, input_name="y")
        check_classification_targets(y)
        self._flag_type: str | None = None
        if y.ndim == 2 and y.shape[1] > 1:
            if type_of_target(y) != "multilabel-indicator" or not np.isin(y, (0, 1)).all():
                raise InputError(
                    "A y with several columns must hold only 0 and 1, a column per label. "
                    "For several multi-class targets, use MultiOutputClassifier."
                )
            self.classes_: NDArray[Any] = np.arange(y.shape[1])
            self._flag_type = y.dtype.name
            return np.array(y, bool)
        self.classes_, indices = np.unique(
            _spelt_alike(column_or_1d(y, warn=True)), return_inverse=True
        )
        if len(self.classes_) < 2:
            raise InputError(f"y has only one class, {self.classes_[0]}. It needs at least two.")
        return indices.astype(np.int64)

    def _recipe(self, data: Dataset) -> Recipe:
        settings = defaults.settings(check_choice("recipe", self.recipe, defaults.RECIPES), data)
        for name in (field.name for field in fields(GDVMClassifier)):
            if name in _OVERRIDES and (value := getattr(self, name)) is not None:
                settings[name] = value.item() if isinstance(value, np.generic) else value
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        recipe = Recipe(
            data="X", variant=self.variant, n_train=len(data.pool.y), seed=seed, **settings
        )
        return recipe.resolved(data)

    def _betas(self, data: Dataset) -> list[float]:
        """The values of β to choose among. Empty if the recipe's β applies."""
        given: Any = self.beta
        if given is None:
            return []
        if isinstance(given, str) and given == "auto":
            given = defaults.betas(data)
        elif isinstance(given, Real):
            given = [given]
        if np.ndim(given) != 1 or not len(given):
            raise InputError(f'beta must be a number, a list of numbers or "auto"; got {given!r}.')
        betas = [check_number("beta", beta, 0, MAX_BETA) for beta in given]
        return betas if kind_of(variant_named(self.variant, "variant")).has_beta else []
