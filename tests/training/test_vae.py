import pytest
import torch
from torch.distributions import Bernoulli, Normal, kl_divergence

from gdvm import InputError, Recipe, Trainer
from gdvm.classroom.limits import run_size
from gdvm.model.decoder import Decoder
from gdvm.runs.arm import Run
from gdvm.spec.arm_spec import ArmSpec
from gdvm.training import build
from gdvm.training.comparison import Comparison
from gdvm.views import feed, wire


def last_frame(**settings):
    trainer = Trainer(Recipe(data="moons", variant="vae", n_train=300, **settings), "cpu")
    while not trainer.finished:
        trainer.step()
    return trainer.frame()


def test_the_loss_is_the_negative_elbo_plus_the_probes_loss():
    recipe = Recipe(variant="vae", network="mlp", arguments={"beta": 3})
    model = build.network(recipe, (1, 4, 4), 3).eval()
    x = (torch.rand(5, 1, 4, 4, generator=torch.Generator().manual_seed(0)) > 0.5).float()
    loss, (mu, log_var) = model.loss(x, torch.tensor([0, 1, 2, 0, 1])), model.encode(x)
    likelihood = Bernoulli(model.method.decoder(mu)).log_prob(x).sum()
    kl = kl_divergence(Normal(mu, (log_var / 2).exp()), Normal(0, 1)).sum()
    torch.testing.assert_close(loss.total - loss.task, (3 * kl - likelihood) / 5)


def test_a_vectors_error_is_a_gaussians_up_to_a_constant():
    decoder, z, x = Decoder(2, (3,)), torch.ones(4, 2), torch.arange(12.0).reshape(4, 3)
    p = Normal(decoder(z), 0.1**0.5)
    torch.testing.assert_close(decoder.error(z, x), (p.log_prob(p.mean) - p.log_prob(x)).sum() / 4)


def test_labels_reach_only_the_probe():
    true, noisy = last_frame(epochs=3), last_frame(epochs=3, label_noise=0.8)
    assert (true.mu == noisy.mu).all()
    assert (true.weight != noisy.weight).any()


def test_a_high_beta_collapses_the_posterior_and_spoils_the_reconstruction():
    usual, collapsed = last_frame().metrics, last_frame(arguments={"beta": 100}).metrics
    assert collapsed["kl"] < 0.05 < 1 < usual["kl"]
    assert collapsed["reconstruction"] > 3 * usual["reconstruction"]


def test_the_lab_blames_a_collapse_on_its_beta_and_offers_a_curve_of_the_reconstruction(cpu):
    arms = [ArmSpec.parse("vae:beta=1000")]
    run = Run.plan(Comparison.of_arms(Recipe(data="moons", n_train=300), arms), cpu)
    history = [frame.metrics for frame in Trainer(run.recipe, cpu).frames()]
    [sentence] = feed.sentences(run, {run.arms[0].name: history}, range(len(history))[-1:])
    assert "has collapsed: β is so high" in sentence
    assert "reconstruction" in [chart["metric"] for chart in wire.describe(run)["charts"]]


def test_its_beta_is_its_own_and_its_name_says_how_it_is_scored():
    arms = [ArmSpec.parse("vae"), ArmSpec.parse("vae:beta=4")]
    low, high = (Comparison.of_arms(Recipe(beta=beta), arms).resolved() for beta in (0.1, 10))
    assert low == high
    assert low.names == ["VAE + linear probe", "VAE + linear probe (β 4)"]
    with pytest.raises(InputError, match="would change nothing"):
        ArmSpec.parse("vae:weight=0.1")


def test_a_students_limit_counts_the_decoder():
    vae, gdvm = (run_size(Recipe(variant=variant).resolved()) for variant in ("vae", "gdvm"))
    assert vae == pytest.approx(2.5 * gdvm)
