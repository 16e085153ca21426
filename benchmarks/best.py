"""The `best` recipe, alone and with each of four regularisers, on clean and on wrong labels.

Each regulariser's strength is the one of four that is most accurate on 5,000 unused training
examples, whose labels are as wrong as the others'. Only that one meets the test data.
The results file is added to run by run, so the command goes on from where it was stopped.
"""

import argparse
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import robustness
from gdvm import GDVM, Recipe, Trainer
from gdvm.data import catalogue
from gdvm.data.dataset import Split
from gdvm.data.sampling import with_label_noise
from gdvm.storage.atomic import replacing
from gdvm.training import build, devices, examples, hardware, presets

RESULTS = Path(__file__).parents[1] / "docs" / "best.json"
SEEDS = 5
# Data, labels, share of wrong labels.
CASES = {
    "mnist-500": ("mnist", 500, 0.0),
    "mnist-4000": ("mnist", 4000, 0.0),
    "cifar": ("cifar10-jpeg", 5000, 0.0),
    "mnist-4000-20": ("mnist", 4000, 0.2),
    "mnist-4000-40": ("mnist", 4000, 0.4),
    "cifar-20": ("cifar10-jpeg", 5000, 0.2),
    "cifar-40": ("cifar10-jpeg", 5000, 0.4),
    "cifar-backbone": ("cifar10-jpeg+dinov2-small", 5000, 0.0),
}
STRENGTHS = {
    "beta": (0.3, 1.0, 3.0, 10.0),
    "dropout": (0.1, 0.3, 0.5, 0.7),
    "weight_decay": (0.6, 1.0, 2.0, 4.0),
    "label_smoothing": (0.05, 0.1, 0.2, 0.4),
}
_VALIDATION = 5000


def _on(stream: torch.cuda.Stream | None) -> AbstractContextManager[object]:
    return torch.cuda.stream(stream) if stream else nullcontext()


def _trained(recipes: Iterable[Recipe], device: devices.Device) -> Iterator[GDVM]:
    """Train the recipes, and yield them in the order given. On CUDA, eight train together."""
    waiting = deque(recipes)
    streams = [torch.cuda.Stream() for _ in range(8)] if device.kind == "cuda" else [None]
    while waiting:
        group = []
        for stream in streams[: len(waiting)]:
            with _on(stream):
                group.append((Trainer(waiting.popleft(), device), stream))
        while unfinished := [pair for pair in group if not pair[0].finished]:
            for trainer, stream in unfinished:
                with _on(stream):
                    trainer.step()
        if device.kind == "cuda":
            torch.cuda.synchronize()
        yield from (trainer.model for trainer, _ in group)


def _with(base: Recipe, setting: str, strength: float, seed: int) -> Recipe:
    chosen = {"variant": "gdvm" if setting == "beta" else "cnn", "seed": seed}
    return Recipe.from_dict(base.to_dict() | chosen | ({setting: strength} if setting else {}))


def _validation(base: Recipe) -> Split:
    """The examples that a larger training set would add next."""
    more = replace(base, n_train=base.n_train + _VALIDATION, label_noise=0)
    x, y = examples.training_set(more).take(slice(base.n_train, None))
    return Split(x, with_label_noise(y, base.label_noise, y.max() + 1, np.random.default_rng(0)))


def _run(
    case: str, results: dict[str, Any], save: Callable[[], None], device: devices.Device
) -> None:
    name, labels, noise = CASES[case]
    base = Recipe.from_dict(presets.preset("best", name, labels) | {"label_noise": noise})
    inputs = partial(build.inputs, device=device)
    searched, tested = results.setdefault("validation", {}), results.setdefault("test", {})
    results["recipe"] = base.to_dict()

    tries = [(s, v) for s, values in STRENGTHS.items() for v in values]
    tries = [(s, v) for s, v in tries if str(v) not in searched.setdefault(s, {})]
    x, y = _validation(base)
    models = _trained((_with(base, s, v, 0) for s, v in tries), device)
    for (setting, value), model in zip(tries, models, strict=True):
        searched[setting][str(value)] = robustness.accuracy(model, inputs(x), torch.tensor(y))
        save()
    results["chosen"] = {s: float(max(scores, key=scores.get)) for s, scores in searched.items()}

    chosen = {"": 0.0} | results["chosen"]
    finals = [(s, seed) for s in chosen for seed in range(len(tested.setdefault(s, [])), SEEDS)]
    x, y = catalogue.load(name).test
    strangers = inputs(catalogue.load("fashion-small").pool.x) if name == "mnist" else None
    models = _trained((_with(base, s, chosen[s], seed) for s, seed in finals), device)
    for (setting, _), model in zip(finals, models, strict=True):
        metrics = robustness.measure(model, inputs(x), torch.tensor(y), strangers)
        tested[setting].append({key: round(value, 5) for key, value in metrics.items()})
        save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--results", type=Path, default=RESULTS)
    args = parser.parse_args()
    results: dict[str, Any] = {"format": 1}
    if args.results.exists():
        results = json.loads(args.results.read_text())
    device = devices.choose(hardware.available())

    def save() -> None:
        with replacing(args.results) as file:
            file.write(json.dumps(results).encode())

    for case in args.cases:
        catalogue.ensure(CASES[case][0], lambda *_: None)
        _run(case, results.setdefault(case, {"device": device.label}), save, device)
        print(case, results[case]["chosen"], flush=True)


if __name__ == "__main__":
    main()
