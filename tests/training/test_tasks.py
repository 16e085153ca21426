"""The multi-label and zero-shot tasks, and the examples of each stage."""

import numpy as np
import pytest
import torch
from sklearn import metrics

from gdvm import GaussianLayer, Recipe, Trainer
from gdvm.analysis.tasks import MultiLabel
from gdvm.data import catalogue
from gdvm.training import build, examples

RNG = np.random.default_rng(0)
SHELF_SEARCH = "fashion-shelves", "search"


def trained(**settings):
    trainer = Trainer(Recipe(n_train=500, epochs=12, frames_at=(12,), latent_dim=8, **settings))
    *_, frame = trainer.frames()
    x, y = examples.held_out(trainer.recipe)
    inputs = build.inputs(x, trainer._device)
    return trainer, frame, trainer.model.predict(inputs, link=lambda out: out).cpu().numpy(), y


def test_multi_label_scores_are_scikit_learns():
    _, frame, logits, y = trained(data="fashion-shelves", beta=0.01)
    for kind in ("micro", "macro"):
        expected = metrics.f1_score(y, logits > 0, average=kind)
        assert frame.metrics[f"{kind}_f1"] == pytest.approx(expected, abs=0.003)
    expected = metrics.log_loss(y.ravel(), 1 / (1 + np.exp(-logits.ravel().astype(float))))
    assert frame.metrics["loss"] == pytest.approx(expected, abs=0.003)
    assert frame.metrics["micro_f1"] > 0.75


def test_multi_label_separation_is_the_mean_silhouette_of_each_label():
    y = RNG.random((150, 4)) < [0.5, 0.2, 0.7, 0]
    points = RNG.normal(size=(150, 3)) + y[:, :3]
    expected = np.mean([metrics.silhouette_score(points, y[:, k]) for k in range(3)])
    assert MultiLabel().separation(points, y) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("head", ["linear", "relu"])
def test_zero_shot_takes_the_nearest_unseen_vector(head):
    trainer, frame, outputs, y = trained(data="fashion-dyed", beta=0.001, head=head)
    data, seen = catalogue.load("fashion-dyed"), np.unique(examples.training_set(trainer.recipe).y)
    vectors = data.attributes - (head == "linear") * data.attributes[seen].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    outputs, y = outputs[~np.isin(y, seen)], y[~np.isin(y, seen)]
    unseen = np.unique(y)
    nearest = unseen[metrics.pairwise_distances_argmin(outputs, vectors[unseen])]
    assert frame.metrics["accuracy"] == pytest.approx((nearest == y).mean(), abs=0.01)
    distance = np.square(outputs - vectors[y]).sum(axis=1).mean()
    assert frame.metrics["loss"] == pytest.approx(distance, abs=0.01)
    assert frame.metrics["accuracy"] > 0.5


@pytest.mark.parametrize("stage", ["live", "search", "refit"])
@pytest.mark.parametrize("name", ["blobs", "fashion-shelves", "fashion-dyed"])
def test_no_stage_trains_on_what_it_is_scored_on(name, stage):
    data = catalogue.load(name)
    most = examples.capacity(data, stage, 3)
    recipe = Recipe(data=name, stage=stage, n_train=most, seed=3, label_noise=0.3).resolved()
    splits = examples.training_set(recipe), examples.held_out(recipe), data.test
    train, held_out, test = ({x.tobytes() for x in split.x} for split in splits)
    assert len(splits[0].y) == most
    assert held_out
    assert not train & test
    # The shelves' pool repeats a few pictures, so a search within it may meet one again.
    assert len(train & held_out) <= 0.1 * len(held_out) * ((name, stage) == SHELF_SEARCH)
    assert stage == "refit" or not held_out & test
    if data.task == "zeroshot":
        graded = splits[1].y[examples.task(recipe).graded(splits[1].y)]
        assert len(set(graded)) > 1
        assert not set(splits[0].y) & {*graded, *data.test.y}


def test_a_search_divides_exactly_the_refits_examples_four_to_one():
    search, refit = Recipe(n_train=400, stage="search"), Recipe(n_train=500, stage="refit")
    parts = examples.training_set(search), examples.held_out(search)
    assert np.bincount(parts[1].y).tolist() == [10] * 10
    whole = np.concatenate([part.x for part in parts])
    np.testing.assert_array_equal(whole, examples.training_set(refit).x)


def test_a_search_gets_no_cleaner_labels_than_it_trains_on():
    clean, noisy = (Recipe(stage="search", n_train=400, label_noise=share) for share in (0, 0.4))
    assert (examples.held_out(clean).y != examples.held_out(noisy).y).sum() == 40


def test_label_noise_moves_an_examples_labels_and_keeps_their_number():
    clean, noisy = (
        examples.training_set(Recipe(data="fashion-shelves", label_noise=share)).y
        for share in (0, 0.4)
    )
    np.testing.assert_array_equal(clean.sum(axis=1), noisy.sum(axis=1))
    assert 0.35 < (clean != noisy).any(axis=1).mean() <= 0.4


def test_the_two_readings_of_the_papers_relu():
    features = torch.randn(50, 6)
    layer = GaussianLayer(6, 4, "log-variance")
    mu, log_var = layer(features)
    torch.testing.assert_close(mu, layer.mu(features).relu())
    torch.testing.assert_close(log_var, layer.log_var(features).relu())
    layer.relu = "sigma"
    sigma = (0.5 * layer(features)[1]).exp()
    torch.testing.assert_close(sigma, layer.log_var(features).relu() + 1e-3)
