import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import accuracy_score, log_loss, silhouette_score

from gdvm.analysis import metrics
from gdvm.analysis.tasks import MultiClass

RNG = np.random.default_rng(0)
Y = np.arange(90) % 3
MU = (np.eye(4)[Y] + RNG.normal(size=(90, 4)) * [1, 1, 1, 0.01]).astype(np.float32)
OUTPUTS = MU[:, :3]


def test_the_metrics_of_a_frame_equal_those_of_scikit_learn():
    sampled = OUTPUTS + RNG.normal(size=OUTPUTS.shape)
    gaussian = metrics.Gaussian(np.full_like(MU, 0.5), 2.0, sampled)
    measured = metrics.measure(MultiClass(), Y, MU, OUTPUTS, metrics.log_loss(OUTPUTS, Y), gaussian)
    expected = {
        "accuracy": accuracy_score(Y, OUTPUTS.argmax(1)),
        "sampled_accuracy": accuracy_score(Y, sampled.argmax(1)),
        "loss": log_loss(Y, softmax(OUTPUTS.astype(float), axis=1)),
        "silhouette": silhouette_score(MU, Y),
        "cosine_silhouette": silhouette_score(MU, Y, metric="cosine"),
        "sigma": 0.5,
        "active_dims": 3,
    }
    assert {name: measured[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_a_diverged_network_has_no_separation_and_raises_no_warning():
    mu = np.full_like(MU, np.inf)
    gaussian = metrics.Gaussian(np.ones_like(MU), np.inf, None)
    measured = metrics.measure(MultiClass(), Y, mu, OUTPUTS, np.nan, gaussian)
    assert np.isnan(measured["silhouette"]) and "spread" not in measured
