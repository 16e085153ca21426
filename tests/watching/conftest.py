import pytest
import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.nn.functional import cross_entropy


@pytest.fixture(scope="session")
def digits():
    """600 images to train on, and 200 held out."""
    bunch = load_digits()
    x = torch.tensor(bunch.images / 16, dtype=torch.float32)[:, None]
    y = torch.tensor(bunch.target)
    return (x[:600], y[:600]), (x[600:800], y[600:800])


@pytest.fixture
def held_out(digits):
    return digits[1]


@pytest.fixture
def network():
    def make(width=12, outputs=10):
        torch.manual_seed(0)
        layers = nn.Flatten(), nn.Linear(64, width), nn.ReLU(), nn.Linear(width, outputs)
        return nn.Sequential(*layers)

    return make


@pytest.fixture
def train(digits):
    """Someone's loop, with a frame after each epoch."""

    def loop(model, watcher, epochs, extra=lambda: 0):
        optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
        for _ in range(epochs):
            for x, y in zip(*(part.split(50) for part in digits[0]), strict=True):
                loss = cross_entropy(model(x), y) + extra()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            watcher.frame(train_loss=loss)

    return loop


@pytest.fixture
def frames(store):
    def read(watcher):
        (arm,) = store.run(watcher.run_id).arms
        return [store.frame(arm, step) for step in arm.steps]

    return read
