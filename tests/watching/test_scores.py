"""Which output holds the scores, and which layer is the latent space."""

from collections import namedtuple

import numpy as np
import pytest
import torch
from sklearn.neighbors import NearestNeighbors
from torch import nn
from torch.nn.functional import linear, normalize
from torch.utils.data import TensorDataset

import gdvm
from gdvm import InputError
from gdvm.export import jobs
from gdvm.views import replay

COUNT = 60
ORDER = np.random.default_rng(0).permutation(COUNT)


class Net(nn.Module):
    """A network whose `forward` is the given function of itself and its input."""

    def __init__(self, forward, **layers):
        super().__init__()
        self.compute = forward
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, x):
        return self.compute(self, x)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture
def first(frames):
    def watch(model, x, classes_present, **options):
        with gdvm.watch(model, (x, torch.arange(COUNT) % classes_present), **options) as watcher:
            return frames(watcher)[0]

    return watch


def assert_rows(actual, expected):
    np.testing.assert_allclose(actual, expected.detach()[ORDER], atol=1e-5)


def both(main, side):
    return main, side


def two_heads(main, side, pack=both):
    def forward(net, x):
        return pack(net.main(net.body(x).relu()), net.side(net.other(x).relu()))

    layers = {"body": nn.Linear(5, 8), "main": nn.Linear(8, main), "other": nn.Linear(5, 7)}
    return Net(forward, **layers, side=nn.Linear(7, side))


@pytest.mark.parametrize("side", [1, 2, 4, 32])
def test_the_one_output_that_fits_the_labels_is_measured(first, side):
    model, x = two_heads(3, side, lambda main, side: (side, 2 * main)), torch.randn(COUNT, 5)
    frame = first(model, x, 3)
    assert_rows(frame.outputs, model(x)[1])
    assert_rows(frame.mu, model.body(x).relu())


@pytest.mark.parametrize("side", [1, 2])
@pytest.mark.parametrize(
    ("pack", "name"),
    [
        (lambda main, side: (side, main), 1),
        (lambda main, side: {"age": side, "sex": main}, "sex"),
        (lambda main, side: (side, {"sex": main}), "1.sex"),
        (namedtuple("Outputs", "sex age"), "sex"),
    ],
)
def test_two_outputs_that_fit_are_refused_until_one_is_named(first, side, pack, name):
    model, x = two_heads(2, side, pack), torch.randn(COUNT, 5)
    with pytest.raises(InputError, match=f"output={name!r} "):
        first(model, x, 2)
    with pytest.raises(InputError, match="no output 'class'"):
        first(model, x, 2, output="class")
    assert_rows(first(model, x, 2, output=name).outputs, model.main(model.body(x).relu()))


def test_logits_and_their_probabilities_are_one_reading(first):
    model, x = two_heads(3, 9, lambda main, _: (main.softmax(1), main)), torch.randn(COUNT, 5)
    assert_rows(first(model, x, 3).outputs, model(x)[1])


def test_a_wide_output_is_an_embedding_without_an_accuracy(store):
    model, x = nn.Sequential(nn.Linear(5, 8), nn.Linear(8, 32)), torch.randn(COUNT, 5)
    y = torch.arange(COUNT) % 3
    with (
        pytest.warns(UserWarning, match="shown as an embedding"),
        gdvm.watch(model, (x, y)) as watcher,
    ):
        for _ in range(6):
            watcher.frame(train_loss=1)
    run = store.run(watcher.run_id)
    frame = store.frame(run.arms[0], 0)
    assert_rows(frame.mu, model(x))
    nearest = NearestNeighbors(n_neighbors=1).fit(model(x).detach()).kneighbors()[1][:, 0]
    assert frame.metrics["knn_accuracy"] == pytest.approx((y[nearest] == y).float().mean())
    assert not frame.metrics.keys() & {"accuracy", "loss", "calibration_error"}
    assert "nearest-neighbour" in replay.bundle(store, run)["frames"][-1]["sentence"]
    for file in ("latents.csv", "latent.svg", "curves.svg"):
        assert jobs.make(store, run, run.arms[0], file)[0]


@pytest.mark.parametrize("width", [2, 6, 8])
def test_an_output_that_may_be_scores_or_an_embedding_is_refused(first, width):
    model, x = nn.Linear(5, width), torch.randn(COUNT, 5)
    with pytest.raises(InputError, match=r"classes=.*output='none'"):
        first(model, x, 5)
    assert_rows(first(model, x, 5, output="none").mu, model(x))


def test_a_network_that_predicts_the_labels_has_scores_though_classes_are_missing(first):
    model = nn.Linear(4, 40)
    with torch.no_grad():
        model.weight.copy_(9 * torch.eye(40, 4))
    assert first(model, torch.eye(4)[torch.arange(COUNT) % 4], 4).metrics["accuracy"] == 1


