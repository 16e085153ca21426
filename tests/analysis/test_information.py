import math

import numpy as np
import pytest
import torch
from scipy.stats import entropy
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import cross_entropy

from gdvm.analysis import information
from gdvm.studies.landscape import results
from gdvm.views import history, wire
from gdvm.views.lab_link import LabLink


def test_rate_and_distortion_agree_with_torch_and_many_samples():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=1000)
    mu = (2 * np.eye(3, 4)[y] + rng.normal(size=(1000, 4))).astype(np.float32)
    sigma = rng.uniform(0.2, 1.5, mu.shape).astype(np.float32)
    weight, bias = np.eye(3, 4, dtype=np.float32), np.float32([0.3, 0, -0.2])
    q = Normal(torch.tensor(mu), torch.tensor(sigma))
    torch.manual_seed(1)
    logits = q.sample((200,)).flatten(0, 1) @ torch.tensor(weight).T + torch.tensor(bias)
    sampled = float(cross_entropy(logits, torch.tensor(y).repeat(200)))
    assert information.distortion(mu, sigma, weight, bias, y) == pytest.approx(sampled, abs=0.01)
    kl = float(kl_divergence(q, Normal(0, 1)).sum(dim=1).mean())
    assert information.rate(mu, sigma) == pytest.approx(kl)
    assert information.entropy(y) == pytest.approx(entropy(np.bincount(y)))


def test_a_recording_keeps_to_the_bound_and_only_its_noisy_arm_has_a_rate(store):
    run = LabLink().recording(LabLink().require({}))
    cnn, gdvm = history.of_run(store, run).metrics.values()
    assert all("rate" not in frame and frame["distortion"] == frame["loss"] for frame in cnn)
    assert all(frame["rate"] + frame["distortion"] > math.log(10) - 0.01 for frame in gdvm)
    assert gdvm[-1]["distortion"] > gdvm[-1]["loss"]  # Noise can only raise a convex loss.


@pytest.mark.parametrize("data", results.SHIPPED_DATA)
def test_every_gdvm_of_a_shipped_landscape_has_a_place_above_the_bound(data):
    arms = [arm for arm in results.shipped(data).arms if arm.kind == "gdvm"]
    assert min(arm.rate + arm.distortion for arm in arms) > math.log(10) - 0.01


@pytest.mark.parametrize(
    ("settings", "fits", "named"),
    [
        ({}, True, "1,000 examples in 2 dimensions"),
        ({"beta": 1.0, "seed": 3}, True, "1,000 examples in 2 dimensions"),
        ({"n_train": 100, "latent_dim": 64}, True, "100 examples in 64 dimensions"),
        ({"n_train": 200, "latent_dim": 32}, False, "300 examples in 64 dimensions"),
        ({"dropout": 0.3}, False, "other settings"),
    ],
)
def test_the_landscapes_curve_says_whose_settings_it_has(store, cpu, settings, fits, named):
    run = store.add_run(LabLink().comparison(LabLink().require(settings)), cpu)
    curve = wire.describe(run)["information"]["curve"]
    assert curve["fits"] == fits
    assert named in curve["caption"]
