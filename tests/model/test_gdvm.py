import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from torch import nn
from torch.distributions import Normal, kl_divergence

from gdvm import GDVM, GaussianLayer, InputError
from gdvm.model.gdvm import GSNNMethod, Method, Shapes
from gdvm.spec.arms import KINDS
from gdvm.training.build import METHODS

X = torch.randn(6, 5, generator=torch.Generator().manual_seed(0))
Y = torch.tensor([0, 1, 2, 0, 1, 2])


def make(**options):
    torch.manual_seed(0)
    return GDVM(nn.Linear(5, 7), nn.Linear(4, 3), features=7, latent_dim=4, **options)


@given(st.floats(-20, 20), st.floats(-20, 8))
def test_kl_equals_that_of_torch_distributions(mu, log_var):
    mu, log_var = torch.tensor([mu, log_var], dtype=torch.float64)
    expected = kl_divergence(Normal(mu, (log_var / 2).exp()), Normal(0.0, 1.0))
    torch.testing.assert_close(GaussianLayer.kl(mu, log_var), expected)


def test_samples_have_sigma_and_not_the_variance_as_their_deviation():
    mu, log_var = torch.full((20_000, 1), 2.0), torch.full((20_000, 1), np.log(9.0))
    z = GaussianLayer.sample(mu, log_var, torch.Generator().manual_seed(0))
    assert stats.kstest(z.ravel(), stats.norm(2, 3).cdf).pvalue > 0.01


def test_gradients_pass_through_a_sample():
    # E[z²] = μ² + σ², whose derivatives in μ and log σ² are 2μ and σ².
    mu, log_var = torch.tensor(1.5, requires_grad=True), torch.tensor(0.7, requires_grad=True)
    generator = torch.Generator().manual_seed(0)
    GaussianLayer.sample(mu.expand(10**6), log_var, generator).square().mean().backward()
    assert mu.grad.item() == pytest.approx(3.0, rel=0.01)
    assert log_var.grad.item() == pytest.approx(np.exp(0.7), rel=0.01)


@pytest.mark.parametrize(("reduction", "divisor"), [("mean", 4), ("sum", 1)])
def test_the_loss_is_cross_entropy_at_a_sample_plus_beta_times_kl(reduction, divisor):
    model = make(beta=0.7, kl_reduction=reduction, generator=torch.Generator().manual_seed(3))
    mu, log_var = (part.detach() for part in model.encode(X))
    sigma = (log_var / 2).exp()
    z = mu + sigma * torch.randn(6, 4, generator=torch.Generator().manual_seed(3))
    task = -special.log_softmax(model.head(z).detach().numpy(), axis=1)[range(6), Y].mean()
    kl = kl_divergence(Normal(mu, sigma), Normal(0.0, 1.0)).sum().item() / 6
    parts = [part.item() for part in model.loss(X, Y)]
    assert parts == pytest.approx([task + 0.7 * kl / divisor, task, kl], rel=1e-5)


def test_the_cnn_is_a_plain_network_whatever_beta_is():
    model = make(stochastic=False, beta=50)
    plain = nn.Sequential(model.trunk, model.gaussian.mu, model.head)
    assert torch.equal(model.loss(X, Y).total, nn.functional.cross_entropy(plain(X), Y))


@pytest.mark.parametrize("options", [{"beta": 0}, {"beta": 5, "method": GSNNMethod()}])
def test_gsnn_samples_z_but_pays_no_kl(options):
    model = make(**options)
    loss = model.loss(X, Y)
    assert model.kl(*model.encode(X)) > 0
    assert loss.kl > 0 or "method" in options  # GSNNMethod never asks for the KL.
    assert loss.total == loss.task
    assert not torch.equal(model(X), model(X))


def test_huge_inputs_cannot_overflow_sigma():
    assert make().loss(X * 1e6, Y).total.isfinite()


def test_averaged_draws_approach_the_integral_over_z():
    model = GDVM(nn.Identity(), nn.Linear(1, 2), features=1, latent_dim=1)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.zero_()
        model.gaussian.mu.bias += 1
        model.gaussian.log_var.bias += np.log(4.0)
        model.head.weight[1] = 3
    expected = integrate.quad(lambda z: special.expit(3 * z) * stats.norm(1, 2).pdf(z), -20, 20)[0]
    torch.manual_seed(0)
    x = torch.zeros(1000, 1)
    assert model.predict(x, draws=200)[:, 1].mean().item() == pytest.approx(expected, abs=0.005)
    assert model.predict(x)[0, 1].item() == pytest.approx(special.expit(3))


def test_predict_turns_dropout_off_and_restores_each_modules_mode():
    trunk = nn.Sequential(nn.Dropout(0.5), nn.BatchNorm1d(5).eval())
    model = GDVM(trunk, nn.Linear(2, 3), features=5, latent_dim=2)
    assert torch.equal(model.predict(X), model.predict(X))
    assert (trunk[0].training, trunk[1].training) == (True, False)


def test_a_trunk_of_the_wrong_width_is_explained():
    with pytest.raises(InputError, match=r"\(6, 5\), not \(batch, 9\).*features"):
        GDVM(nn.Identity(), nn.Identity(), features=9, latent_dim=2)(X)


def test_the_pull_is_kls_term_on_mu_without_any_noise():
    x, y = torch.randn(16, 5), torch.randint(3, (16,))
    shape = {"features": 5, "latent_dim": 4, "beta": 2, "stochastic": False}
    model = GDVM(nn.Identity(), nn.Linear(4, 3), **shape, pull=True)
    mu = model.encode(x)[0]
    expected = nn.functional.cross_entropy(model.head(mu), y) + 2 * 0.5 * mu.square().mean()
    torch.testing.assert_close(model.loss(x, y).total, expected)


def test_beta_can_be_raised_from_zero():
    model = make(beta=0).eval()
    model.beta = 2
    loss = model.loss(X, Y)
    torch.testing.assert_close(loss.total, loss.task + 2 / 4 * loss.kl)


@pytest.mark.parametrize("variant", KINDS)
def test_each_kind_of_arm_describes_its_method(variant):
    method = METHODS[variant](Shapes(X.shape[1:], latent_dim=4, classes=3))
    low, high = (make(beta=beta, method=method) for beta in (0.1, 10))
    is_noisy = not torch.equal(low.loss(X, Y).total, low.loss(X, Y).total)
    follows_beta = not torch.equal(low.eval().loss(X, Y).total, high.eval().loss(X, Y).total)
    assert (is_noisy, follows_beta) == (KINDS[variant].noise, KINDS[variant].has_beta)
    assert low.stochastic == is_noisy


class Centres(Method):
    def __init__(self):
        super().__init__()
        self.centres = nn.Parameter(torch.zeros(3, 4))

    def loss(self, model, x, y):
        mu, _ = model.encode(x)
        return model.task_loss(model.head(mu), y) + (mu - self.centres[y]).square().mean()


def test_a_methods_own_weights_are_trained_and_saved_with_the_model():
    model = make(method=Centres())
    model.loss(X, Y).total.backward()
    torch.optim.SGD(model.parameters(), lr=1).step()
    assert model.state_dict()["method.centres"].abs().min() > 0


def test_a_method_and_the_switches_that_choose_one_are_refused_together():
    with pytest.raises(InputError, match="not both"):
        make(method=GSNNMethod(), stochastic=False)
