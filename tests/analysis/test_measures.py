import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn.calibration import calibration_curve
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors
from torch.distributions import Normal, kl_divergence

from gdvm.analysis import predictions, separation
from gdvm.analysis.metrics import neighbours_and_calibration
from gdvm.analysis.tasks import MultiClass
from gdvm.model.layers import UnitReLU


@st.composite
def clusters(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    count, width = draw(st.integers(6, 300)), draw(st.sampled_from([1, 2, 7, 128]))
    labels = np.arange(count) % 3 * 2
    labels[0] = 9  # A class of one, and labels with gaps.
    points = rng.normal(size=(count, width)) + rng.normal(size=(10, width))[labels]
    return (points + draw(st.sampled_from([0, 300]))) * draw(
        st.sampled_from([1e-5, 1, 1e4])
    ), labels


@given(clusters())
def test_silhouette_equals_scikit_learns(case):
    assert separation.silhouette(*case) == pytest.approx(silhouette_score(*case), abs=1e-3)


@given(clusters())
def test_neighbour_accuracy_equals_scikit_learns(case):
    points, labels = case
    nearest = NearestNeighbors(n_neighbors=1, algorithm="kd_tree").fit(points).kneighbors()[1]
    assert measured(*case)["knn_accuracy"] == (labels[nearest[:, 0]] == labels).mean()


@pytest.mark.parametrize("value", [0.0, 0.1, 1e6])
def test_identical_points_have_no_separation(value):
    points, labels = np.full((20, 3), value, np.float32), np.repeat([0, 1], 10)
    assert separation.silhouette(points, labels) == 0
    assert "knn_accuracy" not in measured(points, labels)
    assert separation.margin(points, labels, np.eye(2, 3), np.zeros(2)) is None


def test_margin_is_the_signed_distance_to_the_boundary_over_the_spread():
    # The boundary is x = 1. The points lie 2, 2 and 5 from it, and x has variance 74/9.
    points, labels = np.array([[-1.0, 0], [3, 0], [6, 0]]), np.array([0, 1, 1])
    head = np.array([[-7.0, 0], [7, 0]]), np.array([7.0, -7])
    assert separation.margin(points, labels, *head) == pytest.approx(2 / np.sqrt(74 / 9))
    assert separation.margin(points, 1 - labels, *head) == pytest.approx(-2 / np.sqrt(74 / 9))


def test_calibration_equals_scikit_learns():
    rng = np.random.default_rng(0)
    points, weight, labels = rng.normal(size=(500, 2)), rng.normal(size=(4, 2)), np.arange(500) % 4
    shares = predictions.softmax(points @ weight.T + 1)
    np.testing.assert_allclose(shares, softmax(points @ weight.T, axis=1))
    expected = calibration_curve(shares.argmax(axis=1) == labels, shares.max(axis=1), n_bins=10)
    curve = predictions.calibration(shares, labels)
    np.testing.assert_allclose((curve.accuracy, curve.confidence), expected)


def test_calibration_error_weighs_bins_by_their_points():
    shares = np.array([[1.0, 0.0]] * 3 + [[0.55, 0.45]])
    error = predictions.calibration(shares, np.array([0, 0, 1, 0])).error
    assert error == pytest.approx((3 * (1 / 3) + 0.45) / 4)


def test_kl_per_dimension_equals_that_of_torch_distributions():
    mu, sigma = torch.rand(2, 30, 4, generator=torch.Generator().manual_seed(0)) + 0.1
    expected = kl_divergence(Normal(mu, sigma), Normal(0.0, 1.0)).mean(dim=0)
    by_dimension = predictions.kl_per_dimension(mu.numpy(), sigma.numpy())
    np.testing.assert_allclose(by_dimension, expected, rtol=1e-5)


def test_a_points_label_margin_is_that_of_its_worst_label():
    # The boundaries are x = 0 and y = 0, and the spread is 5.
    points, head = np.array([[3.0, 4], [-3, -4]]), (np.diag([2.0, 9]), np.zeros(2))
    assert separation.label_margin(points, points > 0, *head) == pytest.approx(3 / 5)
    second_wrong = (points > 0) ^ [False, True]
    assert separation.label_margin(points, second_wrong, *head) == pytest.approx(-4 / 5)


def test_label_calibration_equals_scikit_learns():
    rng = np.random.default_rng(0)
    outputs, flags = rng.normal(0, 3, (200, 5)), rng.random((200, 5)) < 0.3
    outputs[0, :2] = -1e4, 1e4
    expected = calibration_curve(flags.ravel(), expit(outputs).ravel(), n_bins=10)
    curve = predictions.label_calibration(outputs, flags)
    np.testing.assert_allclose((curve.accuracy, curve.confidence), expected)


def test_rectified_attributes_are_those_of_the_papers_head():
    outputs = np.array([[3.0, -1, 4], [-1, -2, -3]])
    expected = UnitReLU()(torch.tensor(outputs))
    np.testing.assert_allclose(predictions.attributes(outputs, rectified=True), expected, atol=1e-6)


def test_a_vectors_place_is_where_the_head_comes_nearest_to_it():
    rng = np.random.default_rng(0)
    points, weight, bias = rng.normal(3, 1, (50, 4)), rng.normal(size=(7, 4)), rng.normal(size=7)
    axes = np.linalg.qr(rng.normal(size=(4, 2)))[0]
    z = points.mean(axis=0) + axes @ [2, -1]
    beyond_reach = np.linalg.svd(weight @ axes)[0][:, -1]
    vectors = weight @ z + bias + np.array([[0], [1]]) * beyond_reach
    places = predictions.places(vectors, points, axes, weight, bias)
    np.testing.assert_allclose(places, [z @ axes] * 2)


def measured(points, labels):
    return neighbours_and_calibration(
        MultiClass(), labels, points, np.zeros((len(points), labels.max() + 1))
    )


@pytest.mark.parametrize("width", [2, 64])
def test_the_silhouette_by_cosine_equals_scikit_learns(width):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=300)
    points = (rng.normal(size=(4, width))[labels] + rng.normal(size=(300, width))).astype("f")
    points[:3] = 0  # As a ReLU on the latent leaves them.
    expected = silhouette_score(points, labels, metric="cosine")
    assert measured(points, labels)["cosine_silhouette"] == pytest.approx(expected, abs=1e-4)
