import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.calibration import calibration_curve
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors
from torch.distributions import Normal, kl_divergence

from gdvm.analysis import predictions, separation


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
    assert separation.neighbour_accuracy(*case) == (labels[nearest[:, 0]] == labels).mean()


@pytest.mark.parametrize("value", [0.0, 0.1, 1e6])
def test_identical_points_have_no_separation(value):
    points, labels = np.full((20, 3), value, np.float32), np.repeat([0, 1], 10)
    assert separation.silhouette(points, labels) == 0
    assert separation.neighbour_accuracy(points, labels) is None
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
    shares = predictions.probabilities(points, weight, np.ones(4))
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
    got = predictions.kl_per_dimension(mu.numpy(), sigma.numpy())
    np.testing.assert_allclose(got, expected, rtol=1e-5)
