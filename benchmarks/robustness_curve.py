"""What a robustness curve costs beside its arm's training, at the Lab's opening settings."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.common import report
from gdvm.probing import job
from gdvm.runs import probes, training_job
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.spec.perturbations import PERTURBATIONS
from gdvm.training import devices
from gdvm.views.lab_link import LabLink

DIMENSIONS = (2, 64)


def costs(store: Store, arm: Arm) -> list[tuple[float, float]]:
    """For each curve, the CPU time of its first point and of all, over the time of training."""
    began = time.process_time()
    for _ in training_job.train(store, arm):
        pass
    training, ratios = time.process_time() - began, []
    for name in PERTURBATIONS:
        began, turns = time.process_time(), job.run(store, arm, name)
        while not probes.read(store, arm, name):
            next(turns)
        first = time.process_time() - began
        for _ in turns:
            pass
        whole = time.process_time() - began
        print(
            f"{arm.name}, {arm.recipe.latent_dim}-D, {name}: first point {first:.2f} s, "
            f"curve {whole:.2f} s, training {training:.2f} s"
        )
        ratios.append((first / training, whole / training))
    return ratios


def main() -> int:
    torch.set_num_threads(1)
    link, ratios = LabLink(), []
    with TemporaryDirectory() as folder:
        store, device = Store(Path(folder)), devices.choose(training_job.warm_up(), "cpu")
        for latent_dim in DIMENSIONS:
            comparison = link.comparison(link.require({"latent_dim": latent_dim}))
            for arm in store.add_run(comparison, device).arms:
                ratios += costs(store, arm)
    first, whole = map(max, zip(*ratios, strict=True))
    met = [
        report("the slowest first point ÷ its arm's training", first, most=0.15),
        report("the slowest curve ÷ its arm's training", whole, most=1),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
