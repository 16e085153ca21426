import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from gdvm import Recipe
from gdvm.analysis import class_span, distances, input_plane
from gdvm.analysis.tasks import MultiClass, MultiLabel
from gdvm.data.dataset import Dataset, Split
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison
from gdvm.training.frames import Frame
from gdvm.training.trainer import Trainer
from gdvm.views import arrays, class_planes, histograms, points, replay


def held_out(x, y, task=None):
    split, classes = Split(x, y), tuple(map(str, range(100)))
    return points.Points(Dataset(classes, split, split, split), split, task or MultiClass())


def frame_of(mu, sigma=None, classes=4):
    weight = np.random.default_rng(1).normal(size=(classes, mu.shape[1]))
    return Frame(0, 0, {}, mu, sigma, weight, np.arange(float(classes)))


def clusters(classes=4, each=30, dimensions=20):
    rng = np.random.default_rng(0)
    y = np.arange(classes * each) % classes
    return 3 * rng.normal(size=(classes, dimensions))[y] + rng.normal(size=(len(y), dimensions)), y


@pytest.mark.parametrize("dimensions", [3, 4, 20])
def test_the_span_keeps_the_means_distances_and_the_heads_scores_at_them(dimensions):
    mu, y = clusters(dimensions=dimensions)
    frame = frame_of(mu)
    drawn = class_planes.of(held_out(mu, y)).draw(frame)
    span = arrays.from_shorts(drawn["span"]).reshape(len(y), -1)
    head = arrays.from_shorts(drawn["spanHead"]).reshape(4, -1)
    true, in_span = (np.array([z[y == k].mean(axis=0) for k in range(4)]) for z in (mu, span))
    np.testing.assert_allclose(pdist(in_span), pdist(true), rtol=1e-3)
    scores = true @ frame.weight.T + frame.bias
    np.testing.assert_allclose(in_span @ head[:, :-1].T + head[:, -1], scores, atol=0.01)


def test_the_basis_is_orthonormal_when_all_means_coincide():
    basis = class_span.span_basis(np.zeros((8, 20)), np.arange(8) % 4)
    np.testing.assert_allclose(basis.T @ basis, np.eye(4), atol=1e-9)


def test_a_covariances_factor_gives_it_back_even_if_sigma_is_zero():
    basis = class_span.span_basis(*clusters())
    sigma = np.stack([np.linspace(0.1, 2, 20), np.zeros(20)])
    for row, triangle in zip(sigma, class_span.covariance_factors(sigma, basis), strict=True):
        factor = np.zeros((4, 4))
        factor[np.tril_indices(4)] = triangle
        np.testing.assert_allclose(factor @ factor.T, basis.T @ np.diag(row**2) @ basis, atol=1e-9)


def test_of_a_hundred_classes_the_ones_that_overlap_are_offered():
    x, y = clusters(classes=100, each=10)
    for label in (57, 98):
        x[y == label] += x[y == 31].mean(axis=0) - x[y == label].mean(axis=0)
    offer = class_planes.of(held_out(x, y)).describe()
    assert len(offer["classes"]) == 16
    assert np.array(offer["classes"])[np.any(offer["lookalikes"], axis=0)].tolist() == [31, 57, 98]


def test_two_classes_and_multi_label_points_have_no_plane():
    x, y = clusters()
    assert class_planes.of(held_out(x, y % 2)) is None
    assert class_planes.of(held_out(x, y[:, None] == np.arange(4), MultiLabel())) is None


def test_a_watched_network_without_thumbnails_or_a_linear_head_has_a_plane_but_no_regions():
    mu, y = clusters()
    planes = class_planes.of(held_out(np.zeros((len(y), 0)), y))
    assert set(planes.draw(frame_of(mu, classes=0))) == {"span"}


def test_zero_shot_planes_pass_through_unseen_classes_only():
    held_out = points.of(Recipe(data="fashion-dyed"))
    offered = class_planes.of(held_out).describe()["classes"]
    assert len(offered) == 4 and not held_out.task.seen[offered].any()


def test_the_histograms_agree_with_those_of_all_pairs_at_any_scale():
    mu, y = clusters(each=100)
    every, same = pdist(mu), pdist(y[:, None]) == 0
    relative = np.minimum(every / every[~same].mean(), 1.999)
    expected = [np.histogram(relative[kind], 24, (0, 2))[0] / kind.sum() for kind in (same, ~same)]
    for scale in (1e-3, 1e3):
        shares = distances.histograms(scale * mu, distances.sample_pairs(y))
        np.testing.assert_allclose(shares, expected, atol=0.03)


def test_multi_label_points_are_alike_if_they_share_a_label():
    within, between = distances.sample_pairs(np.array([[1, 0], [1, 1], [0, 1]], bool))
    assert sorted(within.T.tolist()) == [[0, 1], [1, 2]] and between.T.tolist() == [[0, 2]]


def test_there_is_no_histogram_without_both_kinds_of_pair_or_of_coinciding_points():
    mu, y = clusters()
    assert distances.histograms(mu, distances.sample_pairs(np.arange(len(y)))) is None
    assert distances.histograms(np.ones_like(mu), distances.sample_pairs(y)) is None


def test_kl_by_dimension_comes_largest_first():
    y = np.arange(6) % 3
    mu = np.tile([1.0, 0.0, 2.0], (6, 1))  # At σ = 1, KL is μ² / 2.
    drawn = histograms.draw(held_out(mu, y), frame_of(mu, np.ones_like(mu)))
    assert drawn["klByDimension"] == [2, 0.5, 0]


def test_the_input_regions_hold_the_networks_own_answers():
    recipe = Recipe(data="moons", epochs=5)
    frame, x = list(Trainer(recipe, "cpu").frames())[-1], points.of(recipe).shown.x
    centre, half = input_plane.square(x)
    column, row = ((x - centre + half) / (2 * half) * input_plane.SIDE).astype(int).T
    answers = frame.outputs.argmax(axis=1)
    assert 0.3 < answers.mean() < 0.7
    assert (frame.input_regions[row, column] == answers).mean() > 0.97


def test_a_stored_toy_replays_with_its_span_and_its_input_regions(store, cpu):
    recipe = Recipe(data="blobs", n_train=200, epochs=2, latent_dim=8)
    run = store.add_run(Comparison.of(recipe, ["gdvm"]), cpu)
    job = ArmTraining(store, run.arms[0])
    while not job.advance(10):
        pass
    bundle = json.loads(json.dumps(replay.bundle(store, run), allow_nan=False))
    arms, last = [frame["arms"][0] for frame in bundle["frames"]], job.trainer.frame()
    runs = arms[-1]["inputRegions"]
    assert np.repeat(runs[::2], runs[1::2]).tolist() == last.input_regions.ravel().tolist()
    span = sum(np.array(arm["span"]["steps"]) * arm["span"]["unit"] for arm in arms).reshape(-1, 4)
    y = np.array(bundle["run"]["data"]["labels"])
    true, in_span = (np.array([z[y == k].mean(axis=0) for k in range(4)]) for z in (last.mu, span))
    np.testing.assert_allclose(pdist(in_span), pdist(true), rtol=0.02)
