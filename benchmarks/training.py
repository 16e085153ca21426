"""Two arms through the workers, with all their frames, against one arm trained bare."""

import time
from statistics import median

import torch

from benchmarks.common import empty_lab, report
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer

ROUNDS = 7


def bare_seconds(recipe: Recipe) -> float:
    """The steps alone, on one thread: no set-up, no frames, no test, no disk."""
    torch.set_num_threads(1)
    trainer = Trainer(recipe)
    began = time.perf_counter()
    while not trainer.finished:
        trainer.step()
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter() - began


def main() -> int:
    ratios = []
    with empty_lab() as (scheduler, device):
        for seed in range(ROUNDS + 1):  # The first round warms both sides up.
            bare = bare_seconds(Recipe(seed=seed))
            began = time.perf_counter()
            run = scheduler.store.add_run(Comparison.of(Recipe(seed=seed)), device)
            if any(status.state != "done" for status in scheduler.train(run.arms)):
                raise SystemExit("An arm did not finish.")
            both = time.perf_counter() - began
            if seed:
                print(f"one arm bare {bare:.2f} s, two arms with frames {both:.2f} s")
                ratios.append(both / bare)
    return int(not report("comparison ÷ bare arm, median", median(ratios), most=1.5))


if __name__ == "__main__":
    raise SystemExit(main())
