"""A 20-run study against the same runs in the plain loop, one after another on all cores."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from benchmarks.common import report

SEEDS = 10


def plain_runs() -> None:
    import torch

    from benchmarks import plain
    from gdvm import Recipe
    from gdvm.data import catalogue
    from gdvm.training import devices, examples, hardware

    device, scores = devices.choose(hardware.available()).kind, []
    for variant in ("cnn", "gdvm"):
        for seed in range(SEEDS):
            torch.manual_seed(seed)
            recipe = Recipe(variant=variant, seed=seed, stage="refit").resolved()
            network = plain.Network(recipe)
            epochs = plain.epochs(network, examples.training_set(recipe), device)
            for _ in range(recipe.epochs):
                next(epochs)
            scores.append(plain.accuracy(network, catalogue.load(recipe.data).test, device))
    print(json.dumps(scores))


def _timed(home: str, *arguments: str) -> tuple[float, str]:
    """Time one side in a process of its own, so that each side pays for its start."""
    env = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, *arguments], env=env | {"GDVM_HOME": home})
    return time.perf_counter() - began, output.decode()


def main() -> int:
    with TemporaryDirectory() as home:
        study, results = Path(home, "study.toml"), Path(home, "results.json")
        study.write_text(f'data = "mnist-small"\nseeds = {SEEDS}\n')
        taken, _ = _timed(home, "-m", "gdvm", "study", str(study), "--results", str(results))
        ours = [trial["test"]["accuracy"] for trial in json.loads(results.read_text())["trials"]]
        usual, output = _timed(home, "-c", "import benchmarks.study as s; s.plain_runs()")
    theirs = json.loads(output)
    print(f"study {taken:.1f} s, accuracy {fmean(ours):.1%} over {len(ours)} runs")
    print(f"plain {usual:.1f} s, accuracy {fmean(theirs):.1%} over {len(theirs)} runs")
    error = ((stdev(ours) ** 2 + stdev(theirs) ** 2) / len(ours)) ** 0.5
    met = [
        report("study ÷ plain runs", taken / usual, most=0.5),
        report(
            "accuracy gained, in standard errors", (fmean(ours) - fmean(theirs)) / error, least=-2
        ),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
