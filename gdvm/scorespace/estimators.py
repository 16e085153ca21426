"""`ScoreSpace` and `ScoreSpaceClassifier`: score spaces as scikit-learn estimators."""

import warnings
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gdvm.errors import InputError, check_choice, check_number
from gdvm.scorespace import validation
from gdvm.scorespace.batch import UNSEEN, Batch, Floats, Indices
from gdvm.scorespace.inputs import Encoder, kind_of
from gdvm.scorespace.linear import ridge
from gdvm.scorespace.maps import width
from gdvm.scorespace.settings import MAPS, TOPOLOGIES, USES, ModelSettings
from gdvm.scorespace.spaces import MOST_NUMBERS, Blocks, Models, check_size

_MOST_FOR_FULL = 20  # The most features for which "auto" picks full covariances.
_VALIDATION_ROUNDS = 10  # EM iterations in validation. Later ones change little.


@dataclass(eq=False, repr=False)
class _SpaceParameters:
    """The parameters that both estimators begin with. `ScoreSpace` describes them."""

    model: str = "auto"
    _: KW_ONLY
    score_map: str = "fs"
    labels: str = "weighted"
    n_components: int | str = 3
    covariance_type: str = "auto"
    reg_covar: float = 0.03
    topology: str = "ergodic"
    emission: str = "auto"
    temperature: float = 1.0