@pytest.mark.parametrize("options", [{}, {"output": 0}])
def test_a_data_set_that_names_fewer_classes_than_outputs_is_refused(options):
    data = TensorDataset(torch.randn(COUNT, 5), torch.arange(COUNT) % 4)
    data.classes = ["ash", "elm", "oak", "yew"]
    with pytest.raises(InputError, match="names 4 classes, but the network has 5 outputs"):
        gdvm.watch(nn.Linear(5, 5), data, **options)


class Cosines(nn.Module):
    def __init__(self):
        super().__init__()
        self.centres = nn.Parameter(torch.randn(3, 8))

    def forward(self, z):
        return 16 * linear(normalize(z), normalize(self.centres))


def test_the_embedding_before_a_cosine_head_is_the_latent_space(first):
    x, body, head = torch.randn(COUNT, 5), nn.Linear(5, 8), Cosines()
    inline = Net(lambda net, x: head(net.body(x)), body=body)
    for model in (nn.Sequential(body, head), inline):
        frame = first(model, x, 3)
        assert_rows(frame.mu, body(x))
        assert not frame.has_head


@pytest.mark.parametrize("between", [nn.Identity(), nn.ReLU(inplace=True)])
@pytest.mark.parametrize("pool", [nn.AdaptiveAvgPool2d(1), nn.AdaptiveMaxPool2d(1)])
def test_a_convolutional_head_shows_its_pooled_input(first, between, pool):
    model = nn.Sequential(nn.Conv2d(3, 6, 3), nn.Conv2d(6, 4, 1), between, pool, nn.Flatten())
    frame = first(model, x := torch.randn(COUNT, 3, 6, 6), 4)
    assert_rows(frame.mu, model[0](x).mean((2, 3)))
    assert_rows(frame.outputs, model(x))
    if frame.has_head:
        assert_rows(frame.mu @ frame.weight.T + frame.bias, model(x))


def last_real(states, x):
    return states[torch.arange(len(x)), (x > 0).sum(1) - 1]


POOLINGS = {
    "last real token": last_real,
    "first token": lambda states, x: states[:, 0],
    "masked mean": lambda states, x: (states * (x > 0)[..., None]).sum(1) / (x > 0).sum(1)[:, None],
}


@pytest.mark.parametrize("is_time_first", [False, True])
@pytest.mark.parametrize("pooling", POOLINGS)
def test_a_head_that_scores_every_token_shows_the_state_that_counts(first, pooling, is_time_first):
    def states(net, x):
        return net.gru(net.embed(x))[0]

    def forward(net, x):
        if is_time_first:
            return POOLINGS[pooling](net.score(states(net, x).transpose(0, 1)).transpose(0, 1), x)
        return POOLINGS[pooling](net.score(states(net, x)), x)

    layers = {"embed": nn.Embedding(9, 4), "gru": nn.GRU(4, 6, batch_first=True)}
    model = Net(forward, **layers, score=nn.Linear(6, 3))
    x = torch.randint(1, 9, (COUNT, 7)) * (torch.arange(7) < torch.randint(2, 8, (COUNT, 1)))
    frame = first(model, x, 3, batch_size=25)
    assert_rows(frame.mu, POOLINGS[pooling](states(model, x), x))
    assert_rows(frame.mu @ frame.weight.T + frame.bias, model(x))
    assert first(gdvm.with_gaussian_layer(model, 2), x, 3).sigma.shape == (COUNT, 2)


def untraceable(main, side):
    return (main, side) if len(main) else ()


@pytest.mark.parametrize(("side", "pack"), [(2, untraceable), (2, both), (8, both)])
def test_the_gaussian_layer_asks_which_of_two_heads_is_meant(side, pack):
    model = two_heads(8 if side == 8 else 10, side, pack)
    with pytest.raises(InputError, match=r"'main'.*layer="):
        gdvm.with_gaussian_layer(model)
    assert gdvm.with_gaussian_layer(model, layer="main").main.gaussian


def test_the_gaussian_layer_passes_over_a_layer_that_gives_no_output():
    model = gdvm.with_gaussian_layer(
        two_heads(10, 2, lambda main, side: main.view(side.size(0), -1))
    )
    assert model.main.gaussian and type(model.side) is nn.Linear


def test_a_gaussian_layer_on_a_side_head_is_not_the_latent_space(first):
    model = gdvm.with_gaussian_layer(two_heads(3, 2), layer="side")
    frame = first(model, torch.randn(COUNT, 5), 3)
    assert frame.sigma is None and frame.mu.shape[1] == 8


def test_a_gaussian_layer_is_found_behind_a_head_of_zeros(first):
    model = gdvm.with_gaussian_layer(nn.Sequential(nn.Linear(5, 3)), latent_dim=2)
    nn.init.zeros_(model[0].head.weight)
    assert first(model, torch.randn(COUNT, 5), 3).sigma.shape == (COUNT, 2)
