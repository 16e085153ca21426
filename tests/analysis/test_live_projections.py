import numpy as np
import pytest
from scipy.spatial import distance_matrix, procrustes
from sklearn.metrics import silhouette_score

from gdvm.analysis.diagnosis import is_empty
from gdvm.analysis.live_projections import next_projection

LABELS = np.arange(120) % 4
NOISE = np.random.default_rng(0).normal(size=(120, 8))


def test_clusters_form_as_the_classes_part_and_the_projection_then_holds_still():
    maps = [None]
    for gap in [0, 1, 2, 4, 6, 8, 8, 8, 8]:
        maps.append(next_projection("tsne", NOISE + gap * np.eye(8)[LABELS], maps[-1]))
    assert silhouette_score(maps[1], LABELS) < 0.05
    assert silhouette_score(maps[-1], LABELS) > 0.7
    assert procrustes(maps[-2], maps[-1])[2] < 0.02


def test_a_few_points_in_clear_clusters_do_not_merge_into_dots():
    mu, xy = (NOISE + 8 * np.eye(8)[LABELS])[:29], None
    for _ in range(30):
        xy = next_projection("tsne", mu, xy)
    to_nearest = np.sort(distance_matrix(xy, xy), axis=1)[:, 1]
    assert np.median(to_nearest) > np.ptp(xy) / 100  # Three pixels of a panel.


def test_a_projection_keeps_the_arrangement_of_the_one_before():
    mu, corners = NOISE + 8 * np.eye(8)[LABELS], np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])
    for order in (corners, corners[::-1]):
        xy = next_projection("tsne", mu, 5 * order[LABELS] + NOISE[:, :2])
        assert (np.sign(xy) == order[LABELS]).all()


def test_copies_of_a_point_stay_together():
    xy = next_projection("tsne", np.tile(NOISE[:30], (2, 1)), NOISE[:60, :2])
    np.testing.assert_array_equal(xy[:30], xy[30:])


@pytest.mark.parametrize("mu", [np.ones((120, 8)), NOISE[:19], NOISE[LABELS]], ids=len)
def test_too_few_distinct_points_get_no_projection(mu):
    assert next_projection("tsne", mu, None) is None


@pytest.mark.parametrize(
    ("now", "epoch", "empty"),
    [
        ({"kl": 0.01, "spread": 1}, 0, False),
        ({"kl": 0.01, "spread": 1}, 20, True),
        ({"kl": 0.01, "spread": 0.1}, 1, True),
        ({"kl": 3, "spread": 0.1}, 20, False),
        ({"spread": 0.1}, 20, False),
        ({"spread": 1e-6}, 1, True),
    ],
)
def test_a_latent_is_empty_once_training_has_left_nothing_in_it(now, epoch, empty):
    assert is_empty(now, {"spread": 1}, epoch) == empty
