import math

import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch.distributions import Bernoulli, Normal, kl_divergence

from gdvm import InputError, Recipe, Trainer, TrainingError
from gdvm.classroom.limits import run_size
from gdvm.model.decoder import Decoder
from gdvm.runs.arm import Run
from gdvm.spec.arm_spec import ArmSpec
from gdvm.training import build, examples
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from gdvm.training.presets import preset
from gdvm.views import feed, wire


def last_frame(**settings):
    trainer = Trainer(Recipe(data="moons", variant="vae", n_train=300, **settings), "cpu")
    while not trainer.finished:
        trainer.step()
    return trainer.frame()


def test_the_loss_is_the_negative_elbo():
    recipe = Recipe(variant="vae", network="mlp", arguments={"beta": 3})
    model = build.network(recipe, (1, 4, 4), 3).eval()
    x = (torch.rand(5, 1, 4, 4, generator=torch.Generator().manual_seed(0)) > 0.5).float()
    loss, (mu, log_var) = model.loss(x, torch.tensor([0, 1, 2, 0, 1])), model.encode(x)
    likelihood = Bernoulli(model.method.decoder(mu)).log_prob(x).sum()
    kl = kl_divergence(Normal(mu, (log_var / 2).exp()), Normal(0, 1)).sum()
    torch.testing.assert_close(loss.total, (3 * kl - likelihood) / 5)


def test_a_vectors_error_is_a_gaussians_up_to_a_constant():
    decoder, z, x = Decoder(2, (3,)), torch.ones(4, 2), torch.arange(12.0).reshape(4, 3)
    p = Normal(decoder(z), 0.1**0.5)
    torch.testing.assert_close(decoder.error(z, x), (p.log_prob(p.mean) - p.log_prob(x)).sum() / 4)


def test_labels_reach_only_the_probe():
    true, noisy = last_frame(epochs=3), last_frame(epochs=3, label_noise=0.8)
    assert (true.mu == noisy.mu).all()
    assert (true.weight != noisy.weight).any()


def test_the_finished_model_scores_as_a_converged_logistic_regression_on_mu():
    trainer = Trainer(Recipe(variant="vae", network="mlp", latent_dim=16, epochs=3), "cpu")
    while not trainer.finished:
        trainer.step()
    model, cpu = trainer.model.eval(), Device("cpu", "float32")
    (x, y), (held_x, held_y) = (
        examples.training_set(trainer.recipe),
        examples.held_out(trainer.recipe),
    )
    x, held_x = build.inputs(x, cpu), build.inputs(held_x, cpu)
    with torch.no_grad():
        mu, held_mu = (model.encode(part)[0].numpy() for part in (x, held_x))
    converged = make_pipeline(StandardScaler(), LogisticRegression(C=10, max_iter=2000)).fit(mu, y)
    agreement = model.predict(held_x).argmax(dim=1).numpy() == converged.predict(held_mu)
    assert agreement.mean() > 0.9
    metrics = trainer.frame().metrics
    assert metrics["accuracy"] == pytest.approx(converged.score(held_mu, held_y), abs=0.01)


def test_with_few_examples_and_much_noise_the_distortion_is_no_worse_than_a_guess():
    trainer = Trainer(Recipe(variant="vae", network="mlp", latent_dim=64, n_train=200), "cpu")
    assert trainer.frame().metrics["distortion"] < math.log(10) + 0.1


@pytest.mark.parametrize("seed", [5, 6, 7])
def test_the_labs_learning_rate_does_not_kill_the_encoder(seed):
    trainer = Trainer(Recipe(**preset("live", "mnist-small"), variant="vae", seed=seed), "cpu")
    for _ in range(6 * trainer.recipe.steps_per_epoch):
        trainer.step()
    assert trainer.frame().metrics["kl"] > 1


def test_scoring_on_the_way_changes_no_result():
    recipe = Recipe(data="moons", variant="vae", n_train=300, epochs=3)
    *_, scored_throughout = Trainer(recipe, "cpu").frames()
    assert scored_throughout.metrics == last_frame(epochs=3).metrics


def test_a_diverged_encoder_is_reported_and_not_probed():
    with pytest.raises(TrainingError, match="diverged"):
        last_frame(epochs=3, optimizer="sgd", learning_rate=1.0)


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
