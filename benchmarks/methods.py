"""What methods cost: the interface against a loss written out, and the VAE against GDVM."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

import torch
from torch import Tensor

from benchmarks.common import report
from gdvm.model.gdvm import GDVM, Loss, TaskLoss
from gdvm.spec.arms import KINDS
from gdvm.training import presets
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer

ROUNDS = 5
CASES = [("mnist-small", "small"), ("mnist-small", "mlp"), ("moons", "mlp")]


def written_out(model: GDVM, x: Tensor, y: Tensor, task: TaskLoss) -> Loss:
    """GDVM's loss without any `Method`."""
    mu, log_var = model.encode(x)
    task_loss = task(model.head(model.sample(mu, log_var)), y)
    kl = model.gaussian.kl(mu, log_var).sum(dim=1).mean()
    return Loss(task_loss + model.kl_weight * kl, task_loss, kl)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def step_ratio() -> float:
    """One trainer takes steps of both kinds in turn, so that both meet the same load."""
    trainer = Trainer(Recipe(epochs=400), "cpu")
    model, losses = trainer.model, (trainer.model.loss, partial(written_out, trainer.model))

    def step_with(loss: Callable[..., Loss]) -> float:
        model.loss = loss  # type: ignore[method-assign]
        return seconds(trainer.step)

    return median(step_with(losses[0]) / step_with(losses[1]) for _ in range(2000))


def arm_seconds(data: str, network: str, variant: str) -> float:
    """A whole arm, with its set-up and frames."""
    recipe = Recipe(**presets.preset("live", data), network=network, variant=variant)
    return seconds(lambda: list(Trainer(recipe, "cpu").frames()))


def main() -> int:
    torch.set_num_threads(1)
    met = [report("GDVM's step as a method ÷ written out", step_ratio(), most=1.01)]
    for case in CASES:
        ratio = median(
            arm_seconds(*case, "vae") / arm_seconds(*case, "gdvm") for _ in range(ROUNDS)
        )
        met.append(report(f"VAE ÷ GDVM, {', '.join(case)}", ratio, most=KINDS["vae"].cost))
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
