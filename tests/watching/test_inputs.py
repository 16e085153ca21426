from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import log_loss, silhouette_score
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, one_hot
from torch.utils.data import DataLoader, Subset, SubsetRandomSampler, TensorDataset

import gdvm
from gdvm import InputError
from gdvm.model.gdvm import CNNMethod
from gdvm.views import points

WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
ORDER = np.random.default_rng(0).permutation(200)  # As the docs promise.


class Ending(nn.Module):
    """A network that hands its hidden layer and its logits to `end`."""

    def __init__(self, body, end):
        super().__init__()
        self.unused, self.body, self.end = nn.Linear(3, 3), body, end
        self.aside = nn.Linear(10, 64)

    def forward(self, x):
        hidden = self.body[:-1](x)
        logits = self.body[-1](hidden)
        return self.end(SimpleNamespace(hidden=hidden, logits=logits, aside=self.aside(logits)))


@pytest.fixture
def first(store):
    """The first frame, the points and the recipe of a network that is watched."""

    def watch(*args, **options):
        with gdvm.watch(*args, **options) as watcher:
            (arm,) = store.run(watcher.run_id).arms
        held = points.of(arm)
        return SimpleNamespace(frame=store.frame(arm, 0), held=held, network=arm.origin)

    return watch


def test_a_frame_has_the_last_linear_layers_input_and_the_networks_scores(network, held_out, first):
    model, (x, y) = network(), held_out
    frame = first(model, held_out).frame
    with torch.no_grad():
        hidden, shares = model[:-1](x).numpy(), model(x).softmax(1).numpy()
    np.testing.assert_allclose(frame.mu, hidden[ORDER], atol=1e-6)
    assert frame.sigma is None and frame.has_head
    assert frame.metrics["accuracy"] == (shares.argmax(1) == y.numpy()).mean()
    assert frame.metrics["loss"] == pytest.approx(log_loss(y, shares), rel=1e-5)
    assert frame.metrics["silhouette"] == pytest.approx(silhouette_score(hidden, y), abs=1e-4)


