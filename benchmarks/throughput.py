"""Training speed against the plain loop and skorch, on the same device and threads."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from statistics import median

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import plain
from benchmarks.common import report
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset, Split
from gdvm.training import examples, hardware, presets
from gdvm.training.devices import Device, choose
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer

ROUNDS = 7


def _in_colour(data: Dataset) -> Dataset:
    """The bundled images in the shape of CIFAR-10's."""
    margins = ((0, 0), (0, 0), (2, 2), (2, 2))
    splits = (data.pool, data.validation, data.test)
    return Dataset(data.classes, *(Split(np.pad(x, margins).repeat(3, 1), y) for x, y in splits))


def _epochs(trainer: Trainer) -> Iterator[None]:
    while True:
        for _ in range(trainer.recipe.steps_per_epoch):
            trainer.step()
        yield


def _products(left: torch.Tensor) -> Iterator[None]:
    while True:
        left @ left
        yield


def _timed(loops: Mapping[str, Iterator[None]], rounds: int = ROUNDS) -> dict[str, list[float]]:
    """Seconds per turn. The loops take turns, so that a noisy moment falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(rounds + 2):
        for name, loop in loops.items():
            began = time.perf_counter()
            next(loop)
            if torch.accelerator.is_available():
                torch.accelerator.synchronize()
            seconds[name].append(time.perf_counter() - began)
    return {name: taken[2:] for name, taken in seconds.items()}


def _ratio(above: list[float], below: list[float]) -> float:
    return median(a / b for a, b in zip(above, below, strict=True))


def _peak(device: Device) -> float:
    """Floating-point operations per second in a large matrix product."""
    side = 1536 if device.kind == "cpu" else 8192
    left = torch.randn(side, side, device=device.kind, dtype=getattr(torch, device.precision))
    return 2 * side**3 / min(_timed({"": _products(left)})[""])


def _operations(recipe: Recipe, split: Split) -> int:
    """The plain network's operations for one example, forward and backward."""
    x, y = plain.tensors(split.take(slice(1)))
    with FlopCounterMode(display=False) as counter:
        plain.Criterion()(plain.Network(recipe)(x), y).backward()
    return int(counter.get_total_flops())


def _compare(recipe: Recipe, data: Dataset, device: Device, peak: float) -> float:
    split = examples.training_set(recipe, data)
    loops = {
        "ours": _epochs(Trainer(recipe, device, data=data)),
        "plain": plain.epochs(plain.Network(recipe), split, device.kind),
    }
    if find_spec("skorch"):
        loops["skorch"] = plain.skorch_epochs(plain.Network(recipe), split, device.kind)
    seconds = _timed(loops)
    per_example = {name: median(taken) / recipe.n_train for name, taken in seconds.items()}
    share = _operations(recipe, split) / per_example["ours"] / peak
    times = ", ".join(f"{name} {1e6 * taken:.4g}" for name, taken in per_example.items())
    print(f"{recipe.network}: µs per image: {times}; ours is {share:.1%} of the peak")
    return _ratio(seconds["plain"], seconds["ours"])


def _best_costs(digits: Dataset, colour: Dataset, device: Device) -> None:
    for data, labels in ((digits, 500), (digits, 4000), (colour, 5000)):
        whole = Recipe.from_dict(presets.best(data, labels) | {"n_train": labels})
        one_batch = Trainer(replace(whole, n_train=whole.batch_size), device, data=data)
        seconds = median(_timed({"": _epochs(one_batch)})[""]) * whole.total_steps
        print(f"{whole.network}, {labels} labels: its steps would take {seconds:.0f} s")


def _together(device: Device, count: int = 8) -> None:
    def steps(streams: list[torch.cuda.Stream]) -> Iterator[None]:
        trainers = []
        for seed, stream in enumerate(streams):
            with torch.cuda.stream(stream):
                trainers.append(Trainer(Recipe(seed=seed), device))
        while True:
            for trainer, stream in zip(trainers, streams, strict=True):
                with torch.cuda.stream(stream):
                    for _ in range(20):  # The steps between two of the Lab's frames.
                        trainer.step()
            yield

    apart = [torch.cuda.Stream() for _ in range(count)]
    seconds = _timed({"together": steps(apart), "in turn": steps([torch.cuda.Stream()] * count)})
    gain = _ratio(seconds["in turn"], seconds["together"])
    print(f"{count} small arms together ÷ one after another: {gain:.3g}")


def main() -> int:
    device = choose(hardware.available())
    on_cpu = device.kind == "cpu"
    if on_cpu:
        hardware.act_as_worker()
    peak = _peak(device)
    print(f"{device.label}, {torch.get_num_threads()} thread(s), peak {peak / 1e9:,.0f} GFLOP/s")
    target = {"float32": 1.3, "bfloat16": 2.5}[device.precision] if on_cpu else 5
    digits, size = catalogue.load("mnist-small"), 300 if on_cpu else 3000
    colour, met = _in_colour(digits), []
    lab = _compare(Recipe(n_train=3000, network="small"), digits, device, peak)
    print(f"small ÷ plain loop: {lab:.3g}")
    for name, data in (("mnist", digits), ("cifar10", colour)):
        recipe = Recipe.from_dict(presets.PAPER[name] | {"n_train": size})
        ratio = _compare(recipe, data, device, peak)
        met.append(report(f"{recipe.network} ÷ plain loop", ratio, least=target))
    recipe = replace(recipe, n_train=size // 3)
    arms = {v: Trainer(replace(recipe, variant=v), device, data=colour) for v in ("cnn", "gdvm")}
    seconds = _timed({variant: _epochs(trainer) for variant, trainer in arms.items()}, 40)
    met.append(report("GDVM step ÷ CNN step", _ratio(seconds["gdvm"], seconds["cnn"]), most=1.02))
    if on_cpu:
        _best_costs(digits, colour, device)
    if device.kind == "cuda":
        _together(device)
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
