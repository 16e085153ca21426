import math

import numpy as np
import pytest
import torch
from torch.distributions import Independent, MultivariateNormal, Normal, kl_divergence
from torch.nn.functional import cross_entropy, nll_loss

import gdvm


def sigma(log_var):
    return (0.5 * log_var).exp()


def sample(mu, log_var):
    return mu + torch.randn_like(mu) * sigma(log_var)


def kl(mu, log_var):
    return 0.5 * (log_var.exp() + mu**2 - 1 - log_var).sum(1)


def loss_with(task=cross_entropy, penalty=None, sample=sample, kl=kl):
    def loss(head, mu, log_var, y, beta):
        nats, d = kl(mu, log_var), mu.shape[1]
        term = penalty(nats, beta, d) if penalty else beta * nats.mean() / d
        return task(head(sample(mu, log_var)), y) + term

    return loss


def box_muller(mu, log_var):
    radius = (-2 * (1 - torch.rand_like(mu)).log()).sqrt()
    return mu + radius * torch.cos(2 * math.pi * torch.rand_like(mu)) * sigma(log_var)


def with_three_samples(head, mu, log_var, y, beta):
    return sum(loss_with()(head, mu, log_var, y, beta) for _ in range(3)) / 3


def with_a_seed(mu, log_var):
    torch.manual_seed(3)
    return sample(mu, log_var)


def in_place(mu, log_var):
    mu += torch.randn_like(mu) * sigma(log_var)
    return mu


NUMPY = np.random.default_rng(0)
RIGHT = {
    "reparameterize": [
        sample,
        box_muller,
        gdvm.GaussianLayer.sample,
        lambda m, v: Normal(m, sigma(v)).rsample(),
        lambda m, v: MultivariateNormal(m, torch.diag_embed(v.exp())).rsample(),
        lambda m, v: m - torch.randn(m.size()) * (v.clamp(-10, 10).exp() + 1e-8).sqrt(),
        lambda m, v: m + torch.from_numpy(NUMPY.standard_normal(m.shape)) * sigma(v),
        lambda m, v: torch.empty_like(m).normal_().mul(v.mul(0.5).exp_()).add_(m),
    ],
    "kl": [
        kl,
        lambda m, v: -0.5 * torch.sum(1 + v - m.pow(2) - v.exp(), dim=-1),
        lambda m, v: kl_divergence(Normal(m, sigma(v)), Normal(0.0, 1.0)).sum(-1),
        lambda m, v: kl_divergence(
            Independent(Normal(m, sigma(v)), 1), Independent(Normal(0 * m, 1), 1)
        ),
        lambda m, v: (-(sigma(v) + 1e-6).log() + (v.exp() + m * m) / 2 - 0.5).sum(1).double(),
    ],
    "loss": [
        loss_with(),
        with_three_samples,
        loss_with(task=lambda logits, y: nll_loss(logits.log_softmax(1), y)),
    ],
}