@dataclass(kw_only=True, eq=False, repr=False)
class ScoreSpace(
    _SpaceParameters,
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """Maps vectors, or sequences of any length, to their scores under generative models.

    X is a 2-D array, a list of (length, features) arrays, or a list of strings or of lists of
    symbols.

    Parameters
    ----------
    model : "auto", "gmm" or "hmm"
        "auto" is a mixture for a 2-D array, else a hidden Markov model. A mixture takes a
        sequence as a set of vectors. An HMM takes each row of a 2-D array as a sequence.
    score_map : "fs", "fess", "pd" or "ss"
    labels : "weighted", "concatenated", "none" or "top"
        How the classes are used. Only "none" needs no y, and "top" needs `score_map="fs"`.
    n_components : int or "auto"
        Components or states of each model. "auto" takes the number with which a linear classifier
        does best in a cross-validation on the training data, so it needs y.
    covariance_type : "auto", "diag" or "full"
        "auto" is "full" up to 20 features.
    reg_covar : float
        Added to each variance, as a share of that feature's variance in the training data.
    topology : "ergodic", "left-to-right" or "auto"
        The HMM's topology. "auto" is chosen like `n_components`, and together with it.
    emission : "auto", "gaussian" or "discrete"
        "auto" is "discrete" for strings. Choose it yourself if whole numbers stand for symbols.
    temperature : float
        Divides the log-posterior before it weights the blocks.
    normalize : bool
        Divide scores by the sample's length and standardise them. False gives the exact formulas.
    max_iter : int
        The maximum number of EM iterations.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : the labels, unless `labels="none"`.
    models_ : the fitted model of each class, or one pooled model, over standardised features.
    topology_, n_components_ : as given, or as chosen. A mixture's topology is None.
    trials_ : (topology, n_components, accuracy, squared_error) of each validated candidate.
    """

    normalize: bool = True
    max_iter: int = 30
    random_state: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def transform(self, X: Any) -> Floats:
        return np.hstack(self._space(self._blocks(X)))

    def posterior(self, X: Any) -> Floats:
        """P(class | x) under the generative models. Its argmax is the MAP classifier."""
        if self.labels == "none":
            raise InputError("With labels='none' there is no model per class. Choose another use.")
        return self._blocks(X).posterior()

    def map_weights(self) -> Floats:
        """W such that the argmax of `transform(X) @ W.T` is the MAP decision, for every X."""
        check_is_fitted(self, "models_")
        if self._map_weights is None:
            raise InputError("Only the weighted space holds the MAP rule. Use labels='weighted'.")
        return self._map_weights.copy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.labels != "none" or self._chooses
        return tags

    @property
    def _chooses(self) -> bool:
        return any(isinstance(v, str) and v == "auto" for v in (self.topology, self.n_components))

    def _fit(self, X: Any, y: Any, alpha: float = 1.0) -> list[Floats]:
        """Fit, and return the training data's space. Validation uses the penalty `alpha`."""
        self._check_parameters()
        # If this fit fails, the previous fit's models must not be used with the new encoder.
        for name in ("models_", "classes_", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        self._kind = self._kind_of(X)
        X = self._validated(X, reset=True)
        self._encoder = Encoder.fit(X, self._kind)
        batch = self._encoder.batch(X, self._kind)
        codes = np.zeros(len(batch), np.intp)
        if self.labels != "none":
            self.classes_, codes = _classes(self, y, len(batch))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        settings, self.trials_ = self._chosen(batch, codes, y, alpha, seed)
        self.topology_, self.n_components_ = settings.topology, settings.n_components
        self._models, blocks = Models.fit(
            batch, codes, settings, [self.score_map], seed, self.normalize
        )
        self.models_ = self._models.models
        self.n_iter_ = max(model.n_iter for model in self.models_)
        weighted = self.labels == "weighted"
        self._map_weights = blocks.map_weights(self.score_map) if weighted else None
        space = self._space(blocks)
        self._n_features_out = sum(x.shape[1] for x in space)
        return space

    def _check_parameters(self) -> None:
        check_choice("model", self.model, ("auto", "gmm", "hmm"))
        check_choice("score_map", self.score_map, MAPS)
        check_choice("labels", self.labels, USES)
        check_choice("covariance_type", self.covariance_type, ("auto", "diag", "full"))
        check_choice("topology", self.topology, (*TOPOLOGIES, "auto"))
        if isinstance(self.n_components, str) and self.n_components != "auto":
            raise InputError(
                f'n_components must be a whole number or "auto"; got {self.n_components!r}.'
            )
        check_choice("emission", self.emission, ("auto", "gaussian", "discrete"))
        check_number("temperature", self.temperature, 1e-3, 1e6)
        if self.labels == "top" and self.score_map != "fs":
            raise InputError("TOP is a gradient, so labels='top' needs score_map='fs'.")

    def _kind_of(self, X: Any) -> str:
        if self.emission == "discrete":
            return "symbols"
        kind = kind_of(X)
        if kind == "symbols" and self.emission == "gaussian":
            raise InputError("X holds symbols, not numbers. Use emission='discrete'.")
        return "numbers" if kind == "vectors" and self.model == "hmm" else kind

    def _candidates(self, batch: Batch) -> list[ModelSettings]:
        structures = TOPOLOGIES if self.topology == "auto" else [self.topology]
        if self.model == "gmm" or self._kind == "vectors":
            structures = ["gmm"]
        covariance, size = self.covariance_type, self.n_components
        if covariance == "auto":
            covariance = "full" if batch.values[0].size <= _MOST_FOR_FULL else "diag"
        return [
            ModelSettings(structure, k, covariance, self.reg_covar, self.max_iter)
            for structure in structures
            for k in (validation.sizes(structure, batch) if isinstance(size, str) else [size])
        ]

    def _chosen(
        self, batch: Batch, codes: Indices, y: Any, alpha: float, seed: int
    ) -> tuple[ModelSettings, list[validation.Trial]]:
        """Choose the model settings by cross-validation, if there are several candidates.

        `codes` says which model each sample belongs to. Without labels, all share one.
        """
        candidates = self._candidates(batch)
        copies = len(batch) * int(codes.max() + 1) ** (2 if self.labels == "top" else 1)
        check_size(copies * min(width(batch, candidate) for candidate in candidates))
        candidates = [
            candidate
            for candidate in candidates
            if copies * width(batch, candidate) <= MOST_NUMBERS
        ]
        if len(candidates) == 1:
            return candidates[0], []
        if y is None:
            raise InputError(
                'ScoreSpace requires y to be passed, but the target y is None. "auto" chooses by '
                "the labels, so pass y, or set n_components and topology."
            )
        truth = _classes(self, y, len(batch))[1]

        def classify(settings: ModelSettings, train_rows: Indices, held_rows: Indices) -> Floats:
            brief = replace(settings, max_iter=min(settings.max_iter, _VALIDATION_ROUNDS))
            maps = [self.score_map]
            models, train_blocks = Models.fit(
                batch.take(train_rows), codes[train_rows], brief, maps, seed
            )
            (linear,) = ridge(self._space(train_blocks), truth[train_rows], [alpha])
            return linear(self._space(models.blocks(batch.take(held_rows))))

        trials = validation.trials(candidates, batch, truth, classify, seed)
        return candidates[validation.best(trials) if trials else 0], trials

    def _validated(self, X: Any, reset: bool) -> Any:
        if self._kind == "vectors":
            return validate_data(self, X, reset=reset, dtype=np.float64)
        return X

    def _blocks(self, X: Any) -> Blocks:
        check_is_fitted(self, "models_")
        batch = self._encoder.batch(self._validated(X, reset=False), self._kind)
        if batch.n_symbols and (unseen := np.mean(batch.values == UNSEEN)) > 0.5:
            known = ", ".join(map(repr, list(self._encoder.alphabet)[:8]))
            message = f"{unseen:.0%} of the symbols are new, and ignored. Training had {known}."
            warnings.warn(message, stacklevel=3)
        return self._models.blocks(batch)

    def _space(self, blocks: Blocks) -> list[Floats]:
        return blocks.space(self.score_map, self.labels, self.temperature)


@dataclass(kw_only=True, eq=False, repr=False)
class ScoreSpaceClassifier(_SpaceParameters, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear classifier in a normalised `ScoreSpace`, whose X and parameters it takes.

    Parameters
    ----------
    alpha : float
        The ridge penalty of the linear classifier.

    Attributes
    ----------
    classes_ : the labels.
    space_ : the fitted `ScoreSpace`. `space_.posterior(X)` gives the MAP baseline.
    topology_, n_components_, trials_ : as in `ScoreSpace`.
    """

    alpha: float = 1.0
    max_iter: int = 30
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        parameters = self.get_params()
        alpha = check_number("alpha", parameters.pop("alpha"), 1e-6, 1e12)
        transformer = ScoreSpace(**parameters)
        space = transformer._fit(X, y, alpha)
        self.classes_, codes = _classes(self, y, len(space[0]))
        (self._linear,) = ridge(space, codes, [alpha])
        self.space_, self.n_iter_ = transformer, transformer.n_iter_
        self.topology_, self.n_components_ = transformer.topology_, transformer.n_components_
        self.trials_ = transformer.trials_
        return self

    @property
    def n_features_in_(self) -> int:
        return int(self.space_.n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        return self.space_.feature_names_in_

    def decision_function(self, X: Any) -> Floats:
        """A score for each class; with two classes, the second's lead over the first."""
        outputs = self._outputs(X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self, "space_")
        return self._linear(self.space_._space(self.space_._blocks(X)))


def _classes(estimator: BaseEstimator, y: Any, n_samples: int) -> tuple[NDArray[Any], Indices]:
    if y is None:
        name = type(estimator).__name__
        raise InputError(f"{name} requires y to be passed, but the target y is None.")
    y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    if len(y) != n_samples:
        raise InputError(f"X has {n_samples} samples, but y has {len(y)}. Give one label to each.")
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError("y has only one class. Give samples of at least two.")
    return classes, codes
