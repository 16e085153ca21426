"""Networks that are not ours, watched with and without the Gaussian layer."""

import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import cross_entropy, interpolate
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence
from torch.utils.data import DataLoader

import gdvm
from gdvm import InputError
from gdvm.views import points


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.gru, self.out = nn.Embedding(4, 6), nn.GRU(6, 16), nn.Linear(16, 3)

    def forward(self, tokens, lengths):
        packed = pack_padded_sequence(self.embed(tokens), lengths, enforce_sorted=False)
        return self.out(self.gru(packed)[1][-1])


def padded(sequences):
    """Time comes first, and the label is a sequence's last token."""
    lengths, last = (
        [len(sequence) for sequence in sequences],
        [sequence[-1] - 1 for sequence in sequences],
    )
    return pad_sequence(sequences), torch.tensor(lengths), torch.stack(last)


def test_a_recurrent_network_learns_with_and_without_the_gaussian_layer(store, frames):
    torch.manual_seed(0)
    sequences = [torch.randint(1, 4, (3 + n % 5,)) for n in range(300)]
    held_out, plain = DataLoader(sequences[200:], 40, collate_fn=padded), Recurrent()
    with pytest.raises(InputError, match=r"takes 2 inputs.*split="):
        gdvm.watch(plain, held_out)
    options = {"split": lambda batch: (batch[:2], batch[2])}
    with pytest.raises(InputError, match="output of gru is a tuple"):
        gdvm.watch(plain, held_out, layer="gru", **options)
    earlier = []
    for model in plain, gdvm.with_gaussian_layer(plain, latent_dim=2):
        optimizer = torch.optim.Adam(model.parameters(), 0.03)
        with gdvm.watch(model, held_out, beside=earlier, **options) as watcher:
            for _ in range(4):
                for *inputs, y in DataLoader(sequences[:200], 20, collate_fn=padded):
                    loss = cross_entropy(model(*inputs), y)
                    optimizer.zero_grad()
                    (loss if model is plain else loss + gdvm.kl_loss(model)).backward()
                    optimizer.step()
                watcher.frame()
        first, *_, last = frames(watcher)
        assert first.metrics["accuracy"] < 0.7 and last.metrics["accuracy"] > 0.95
        assert (last.sigma is None) == (model is plain)
        earlier.append(watcher)
    assert [watcher.name for watcher in earlier] == ["Recurrent", "Recurrent (2)"]
    assert sorted(len(store.arms_of(run)) for run in store.run_times()) == [1, 1, 2]


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.out = nn.Embedding(4, 8), nn.Linear(8, 3)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, batch_first=True), 1)

    def forward(self, tokens):
        return self.out(self.encoder(self.embed(tokens), src_key_padding_mask=tokens == 0)[:, 0])


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_a_transformer_with_a_padding_mask_is_watched(frames):
    torch.manual_seed(0)
    tokens = pad_sequence([torch.randint(1, 4, (3 + n % 5,)) for n in range(30)], batch_first=True)
    with gdvm.watch(model := Attending(), (tokens, tokens[:, 0] - 1)) as watcher:
        outputs = model.eval()(tokens[np.random.default_rng(0).permutation(30)])
        np.testing.assert_allclose(frames(watcher)[0].outputs, outputs.detach(), atol=1e-5)


def test_a_pretrained_resnet_is_watched_while_it_is_fine_tuned(digits, store, frames):
    transformers = pytest.importorskip("transformers", reason="The extra `backbones` is missing.")
    try:
        model = transformers.ResNetForImageClassification.from_pretrained("microsoft/resnet-18")
    except OSError as error:
        pytest.skip(f"The weights of ResNet-18 cannot be had: {error}")
    torch.manual_seed(0)
    model.classifier[1] = nn.Linear(512, 3)

    def photos(x, y, count):
        x, y = x[y < 3][:count], y[y < 3][:count]
        return (interpolate(x, size=32, mode="bilinear").expand(-1, 3, -1, -1) - 0.45) / 0.22, y

    (x, y), held_out = photos(*digits[0], 48), photos(*digits[1], 30)
    optimizer = torch.optim.SGD(model.parameters(), 0.003, momentum=0.5)
    with gdvm.watch(model.train(), held_out) as watcher:
        for _ in range(5):
            for rows in torch.arange(48).split(24):
                optimizer.zero_grad()
                cross_entropy(model(x[rows]).logits, y[rows]).backward()
                optimizer.step()
            before = copy.deepcopy(model.state_dict())
            watcher.frame()
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    first, *_, last = frames(watcher)
    assert last.mu.shape == (30, 512) and last.metrics["loss"] < first.metrics["loss"]
    right = model.eval()(held_out[0]).logits.argmax(1) == held_out[1]
    assert last.metrics["accuracy"] == pytest.approx(right.float().mean().item())
    assert points.of(store.run(watcher.run_id)).shown.x.shape == (30, 3, 32, 32)

    variational = gdvm.with_gaussian_layer(model, latent_dim=2)
    torch.testing.assert_close(variational.resnet.state_dict(), model.resnet.state_dict())
    with gdvm.watch(variational, held_out, beside=watcher) as other:
        assert frames(other)[0].sigma.shape == (30, 2)


def test_the_copy_keeps_the_trunk_and_its_loss_is_beta_times_kl(network, held_out):
    plain, x = network().double(), held_out[0].double()
    model = gdvm.with_gaussian_layer(plain, latent_dim=4, beta=0.5)
    assert type(plain[3]) is nn.Linear and model[1].weight is not plain[1].weight
    assert torch.equal(model[:3](x), plain[:3](x))
    with pytest.raises(InputError, match=r"after model\(x\)"):
        gdvm.kl_loss(model)
    assert not torch.equal(model(x), model(x))
    mu, log_var = model[3].gaussian(model[:3](x))
    kl = kl_divergence(Normal(mu, (log_var / 2).exp()), Normal(0, 1)).mean()
    with gdvm.watch(model, (x[:20], held_out[1][:20])):
        np.testing.assert_allclose(gdvm.kl_loss(model).item(), 0.5 * kl.item())
    assert gdvm.kl_loss(model).requires_grad
    assert torch.equal(copy.deepcopy(model).eval()(x), model.eval()(x))


def test_a_layer_that_is_declared_last_but_feeds_another_is_not_replaced_unasked():
    model = nn.ModuleDict({"out": nn.Linear(16, 3), "body": nn.Linear(5, 16)})
    with pytest.raises(InputError, match=r"Either 'body' or 'out'.*layer="):
        gdvm.with_gaussian_layer(model)
    with pytest.raises(InputError, match="one of out, body"):
        gdvm.with_gaussian_layer(model, layer="fc")
    assert gdvm.with_gaussian_layer(model, layer="out")["out"].head.out_features == 3
