import copy
import pickle
import random
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, Dataset, SubsetRandomSampler

import gdvm


class Jittered(Dataset):
    """Its transform draws from all three global streams."""

    def __init__(self, x, y):
        self.x, self.y = x, y

    def __len__(self):
        return len(self.y)

    def __getitem__(self, row):
        noise = torch.rand(()) + np.random.rand() + random.random()
        return self.x[row] + 0.05 * noise, self.y[row]


class Restless(nn.Module):
    """Even in evaluation mode it draws, counts, remembers, and changes its input and a weight."""

    def __init__(self):
        super().__init__()
        self.frozen, self.norm = nn.BatchNorm1d(64).eval(), nn.BatchNorm1d(16)
        self.hidden, self.out = nn.Linear(64, 16), nn.Linear(16, 10)
        self.table = nn.Embedding(17, 16, max_norm=1)
        self.register_buffer("calls", torch.zeros(()))
        self.register_buffer("mean", torch.zeros(()))
        self.own, self.last = torch.Generator().manual_seed(1), 0.0

    def forward(self, x):
        x = x.flatten(1).mul_(0.9)
        self.calls += 1
        self.mean = 0.5 * (self.mean + x.mean())
        shift = self.last + self.mean + 0.001 * float(self.calls)
        shift = shift + torch.rand((), generator=self.own) + np.random.rand() + random.random()
        self.last = float(x.mean())
        hidden = self.hidden(self.frozen(x) + 0.01 * shift) + self.table((x[:, 20] * 15).long())
        return self.out(nn.functional.dropout(self.norm(hidden), 0.3))


def trained(digits, *, watched, autocast):
    torch.manual_seed(0), np.random.seed(0), random.seed(0)
    model, order = Restless(), torch.Generator().manual_seed(2)
    data = Jittered(*digits[0])
    loader = DataLoader(data, 50, sampler=SubsetRandomSampler(range(100), order), generator=order)
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    with gdvm.watch(model, loader) if watched else nullcontext() as watcher:
        for _ in range(2):
            for x, y in loader:
                optimizer.zero_grad()
                with torch.autocast("cpu", enabled=autocast):
                    watched and watcher.frame()
                    loss = cross_entropy(model(x), y)
                    watched and watcher.frame(train_loss=loss)
                loss.backward()
                watched and watcher.frame()
                optimizer.step()
    return model, (torch.rand(()), np.random.rand(), random.random(), order.get_state().tolist())


@pytest.mark.parametrize("autocast", [False, True])
def test_the_weights_modes_and_streams_are_those_of_an_unwatched_loop(digits, autocast):
    plain, draws = trained(digits, watched=False, autocast=autocast)
    model, our_draws = trained(digits, watched=True, autocast=autocast)
    assert our_draws == draws
    torch.testing.assert_close(model.state_dict(), plain.state_dict(), rtol=0, atol=0)
    assert [m.training for m in model.modules()] == [m.training for m in plain.modules()]
    assert (model.training, model.frozen.training) == (True, False)


def test_a_watched_network_can_be_copied_and_pickled(network, held_out):
    model = network()
    unwatched = len(pickle.dumps(model))
    with gdvm.watch(model, held_out) as watcher:
        watcher.frame()
        assert len(pickle.dumps(model)) == unwatched
        assert not any(module._forward_hooks for module in copy.deepcopy(model).modules())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_any_precision_gives_the_points_of_float32(network, held_out, frames, dtype):
    with (
        gdvm.watch(network(), held_out) as exact,
        gdvm.watch(network().to(dtype), held_out) as other,
    ):
        assert frames(other)[0].mu.dtype == np.float32
        np.testing.assert_allclose(frames(other)[0].mu, frames(exact)[0].mu, atol=0.02)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU.")
def test_the_stream_of_a_gpu_is_left_as_found(held_out):
    model = Restless().cuda()
    before = torch.cuda.get_rng_state()
    with gdvm.watch(model, held_out) as watcher, torch.autocast("cuda"):
        watcher.frame()
    assert torch.equal(torch.cuda.get_rng_state(), before)