FORMS = {
    "arrays": lambda x, y: (x.double().numpy(), y.tolist()),
    "data frame": lambda x, y: (pd.DataFrame(x.flatten(1).numpy()), pd.Series(y.numpy())),
    "data set": TensorDataset,
    "shuffling loader": lambda x, y: DataLoader(TensorDataset(x, y), 33, True, drop_last=True),
    "sampler": lambda x, y: DataLoader(
        TensorDataset(torch.cat([1 - x, x]), torch.cat([y, y])),
        batch_size=64,
        sampler=SubsetRandomSampler(range(200, 400)),
    ),
    "extra items": lambda x, y: TensorDataset(x, y, torch.arange(200)),
    "dictionaries": lambda x, y: [{"id": "a", "image": x[n], "label": y[n]} for n in range(200)],
    "one-hot": lambda x, y: (x, one_hot(y).float()),
    "column of floats": lambda x, y: (x, y[:, None].float()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_data_gives_the_same_points(network, held_out, first, form):
    usual, other = first(network(), held_out), first(network(), FORMS[form](*held_out))
    assert other.network.data == usual.network.data
    np.testing.assert_allclose(other.frame.mu, usual.frame.mu, atol=1e-6)


def test_a_large_set_with_random_transforms_gives_one_sample_of_a_thousand(network, first):
    class Noise(TensorDataset):
        def __getitem__(self, row):
            return torch.rand(64) + np.random.rand(), super().__getitem__(row)[0]

    data = Noise(torch.arange(3000) // 300)
    one, other = (first(network(), DataLoader(data, size, shuffle=True)) for size in (50, 64))
    assert one.network.data == other.network.data and len(one.frame.mu) == 1000
    assert np.bincount(one.held.shown.y).min() > 70


@pytest.mark.parametrize(
    "end",
    [
        lambda out: out,
        lambda out: {"features": out.hidden, "scores": out.logits},
        lambda out: (out.hidden, out.logits, out.aside),
        lambda out: out.logits.softmax(1),
        lambda out: out.logits.log_softmax(1),
    ],
)
def test_the_logits_are_found_however_they_are_returned(network, held_out, first, end):
    usual, other = first(network(), held_out), first(Ending(network(), end), held_out)
    assert other.frame.metrics == pytest.approx(usual.frame.metrics)
    assert other.network.layer == "input of body.3"


def test_scores_that_no_linear_layer_gives_are_taken_as_they_are(network, held_out, first):
    model = Ending(network(), lambda out: 5 * out.logits.tanh())
    frame = first(model, held_out, layer="body.2").frame
    assert frame.metrics["loss"] == pytest.approx(
        cross_entropy(model(held_out[0]), held_out[1]).item()
    )
    assert not frame.has_head


def test_a_named_layer_is_read_before_a_later_one_overwrites_it(network, held_out, first):
    model = network()
    model[2].inplace = True
    frame = first(model, held_out, layer="1").frame
    np.testing.assert_allclose(frame.mu, model[:2](held_out[0]).detach()[ORDER], atol=1e-6)
    assert frame.mu.min() < 0 and not frame.has_head


@pytest.mark.parametrize("end", [nn.Identity(), nn.Sigmoid(), nn.Flatten(0)])
def test_one_output_stands_for_two_classes(network, held_out, first, end):
    x, odd = held_out[0], held_out[1] % 2 == 1
    frame = first(nn.Sequential(*network(outputs=1), end), (x, odd), classes=["even", "odd"])
    loss = binary_cross_entropy_with_logits(network(outputs=1)(x)[:, 0], odd.float())
    assert frame.frame.metrics["loss"] == pytest.approx(loss.item())
    assert frame.held.data.classes == ("even", "odd") and frame.frame.weight.shape == (2, 12)


def test_rows_of_flags_are_a_multi_label_task(network, held_out, first):
    x, y = held_out
    flags = torch.stack([y % 2 == 0, y > 4, y > 0], dim=1).float()
    loss = binary_cross_entropy_with_logits(network(outputs=3)(x), flags)
    metrics = first(network(outputs=3), (x, flags)).frame.metrics
    assert metrics["loss"] == pytest.approx(loss.item()) and "micro_f1" in metrics


def test_labels_that_are_not_indices_follow_classes_or_else_are_sorted(network, held_out, first):
    x, y = held_out
    words = [WORDS[k] for k in y]
    assert list(first(network(), (x, words), classes=WORDS).held.shown.y) == list(y[ORDER])
    with pytest.warns(UserWarning, match="taken to stand for 1, 2, .* 10, in that order"):
        held = first(network(), (x, y + 1)).held
    assert list(held.shown.y) == list(y[ORDER]) and held.data.classes[0] == "1"
    with pytest.warns(UserWarning, match="'eight', 'five'"):
        first(network(), (x, words))


def test_names_and_thumbnails_come_from_the_data(network, held_out, first):
    x, y = held_out
    data = TensorDataset((x - 0.3) / 0.4, y)
    data.classes = WORDS
    held = first(network(), DataLoader(Subset(data, range(200)))).held
    assert held.data.classes == tuple(WORDS)
    np.testing.assert_allclose(held.shown.x, 255 * x[ORDER], atol=0.51)
    assert first(network(), (x.flatten(1), y)).held.shown.x.shape == (200, 0)


def test_a_gdvm_gives_its_mu_and_sigma(network, held_out, first):
    model = gdvm.GDVM(network()[:-1], nn.Linear(3, 10), features=12, latent_dim=3, beta=0.6)
    frame, (mu, log_var) = first(model, held_out).frame, model.encode(held_out[0][ORDER])
    np.testing.assert_allclose(frame.mu, mu.detach(), atol=1e-6)
    np.testing.assert_allclose(frame.sigma, (log_var / 2).exp().detach(), atol=1e-6)
    assert frame.metrics["kl"] == pytest.approx(model.loss(*held_out).kl.item(), rel=1e-4)
    assert frame.metrics["kl_weight"] == pytest.approx(0.2)
    model.method = CNNMethod()
    assert first(model, held_out).frame.sigma is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, y: {"layer": "fc"}, r"no layer 'fc'.*features\): '0', '1', '2', '3'\."),
        (
            lambda x, y: {"model": nn.Sequential(nn.Linear(8, 4), nn.Flatten()), "layer": "0"},
            r"of shape \(200, 1, 8, 4\) for 200 inputs, not \(batch, features\).*: '1'\. To watch",
        ),
        (lambda x, y: {"model": nn.Linear(8, 10)}, r"not \(batch, classes\)"),
        (lambda x, y: {"model": nn.Sequential(nn.Flatten()), "output": 0}, "no nn.Linear"),
        (lambda x, y: {"model": nn.LazyLinear(10)}, "lazy"),
        (lambda x, y: {"model": torch.jit.trace(nn.Linear(8, 10), x)}, "before you script it"),
        (lambda x, y: {"model": print}, "must be a torch.nn.Module"),
        (lambda x, y: {"held_out": x}, r"must be \(x, y\), a Dataset or a DataLoader"),
        (lambda x, y: {"held_out": (x, y[:9])}, "200 inputs and 9 labels"),
        (lambda x, y: {"held_out": (x[:0], y[:0])}, "fewer than two"),
        (lambda x, y: {"held_out": (x[..., :5], y)}, "failed on a batch of held_out"),
        (lambda x, y: {"held_out": (x, y / 3)}, "Only a classifier"),
        (lambda x, y: {"held_out": (x, 7 * (y % 3))}, "0, 7, 14, which do not fit"),
        (lambda x, y: {"held_out": TensorDataset(x)}, "inputs and labels"),
        (lambda x, y: {"classes": ["a", "b"]}, "2 classes, but 10 outputs"),
        (lambda x, y: {"beside": "nobody"}, "no run with the id or name"),
    ],
)
@pytest.mark.filterwarnings("ignore:`torch.jit.trace")
def test_a_mistake_is_named_and_nothing_is_stored(network, held_out, store, change, message):
    with pytest.raises(InputError, match=message):
        gdvm.watch(**{"model": network(), "held_out": held_out} | change(*held_out))
    assert store.arm_ids() == []