WRONG = [
    ("reparameterize", lambda m, v: m + torch.randn_like(m) * v.exp(), "by σ², the variance"),
    ("reparameterize", lambda m, v: m + torch.randn_like(m) * v, "by log σ²"),
    ("reparameterize", lambda m, v: m + torch.randn_like(m) * 0.5 * v.exp(), "by ½σ²"),
    ("reparameterize", lambda m, v: m + torch.randn_like(m), "multiplied by 1"),
    ("reparameterize", lambda m, v: m + 1.03 * torch.randn_like(m) * sigma(v), "is 1.03"),
    ("reparameterize", lambda m, v: (m + torch.randn_like(m)) * sigma(v), "mean of z is μ·σ"),
    ("reparameterize", lambda m, v: m + torch.rand_like(m) * sigma(v), "not normal"),
    ("reparameterize", lambda m, v: m + torch.randn_like(m).sign() * sigma(v), "not normal"),
    ("reparameterize", lambda m, v: m + torch.randn(1) * sigma(v), "share one ε"),
    ("reparameterize", lambda m, v: m + torch.randn(m.shape[1]) * sigma(v), "examples of a batch"),
    ("reparameterize", lambda m, v: m + torch.randn(len(m), 1) * sigma(v), "dimensions of z"),
    ("reparameterize", with_a_seed, "Two calls share"),
    ("reparameterize", lambda m, v: m + sigma(v), "no noise"),
    ("reparameterize", lambda m, v: Normal(m, sigma(v)).sample(), "no gradient reaches μ"),
    ("reparameterize", lambda m, v: torch.normal(m, sigma(v)), "no gradient reaches μ"),
    ("reparameterize", lambda m, v: sample(m, v.detach()), "no gradient reaches log_var"),
    ("reparameterize", lambda m, v: sample(m, v).squeeze(), "shape of μ"),
    ("reparameterize", lambda m, v: m + torch.randn_like(m) * v.sqrt(), "NaN"),
    ("reparameterize", in_place, "changed one of its arguments"),
    ("kl", lambda m, v: 2 * kl(m, v), "½ is missing"),
    ("kl", lambda m, v: -kl(m, v), "sign is wrong"),
    ("kl", lambda m, v: kl_divergence(Normal(0, 1), Normal(m, sigma(v))).sum(1), "reverse KL"),
    ("kl", lambda m, v: kl_divergence(Normal(m, v.exp()), Normal(0, 1)).sum(1), "read as log σ"),
    ("kl", lambda m, v: 0.5 * (sigma(v) + m**2 - 1 - v).sum(1), "σ stands where σ² belongs"),
    ("kl", lambda m, v: 0.5 * (v.exp() + m - 1 - v).sum(1), "μ stands where μ² belongs"),
    ("kl", lambda m, v: 0.5 * (v.exp() + m**2 - v).sum(1), "term 1 is missing"),
    ("kl", lambda m, v: 0.5 * (v.exp() + m**2 - 1 + v).sum(1), "log σ² has the wrong sign"),
    ("kl", lambda m, v: 0.5 * (v.exp() + m**2 - 1 - v).mean(1), "mean over the latent"),
    ("kl", lambda m, v: kl(m, v).mean(), "one number for each example"),
    ("kl", lambda m, v: 0.5 * (v.exp() + m**2 - 1 - v).sum(0), "one number for each example"),
    ("kl", lambda m, v: kl(m, v) + torch.randn(len(m)), "from call to call"),
    ("kl", lambda m, v: kl(m, v) ** 2, "the function gives"),
    ("kl", lambda m, v: kl(m.detach(), v), "no gradient reaches μ"),
    ("kl", lambda m, v: kl(m, v).detach().numpy(), "returned a ndarray"),
    ("kl", lambda m, v: None, "returned nothing"),
    ("kl", lambda m: m, "TypeError"),
    ("kl", 3, "not callable"),
    ("loss", loss_with(sample=lambda m, v: m), "head is given μ"),
    ("loss", loss_with(sample=lambda m, v: sample(m, 2 * v)), "by σ², the variance"),
    ("loss", loss_with(kl=lambda m, v: -kl(m, v)), "sign is wrong"),
    ("loss", loss_with(kl=lambda m, v: kl(m, v).detach()), "the gradient in μ is not"),
    ("loss", loss_with(penalty=lambda k, beta, d: 0), "KL term is missing"),
    ("loss", loss_with(penalty=lambda k, beta, d: k.mean() / d), "not multiplied by β"),
    ("loss", loss_with(penalty=lambda k, beta, d: beta * k.mean()), "not divided by the latent"),
    ("loss", loss_with(penalty=lambda k, beta, d: beta * k.sum() / d), "summed over the batch"),
    ("loss", loss_with(penalty=lambda k, beta, d: beta * k / d), "must be one number"),
    ("loss", loss_with(task=lambda out, y: cross_entropy(out.softmax(1), y)), "Softmax"),
    ("loss", loss_with(task=lambda out, y: cross_entropy(out.detach(), y)), "reaches the head"),
]


@pytest.mark.parametrize(
    ("exercise", "function"), [(name, fn) for name, functions in RIGHT.items() for fn in functions]
)
def test_a_right_function_passes_however_it_is_written(exercise, function):
    result = gdvm.check(exercise, function)
    assert result, result.mistake


@pytest.mark.parametrize(("exercise", "function", "words"), WRONG, ids=[case[2] for case in WRONG])
def test_a_wrong_function_fails_with_its_mistake_named(exercise, function, words, capsys):
    assert not gdvm.check(exercise, function)
    assert words in capsys.readouterr().out


def test_an_exception_is_shown_with_the_students_line_and_none_of_ours():
    def divides_by_zero(mu, log_var):
        return 1 / 0

    mistake = gdvm.check("kl", divides_by_zero).mistake
    assert "return 1 / 0" in mistake
    assert "ZeroDivisionError" in mistake
    assert "calls.py" not in mistake


def test_a_check_works_without_gradients_and_leaves_the_random_stream_alone():
    before = torch.get_rng_state()
    with torch.no_grad():
        assert gdvm.check("reparameterize", sample)
    assert torch.equal(torch.get_rng_state(), before)


def test_an_unknown_exercise_is_refused_with_the_known_ones():
    with pytest.raises(gdvm.InputError, match="reparameterize"):
        gdvm.check("reparametrise", sample)
