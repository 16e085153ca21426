"""The baseline: the same networks and loss as anyone would write them, in the usual loop."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, TensorDataset

from gdvm.data.dataset import Split
from gdvm.training.recipe import Recipe


def _trunk(recipe: Recipe) -> tuple[list[nn.Module], int, int]:
    """The trunk's layers, their output width, and the width of the head's hidden layer."""
    if recipe.network == "small":
        layers = [nn.Conv2d(1, 16, 5, 2, 2), nn.ReLU(), nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU()]
        return [*layers, nn.Flatten(), nn.Linear(1568, 128), nn.ReLU()], 128, 128
    layers = [nn.ZeroPad2d((0, 1, 0, 1))]
    if recipe.network == "paper-mnist":
        for convolution in ((1, 1, 2), (1, 64, 2, 2), (64, 64, 3, 1, 1), (64, 64, 3, 1, 1)):
            layers += [nn.Conv2d(*convolution), nn.ReLU()]
        return [*layers, nn.Flatten(), nn.Linear(12544, 128), nn.ReLU()], 128, 128
    for first in (nn.Conv2d(3, 32, 2), nn.Conv2d(32, 64, 3, 1, 1), nn.Conv2d(64, 128, 3, 1, 1)):
        second = nn.Conv2d(first.out_channels, first.out_channels, 3, 1, 1)
        layers += [first, nn.ReLU(), nn.Dropout(recipe.dropout), second, nn.ReLU(), nn.MaxPool2d(2)]
    layers += [nn.Flatten(), nn.Dropout(recipe.dropout), nn.Linear(2048, 1024), nn.ReLU()]
    return layers, 1024, 512


class Network(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        layers, width, hidden = _trunk(recipe)
        self.trunk = nn.Sequential(*layers)
        self.mu, self.log_var = (nn.Linear(width, recipe.latent_dim) for _ in range(2))
        self.head = nn.Sequential(
            nn.Linear(recipe.latent_dim, hidden), nn.Dropout(recipe.dropout), nn.Linear(hidden, 10)
        )
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
                if len(layer.weight) == 1:
                    layer.weight.data.abs_()

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and β·KL."""
        features = self.trunk(x)
        mu, log_var = self.mu(features), self.log_var(features)
        if self.recipe.latent_relu != "none":
            mu, log_var = mu.relu(), log_var.relu()
        if self.recipe.variant == "cnn" or not self.training:
            return self.head(mu), mu.new_zeros(())
        z = mu + torch.randn_like(mu) * (0.5 * log_var).exp()
        return self.head(z), self.recipe.beta * 0.5 * (log_var.exp() + mu**2 - 1 - log_var).mean()


class Criterion(nn.Module):
    def forward(self, outputs: tuple[Tensor, Tensor], y: Tensor) -> Tensor:
        return cross_entropy(outputs[0], y) + outputs[1]


def optimizer(parameters: Iterable[Tensor], lr: float, name: str) -> torch.optim.Optimizer:
    if name == "sgd":
        return torch.optim.SGD(parameters, lr, momentum=0.9)
    if name == "rmsprop":
        return torch.optim.RMSprop(parameters, lr, alpha=0.9)
    return torch.optim.Adam(parameters, lr)


def tensors(split: Split) -> tuple[Tensor, Tensor]:
    # Laid out afresh, since NumPy's strides for a single channel can pass for channels-last.
    return torch.tensor(split.x / 255, dtype=torch.float32).flatten().view(split.x.shape), (
        torch.tensor(split.y)
    )


def epochs(network: Network, examples: Split, device: str) -> Iterator[None]:
    """Train for as long as it is iterated, pausing after each epoch."""
    recipe, criterion = network.recipe, Criterion()
    descent = optimizer(network.to(device).parameters(), recipe.learning_rate, recipe.optimizer)
    loader = DataLoader(TensorDataset(*tensors(examples)), recipe.batch_size, shuffle=True)
    while True:
        for x, y in loader:
            descent.zero_grad()
            criterion(network(x.to(device)), y.to(device)).backward()
            descent.step()
        yield


def skorch_epochs(network: Network, examples: Split, device: str) -> Iterator[None]:
    from skorch import NeuralNet

    wrapped = NeuralNet(
        network,
        Criterion,
        optimizer=optimizer,
        optimizer__name=network.recipe.optimizer,
        lr=network.recipe.learning_rate,
        batch_size=network.recipe.batch_size,
        max_epochs=1,
        iterator_train__shuffle=True,
        train_split=None,
        verbose=0,
        device=device,
    )
    x, y = tensors(examples)
    while True:
        wrapped.partial_fit(x, y)
        yield


@torch.no_grad()
def accuracy(network: Network, split: Split, device: str) -> float:
    x, y = tensors(split)
    return float((network.eval()(x.to(device))[0].argmax(dim=1).cpu() == y).float().mean())
