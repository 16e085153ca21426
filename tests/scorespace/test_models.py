"""The models and maps, against oracles that share no code with them."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from scipy.special import entr, logsumexp
from scipy.stats import multivariate_normal, norm
from sklearn.mixture import GaussianMixture

from gdvm.scorespace import batch as batches
from gdvm.scorespace.batch import UNSEEN, Batch, Packed
from gdvm.scorespace.factors import PSEUDO_COUNT
from gdvm.scorespace.maps import fit_model, scores, width
from gdvm.scorespace.settings import MAPS, TOPOLOGIES, ModelSettings

K = 3
CHAINS = list(product(TOPOLOGIES, ("diag", "full", "symbols")))
MODELS = [("gmm", "diag"), ("gmm", "full"), *CHAINS]


def draw(emission, lengths, seed=0):
    rng = np.random.default_rng(seed)
    if emission == "symbols":
        return Batch.of([rng.integers(4, size=n) for n in lengths], 4)
    return Batch.of([rng.normal(size=(n, 2)).cumsum(0) @ [[1, 0.5], [0, 1]] for n in lengths])


def settings_of(structure, emission):
    return ModelSettings(structure, K, "full" if emission == "full" else "diag", max_iter=3)


def fitted(structure, emission):
    return fit_model(draw(emission, [5, 9, 2, 7, 8, 6] * 2), settings_of(structure, emission), 0)


def samples(batch):
    return np.split(batch.values, batch.starts[1:])


def matrices(model):
    """The start and the transitions in full. A mixture is a chain that forgets."""
    if not hasattr(model, "chain"):
        return model.weights.p[0], model.weights.p[[0] * K]
    p = model.chain.p
    if model.topology == "ergodic":
        return p[0], p[1:]
    return np.eye(K)[0], np.diag([*p[:, 0], 1]) + np.diag(p[:, 1], 1)


def enumerated(model, x):
    """Every possible path, its posterior, and log p(x)."""
    (start, a), e = matrices(model), model.emissions
    if x.ndim == 1:
        b = e.p[:, x]
    else:
        gaussians = zip(e.means, e.covariances, strict=True)
        b = np.array([np.atleast_1d(multivariate_normal(m, c).pdf(x)) for m, c in gaussians])
    paths = np.array(list(product(range(K), repeat=len(x))))
    joint = start[paths[:, 0]] * a[paths[:, :-1], paths[:, 1:]].prod(1)
    joint *= b[paths, range(len(x))].prod(1)
    return paths, joint / joint.sum(), np.log(joint.sum())


def in_hmmlearn(model, emission, **options):
    if emission == "symbols":
        other = CategoricalHMM(K, init_params="", emissionprob_prior=1 + PSEUDO_COUNT, **options)
        other.emissionprob_ = model.emissions.p
    else:
        other = GaussianHMM(K, emission, init_params="", covars_prior=0, **options)
        other.means_, other.covars_ = model.emissions.means, model.emissions.covariances
    other.startprob_, other.transmat_ = matrices(model)
    return other


@pytest.mark.parametrize(("structure", "emission"), MODELS)
def test_likelihood_entropy_and_counts_equal_those_over_all_paths(structure, emission):
    model, batch = fitted(structure, emission), draw(emission, [2, 5, 1, 4, 5], seed=1)
    evidence = model.evidence(batch)
    for i, x in enumerate(samples(batch)):
        paths, q, log_p = enumerated(model, x)
        assert evidence.log_likelihood[i] == pytest.approx(log_p)
        assert evidence.entropy[i].sum() == pytest.approx(entr(q).sum(), abs=1e-9)
        gamma = np.einsum("p,ptk->kt", q, np.eye(K)[paths])
        actual = [s[i] for s in evidence.terms[1].statistics()]
        if emission == "symbols":
            assert actual[0] == pytest.approx(gamma @ np.eye(4)[x])
        else:
            squares = x**2 if emission == "diag" else x[:, [0, 0, 1]] * x[:, [0, 1, 1]]
            expected = gamma @ np.column_stack([np.ones(len(x)), x, squares])
            assert np.hstack(actual) == pytest.approx(expected)


@pytest.mark.parametrize(("structure", "emission"), MODELS)
def test_free_energy_terms_sum_to_minus_the_log_likelihood(structure, emission):
    model, batch = fitted(structure, emission), draw(emission, [3, 1, 6], seed=2)
    expected = [-enumerated(model, x)[2] for x in samples(batch)]
    assert scores(model, batch, ["fess"]).vectors["fess"].sum(1) == pytest.approx(expected)


@pytest.mark.parametrize(("structure", "emission"), CHAINS)
def test_likelihoods_equal_hmmlearns_from_length_1_to_10_000(structure, emission):
    model, batch = fitted(structure, emission), draw(emission, [1, 10_000, 40], seed=3)
    other = in_hmmlearn(model, emission)
    expected = np.array([other.score(x.reshape(len(x), -1)) for x in samples(batch)])
    actual = scores(model, batch, MAPS)
    assert actual.log_likelihood == pytest.approx(expected, rel=1e-9)
    assert actual.vectors["fess"].sum(1) == pytest.approx(-expected, rel=1e-7)
    assert all(np.isfinite(vectors).all() for vectors in actual.vectors.values())


def test_many_left_to_right_sequences_at_once_have_hmmlearns_likelihood():
    model, batch = fitted("left-to-right", "diag"), draw("diag", [6] * 250, seed=8)
    expected = in_hmmlearn(model, "diag").score(batch.values, batch.lengths)
    assert model.evidence(batch).log_likelihood.sum() == pytest.approx(expected, rel=1e-10)


def test_a_path_that_looked_hopeless_can_still_win():
    # State 0 trails by thousands of nats before the end favours it. Scaled passes lose it.
    train = Batch.of([np.repeat([0.0, 5, 10], 4)[:, None]] * 3)
    model = fit_model(train, ModelSettings("left-to-right", K), 0)
    x = np.repeat([0.0, 10, 0], [1, 5, 50])[:, None]
    actual = model.evidence(Batch.of([x])).log_likelihood
    assert actual == pytest.approx([in_hmmlearn(model, "diag").score(x)])


@pytest.mark.parametrize(("structure", "emission"), CHAINS)
def test_a_round_of_em_equals_hmmlearns(structure, emission):
    model, batch = fitted(structure, emission), draw(emission, [6, 3, 9, 12], seed=4)
    prior = 1 + PSEUDO_COUNT
    other = in_hmmlearn(model, emission, n_iter=1, startprob_prior=prior, transmat_prior=prior)
    other.fit(batch.values.reshape(len(batch.values), -1), batch.lengths)
    settings = settings_of(structure, emission)
    halves = [Packed(batch.take(np.array(rows))) for rows in ([0, 1], [2, 3])]
    model, _ = model.improved(halves, settings)
    assert matrices(model)[0] == pytest.approx(other.startprob_)
    assert matrices(model)[1] == pytest.approx(other.transmat_)
    if emission == "symbols":
        assert model.emissions.p == pytest.approx(other.emissionprob_)
    else:
        expected = other.covars_ + settings.reg_covar * np.eye(2)
        expected = expected if emission == "full" else expected[:, [0, 1], [0, 1]]
        assert model.emissions.means == pytest.approx(other.means_, rel=1e-4)
        assert model.emissions.covariances == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_a_set_of_vectors_has_the_likelihood_of_scikit_learns_mixture(covariance):
    batch = draw(covariance, [4, 1, 30])
    other = GaussianMixture(
        K, covariance_type=covariance, reg_covar=0.03, max_iter=30, random_state=0
    ).fit(batch.values)
    model = fit_model(batch, ModelSettings("gmm", K, covariance), 0)
    expected = [other.score_samples(x).sum() for x in samples(batch)]
    assert model.evidence(batch).log_likelihood == pytest.approx(expected)


def by_autograd(model, structure, emission, x):
    def leaf(values):
        return torch.tensor(values, dtype=torch.float64, requires_grad=True)

    e = model.emissions
    leaves = [leaf(np.log((model.weights if structure == "gmm" else model.chain).p))]
    p = leaves[0].softmax(1)
    if structure == "left-to-right":
        start = torch.eye(K, dtype=torch.float64)[0]
        a = torch.cat([p[:, 0], torch.ones(1)]).diag() + p[:, 1].diag(1)
    else:
        start, a = p[0], p[[0] * K] if structure == "gmm" else p[1:]
    if emission == "symbols":
        leaves.append(leaf(np.log(e.p)))
        b = leaves[1].softmax(1).T[x]
    else:
        shift, diagonal, across = (leaf(np.zeros((K, n))) for n in (2, 2, 1))
        leaves += [shift, diagonal, across][: 3 if emission == "full" else 2]
        covariances = e.covariances if emission == "full" else e.covariances[:, None] * np.eye(2)
        root = torch.linalg.cholesky(torch.tensor(covariances))
        bend = diagonal.diag_embed() + across[..., None] * (1 - torch.eye(2))
        mean = torch.tensor(e.means) + (root @ shift[..., None])[..., 0]
        gaussian = torch.distributions.MultivariateNormal(mean, root @ bend.matrix_exp() @ root.mT)
        b = gaussian.log_prob(torch.tensor(x)[:, None]).exp()
    alpha = start * b[0]
    for step in b[1:]:
        alpha = alpha @ a * step
    return torch.cat([g.ravel() for g in torch.autograd.grad(alpha.sum().log(), leaves)]).numpy()


@pytest.mark.parametrize(("structure", "emission"), MODELS)
def test_the_fisher_score_equals_autograds_gradient(structure, emission):
    model, batch = fitted(structure, emission), draw(emission, [4, 7, 2], seed=5)
    expected = [by_autograd(model, structure, emission, x) for x in samples(batch)]
    assert scores(model, batch, ["fs"]).vectors["fs"] == pytest.approx(np.array(expected), abs=1e-9)


def test_posterior_divergence_is_the_gain_from_refitting_with_the_sample():
    train, x = draw("diag", [20]), draw("diag", [5], seed=6)
    model = fit_model(train, ModelSettings("gmm", 1, reg_covar=1e-8), 0)
    before, after = (
        norm(v.mean(0), v.std(0)).logpdf(x.values).sum(0)
        for v in (train.values, np.vstack([train.values, x.values]))
    )
    expected = [0, *before, 0, *(after - before), 0]  # Weight, then coordinates; last, entropy.
    assert scores(model, x, ["pd"]).vectors["pd"][0] == pytest.approx(expected, abs=1e-6)


def test_posterior_divergence_of_symbols_is_the_gain_from_counting_them():
    model = fit_model(Batch.of([np.array([0, 0, 0, 1])], 2), ModelSettings("ergodic", 1), 0)
    gain = model.evidence(Batch.of([np.array([1, 1])], 2)).terms[1].gain()
    assert gain.ravel() == pytest.approx([0, 2 * np.log((3.1 / 6.2) / (1.1 / 4.2))])


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_an_unseen_symbol_is_summed_out(topology):
    model = fitted(topology, "symbols")
    by_symbol = [enumerated(model, np.array([2, symbol, 1]))[2] for symbol in range(4)]
    actual = scores(model, Batch.of([np.array([2, UNSEEN, 1])], 4), ["fess"])
    assert actual.log_likelihood == pytest.approx([logsumexp(by_symbol)])
    assert actual.vectors["fess"].sum() == pytest.approx(-logsumexp(by_symbol))


@pytest.mark.parametrize(("structure", "emission"), MODELS)
def test_scores_do_not_depend_on_the_company_or_the_chunks(structure, emission, monkeypatch):
    model, batch = fitted(structure, emission), draw(emission, [3, 9, 1, 9, 4], seed=7)
    together = scores(model, batch, MAPS).vectors
    monkeypatch.setattr(batches, "_CHUNK", 1)
    for name, alone in scores(model, batch, MAPS).vectors.items():
        assert alone == pytest.approx(together[name], abs=1e-9)
        assert alone.shape[1] <= width(batch, settings_of(structure, emission))


def test_em_recovers_a_known_chain():
    truth = GaussianHMM(2, "diag", random_state=0)
    truth.startprob_, truth.transmat_ = np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.3, 0.7]])
    truth.means_, truth.covars_ = np.array([[-1.0], [1.5]]), np.array([[0.5], [0.5]])
    x = truth.sample(4000)[0]
    batch = Batch.of([x[a:b] for a, b in pairwise(range(0, 4001, 40))])
    model = fit_model(batch, ModelSettings("ergodic", 2, reg_covar=1e-6), 0)
    order = model.emissions.means[:, 0].argsort()
    assert model.emissions.means[order] == pytest.approx(truth.means_, abs=0.1)
    assert model.chain.p[1:][order][:, order] == pytest.approx(truth.transmat_, abs=0.04)