def test_a_value_that_is_not_one_number_is_a_single_warning(network, held_out, frames):
    with gdvm.watch(network(), held_out) as watcher, pytest.warns(UserWarning) as warned:
        for _ in range(2):
            watcher.frame(rate=float("nan"), losses=torch.ones(3), huge=10**400, none=None, good=2)
    assert [str(w.message).split("'")[1] for w in warned] == ["rate", "losses", "huge", "none"]
    assert frames(watcher)[2].metrics["figure:good"] == 2


def test_an_overflow_is_a_warning_and_the_run_says_that_it_stopped(
    network, held_out, store, frames
):
    with gdvm.watch(model := network(), held_out) as watcher:
        watcher.frame()
        nn.init.constant_(model[1].bias, float("nan"))
        with pytest.warns(UserWarning, match="input of layer 3 has NaN.*Training goes on"):
            watcher.frame()
    assert len(frames(watcher)) == 2 and model.training
    assert "NaN" in store.outcome(store.run(watcher.run_id).arms[0])["error"]


def test_frames_keep_their_epochs_after_a_failure_that_passes(network, held_out, store, frames):
    def out_of_memory(*_):
        raise torch.OutOfMemoryError

    with gdvm.watch(model := network(), held_out) as watcher:
        with model.register_forward_hook(out_of_memory), pytest.warns(match="OutOfMemoryError"):
            watcher.frame(train_loss=2)
        watcher.frame(train_loss=1)
    assert [(f.epoch, f.metrics["train_loss"]) for f in frames(watcher)[1:]] == [(1, 2), (2, 1)]
    assert store.outcome(store.run(watcher.run_id).arms[0]) == {"test": {}}


@pytest.mark.parametrize("form", ["arrays", "shuffling loader", "dictionaries", "one-hot"])
def test_the_default_device_does_not_matter(network, held_out, first, form):
    plain, data = network(), FORMS[form](*held_out)
    usual = first(plain, data).frame
    with torch.device("meta"):  # Every machine has it, and nothing can be read from it.
        np.testing.assert_array_equal(first(plain, data).frame.mu, usual.mu)
        assert not first(plain, data, layer="1").frame.has_head
        assert first(gdvm.with_gaussian_layer(plain), data).frame.sigma.shape == (200, 16)


class Masked(nn.Module):
    def __init__(self, body):
        super().__init__()
        self.body = body

    def forward(self, x, **kwargs):
        return self.body(x * kwargs.get("mask", 1))


class Forwarding(Masked):
    def forward(self, *args, **kwargs):
        return self.body(*args, **kwargs)


@pytest.mark.parametrize(("key", "is_wrapped"), [("x", False), ("image", False), ("x", True)])
def test_a_mask_reaches_forward_through_kwargs(network, held_out, first, key, is_wrapped):
    (x, y), mask = held_out, torch.arange(8) % 2
    model = Forwarding(Masked(network())) if is_wrapped else Masked(network())
    rows = [{"id": "a", key: x[n], "mask": mask[None, None], "label": y[n]} for n in range(200)]
    expected = network()(x * mask).detach()[ORDER]
    np.testing.assert_allclose(first(model, rows).frame.outputs, expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore:Inputs with the label")
@pytest.mark.parametrize("ignored", [-100, -1, 255])
@pytest.mark.parametrize("replaced", [[3], [0], [9], []])
def test_inputs_with_an_ignored_label_are_left_out(network, held_out, first, ignored, replaced):
    x, y = held_out
    is_ignored = torch.isin(y, torch.tensor(replaced)) | (torch.arange(200) < 20)
    if (ignored, replaced) == (-1, [9]):  # Ten outputs, and the labels −1 to 8.
        with pytest.warns(UserWarning, match="taken to stand for -1, 0"):
            first(network(), (x, y.masked_fill(is_ignored, ignored)))
        return
    watched = first(network(), (x, y.masked_fill(is_ignored, ignored)), classes=range(10))
    loss = cross_entropy(network()(x), y.masked_fill(is_ignored, -100))
    assert watched.frame.metrics["loss"] == pytest.approx(loss.item())
    assert len(watched.frame.mu) == len(watched.held.shown.x) == (~is_ignored).sum()
