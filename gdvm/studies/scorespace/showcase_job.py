"""Fitting what the Score spaces page shows, in a worker."""

from functools import cache

import numpy as np
from sklearn.utils.extmath import randomized_svd

from gdvm.data import catalogue
from gdvm.data.sequences.generated import generate
from gdvm.scorespace.batch import Floats
from gdvm.scorespace.factors import Table
from gdvm.scorespace.hmm import HMM
from gdvm.scorespace.inputs import Encoder
from gdvm.scorespace.maps import Model
from gdvm.scorespace.settings import ModelSettings
from gdvm.scorespace.spaces import LEAD, Blocks, Models
from gdvm.studies.scorespace.protocol import PENALTIES, Method, classify
from gdvm.studies.scorespace.showcase import SHOWN, Components, Data, PrincipalView, Score, Showcase
from gdvm.studies.scorespace.splits import Examples
from gdvm.training.examples import training_set
from gdvm.training.recipe import Recipe

_REG_COVAR = 0.003  # Small enough for a component to follow one arm of a spiral.


@cache
def load(name: str, seed: int = 0) -> Data:
    """Load a data set. Vectors are split as for the Lab's networks, so both see the same ones."""
    if name in catalogue.CATALOGUE:
        data = catalogue.load(name)
        parts = training_set(Recipe(data=name, seed=seed)), data.validation, data.test
        return Data(data.classes, *(Examples(list(x), y) for x, y in parts))
    generated = generate(name, 1200, seed)
    cuts = np.split(np.arange(1200), [300, 600])
    return Data(
        generated.classes, *(Examples(generated.samples, generated.y).take(rows) for rows in cuts)
    )


def build(name: str, structure: str, k: int, score_map: str, temperature: float) -> Showcase:
    """Fit the models and classifiers. Validation chooses each penalty, and nothing else."""
    data = load(name)
    train, kind, n = data.train, data.train.kind, len(data.validation.y)
    encoder = Encoder.fit(train.samples, kind)
    train_batch = encoder.batch(train.samples, kind)
    held_batch = encoder.batch([*data.validation.samples, *data.test.samples], kind)
    settings = ModelSettings(structure, k, "full", _REG_COVAR)

    def scored(train_blocks: Blocks, held_blocks: Blocks, use: str) -> Score:
        used_map = "fs" if use == "top" else score_map
        alphas = PENALTIES[:1] if use == "map" else PENALTIES[::-1]
        methods = [Method(use, used_map, temperature, alpha) for alpha in alphas]
        guesses = [
            outputs.argmax(axis=1)
            for _, outputs in classify(train_blocks, held_blocks, train.y, methods)
        ]
        best = max(guesses, key=lambda guess: np.sum(guess[:n] == data.validation.y))
        width = 0 if use == "map" else train_blocks.space(used_map, use)[0].shape[1]
        return Score(width, float(np.mean(best[n:] == data.test.y)))

    pooled, train_blocks = Models.fit(train_batch, np.zeros_like(train.y), settings, [score_map])
    unlabelled = scored(train_blocks, pooled.blocks(held_batch), "none")
    models, train_blocks = Models.fit(train_batch, train.y, settings, sorted({score_map, "fs"}))
    held_blocks = models.blocks(held_batch)
    scores = {"map": scored(train_blocks, held_blocks, "map"), "none": unlabelled}
    scores |= {
        use: scored(train_blocks, held_blocks, use) for use in ("concatenated", "weighted", "top")
    }
    # At the classifier's scale, the coordinates r_c would be all that a picture shows.
    scale = np.where(held_blocks.map_weights(score_map).any(axis=0), 1 / LEAD, 1)
    pictures = {
        "concatenated": _picture(held_blocks.space(score_map, "concatenated")[0][:SHOWN]),
        "weighted": _picture(
            held_blocks.space(score_map, "weighted", temperature)[0][:SHOWN] * scale
        ),
    }
    components = [_components(model, encoder) for model in models.models]
    posterior, weights = (held_blocks.posterior(t)[:SHOWN] for t in (1, temperature))
    return Showcase(data, components, posterior, weights, pictures, scores)


def _picture(vectors: Floats) -> PrincipalView:
    centred = vectors - vectors.mean(axis=0)
    left, spread, _ = randomized_svd(centred, 2, random_state=0)
    return PrincipalView(left * spread, float(np.square(spread).sum() / np.square(centred).sum()))


def _components(model: Model, encoder: Encoder) -> Components:
    transitions = model.transitions if isinstance(model, HMM) else None
    emissions = model.emissions
    if isinstance(emissions, Table):
        mass = emissions.mass.sum(axis=1)
        return Components(mass / mass.sum(), emissions.p, None, transitions)
    assert encoder.scaler is not None
    scale = encoder.scaler.scale_
    means = emissions.means * scale + encoder.scaler.mean_
    covariances = emissions.covariances * np.outer(scale, scale)
    return Components(emissions.mass / emissions.mass.sum(), means, covariances, transitions)
