"""What a frame of `gdvm.watch` costs the loop, against a plain evaluation pass over its points.

    python -m benchmarks.watch

Each is timed straight after some training steps, as in a real loop. Then the bytes that a long
run's live t-SNE writes are counted, at two lengths. Exits with 1 on a miss.
"""

import os
import sys
import time
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

import gdvm
from benchmarks.common import report
from gdvm.data import catalogue
from gdvm.runs import live_projection_job
from gdvm.runs.store import Store
from gdvm.storage import files

POINTS, BATCH, TARGET = 1000, 250, 1.3


class Recurrent(nn.Module):
    """A recurrent network that reads an image row by row."""

    def __init__(self) -> None:
        super().__init__()
        self.gru, self.out = nn.GRU(28, 32, batch_first=True), nn.Linear(32, 10)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.out(self.gru(x[:, 0])[1][-1])
        return logits


def dense(width: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(784, width), nn.ReLU(), nn.Linear(width, 10))


def convolutional() -> nn.Module:
    first, second = (
        (nn.Conv2d(inputs, outputs, 3, 2, 1), nn.BatchNorm2d(outputs), nn.ReLU())
        for inputs, outputs in ((1, 16), (16, 32))
    )
    return nn.Sequential(*first, *second, nn.Flatten(), nn.Linear(1568, 64), nn.Linear(64, 10))


NETWORKS: dict[str, Callable[[], nn.Module]] = {
    "dense, 16 features": lambda: dense(16),
    "dense, 64 features": lambda: dense(64),
    "dense, 512 features": lambda: dense(512),
    "dense, 2,048 features": lambda: dense(2048),
    "convolutional": convolutional,
    "convolutional with a Gaussian layer": lambda: gdvm.with_gaussian_layer(convolutional()),
    "recurrent": Recurrent,
}


def ratio(model: nn.Module, x: Tensor, y: Tensor, rounds: int) -> tuple[float, float]:
    """The median of a frame's time over a plain pass's, and the seconds of the latter."""

    def evaluate() -> None:
        model.eval()
        with torch.no_grad():
            outputs = torch.cat([model(batch) for batch in x.split(BATCH)])
            cross_entropy(outputs, y).item(), (outputs.argmax(1) == y).float().mean().item()
        model.train()

    def timed(call: Callable[[], None]) -> float:
        for batch, labels in zip(x.split(BATCH), y.split(BATCH), strict=True):
            cross_entropy(model(batch), labels).backward()
        began = time.perf_counter()
        call()
        return time.perf_counter() - began

    with gdvm.watch(model, (x, y), batch_size=BATCH, show=False) as watcher:
        pairs = [(timed(watcher.frame), timed(evaluate)) for _ in range(rounds)]
    return median(frame / plain for frame, plain in pairs), median(plain for _, plain in pairs)


def bytes_written(x: Tensor, y: Tensor, frames: int) -> int:
    """The bytes that measuring and projecting write, for a run of this many frames."""
    with gdvm.watch(dense(16), (x, y), show=False) as watcher:
        for _ in range(frames - 1):
            watcher.frame()
    store = Store()
    with patch.object(files, "write_bytes", wraps=files.write_bytes) as write:
        live_projection_job.complete(store, store.run(watcher.run_id), "tsne")
    return sum(len(content) for _, content in (call.args for call in write.call_args_list))


def main(rounds: int = 30) -> int:
    images, labels = catalogue.load("mnist-small").pool.take(slice(POINTS))
    x, y, met = torch.tensor(images / 255, dtype=torch.float32), torch.tensor(labels), []
    with TemporaryDirectory() as folder:
        os.environ["GDVM_HOME"] = folder
        for name, network in NETWORKS.items():
            times, plain = ratio(network(), x, y, rounds)
            met.append(report(f"{name}, over a pass of {1000 * plain:.1f} ms", times, most=TARGET))
        short, long = (bytes_written(x, y, frames) for frames in (50, 200))
        name = f"bytes written for 200 frames, {long / 1e6:.1f} MB, over those for 50"
        met.append(report(name, long / short, most=4))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
