"""The attack, and the probes of robustness and uncertainty."""

from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score
from torch import nn
from torch.distributions import Normal, kl_divergence

from gdvm.data import catalogue
from gdvm.errors import InputError
from gdvm.lessons import quantities
from gdvm.model import attack
from gdvm.probing import job, robustness, uncertainty
from gdvm.probing.encoding import as_tensor, encode
from gdvm.runs import probes, training_job
from gdvm.views import history, points
from gdvm.views.lab_link import LabLink

PIXELS = torch.tensor(0.0), torch.tensor(1.0)


@pytest.fixture
def opening():
    """The opening recording, which has weights."""
    return LabLink().recording(LabLink().require({}))


def trained(store, cpu, **settings):
    link = LabLink()
    comparison = link.comparison(link.require({"arms": "gdvm", "n_train": 100, **settings}))
    (arm,) = store.add_run(comparison, cpu).arms
    list(training_job.train(store, arm))
    return arm


def result(store, arm, name):
    job.complete(store, arm, name)
    return probes.read(store, arm, name)


def accuracy(model, x, y):
    return float((model(x).argmax(dim=1) == y).float().mean())


@pytest.mark.parametrize("scale", [1, 1e4])
def test_the_attack_fools_a_linear_model_exactly_where_it_can_however_confident(scale):
    """Within a box of radius ε, the margin w·x falls by at most ε·‖w‖₁."""
    generator = torch.Generator().manual_seed(0)
    x, w = torch.randn(300, 6, generator=generator), torch.randn(6, generator=generator)
    y, valid = (x @ w > 0).long(), (torch.tensor(-10.0), torch.tensor(10.0))

    def predict(inputs):
        return scale * torch.stack([torch.zeros(len(inputs)), inputs @ w], dim=1)

    strengths = (0.01, 0.02, 0.05)
    for e, attacked in zip(strengths, attack.attacks(predict, x, y, strengths, valid), strict=True):
        is_safe = (x @ w).abs() > 20 * e * w.abs().sum()
        assert torch.equal(predict(attacked).argmax(dim=1) == y, is_safe)


@pytest.mark.parametrize("place", [0, 1])
def test_the_attack_keeps_to_its_box_beats_random_noise_and_ends_at_zero(store, opening, place):
    model, (x, y) = job.trained_model(store, opening.arms[place]), points.of(opening).shown
    x, y, strengths = as_tensor(x[:200]), torch.tensor(y[:200]), (0.03, 0.1, 0.3, 0.6)
    signs = torch.randn(x.shape, generator=torch.Generator().manual_seed(0)).sign()
    accuracies = [accuracy(model, x, y)]
    for e, attacked in zip(strengths, attack.attacks(model, x, y, strengths, PIXELS), strict=True):
        assert (attacked - x).abs().max() <= e + 1e-6 and 0 <= attacked.min() <= attacked.max() <= 1
        accuracies.append(accuracy(model, attacked, y))
        assert accuracies[-1] < accuracy(model, (x + e * signs).clamp(0, 1), y)
    assert accuracies == sorted(accuracies, reverse=True) and accuracies[-1] == 0


def test_a_curve_starts_at_the_panels_accuracy_and_lessons_can_name_its_points(store, opening):
    cnn, gdvm = opening.arms
    first, *_ = (list(record["scores"]) for _, record in robustness.under_rotation(store, gdvm))
    assert first == pytest.approx(
        [store.frame(gdvm, gdvm.steps[-1]).metrics["accuracy"]], abs=0.003
    )

    result(store, cnn, "rotation")
    model, (x, y) = job.trained_model(store, cnn), points.of(cnn).shown
    upside_down = accuracy(model, as_tensor(x[:, :, ::-1, ::-1].copy()), torch.tensor(y))
    values = quantities.of_history(history.of_run(store, opening), {"cnn": 0})
    assert values["cnn.accuracy.rotation_180"] == pytest.approx(upside_down, abs=0.003)


def test_the_moves_lead_to_the_altered_inputs_and_their_latent_vectors(store, cpu):
    arm = trained(store, cpu, data="moons", epochs=3)
    (arrays, record), x = result(store, arm, "rotation"), points.of(arm).shown.x
    units, turned = record["units"][8], 2 * x.mean(axis=0) - x
    mu = encode(job.trained_model(store, arm), as_tensor(turned)).mu
    start = store.frame(arm, arm.steps[-1]).mu
    for part, before, after in (("input_moves", x, turned), ("moves", start, mu)):
        assert before + units[part] * arrays[f"{part}_8"] == pytest.approx(after, abs=units[part])


@pytest.mark.parametrize("data", ["fashion-shelves", "fashion-dyed"])
def test_other_tasks_get_noise_and_uncertainty_and_are_told_that_there_is_no_attack(
    store, cpu, data
):
    arm = trained(store, cpu, data=data, epochs=1, latent_dim=4)
    _, record = next(robustness.under_noise(store, arm))
    score = store.frame(arm, arm.steps[-1]).metrics[points.of(arm).task.metric]
    assert record["scores"] == pytest.approx([score], abs=0.02)
    histograms = result(store, arm, "uncertainty").record["confidence"]
    assert sum(histograms["unfamiliar"]) == pytest.approx(1, abs=0.01)
    with pytest.raises(InputError, match="multi-class"):
        result(store, arm, "attack")


def test_the_aurocs_agree_with_scikit_learn_and_torchs_kl(store, opening):
    gdvm, familiar = opening.arms[1], points.of(opening).shown.x
    clothes = catalogue.load("fashion-small").test.x
    model = job.trained_model(store, gdvm)
    mu, log_var = model.encode(as_tensor(np.concatenate([familiar, clothes])))
    kl = kl_divergence(Normal(mu, (log_var / 2).exp()), Normal(0, 1)).sum(dim=1)
    confidence, is_familiar = model.head(mu).softmax(dim=1).amax(dim=1), np.arange(2000) < 1000
    expected = {
        "confidence_auroc": roc_auc_score(is_familiar, confidence),
        "kl_auroc": roc_auc_score(is_familiar, kl),
    }
    assert result(store, gdvm, "uncertainty").record["values"] == pytest.approx(expected, abs=1e-3)


def test_confidences_that_round_to_one_are_still_ranked(store, opening):
    model, held_out = job.trained_model(store, opening.arms[0]), points.of(opening)
    model.head = nn.Sequential(nn.Linear(2, 2, bias=False)).requires_grad_(False)
    model.head[0].weight.copy_(torch.tensor([[1e6, 0], [0, 0]]))
    x, y = held_out.shown.take(slice(100))
    measured = uncertainty.measure(model, held_out.task, x[:50], y[:50], x[50:])
    expected = roc_auc_score(np.arange(100) < 50, np.abs(measured.encoded.mu[:, 0]))
    assert (measured.confidence == 1).all()
    assert measured.aurocs["confidence_auroc"] == pytest.approx(expected)


def test_a_stored_probe_of_a_recording_still_opens():
    stored = probes.read_shipped(Path(__file__).parents[1] / "samples" / "probe-1.safetensors.gz")
    assert stored.is_complete and stored.arrays["xy"].shape == (100, 2)
    assert stored.record["values"]["confidence_auroc"] == pytest.approx(0.041, abs=1e-3)
