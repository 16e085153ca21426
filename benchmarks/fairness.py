"""Is the `live` recipe fair? Each arm's validation score at it, against that arm's own best.

    python -m benchmarks.fairness [DATA ...] [--rivals | --weights] [--n-train N]

Both arms try the same schedules and rates on the same seeds. Arms stay in the store that
`GDVM_HOME` names, so the command resumes. `--rivals` also tries each rival's strengths.

`--weights` chooses each data set's KL weight, β ÷ d, instead. A weight's score is GDVM's validation
score, averaged over 2, 8 and 64 dimensions. The task's usual weight stays unless the best one beats
it by more than a standard error of the paired difference over the seeds.
"""

import argparse
import math
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

from benchmarks.common import report
from gdvm.data import catalogue
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.spec import kl_weight
from gdvm.spec.arms import DEFAULT_KINDS
from gdvm.training import devices, examples, presets
from gdvm.training.recipe import Recipe

SETS = ["mnist-small", "fashion-small", "moons", "spirals", "blobs"]
SETS += ["fashion-shelves", "fashion-dyed", "cifar10-jpeg-small"]
SEEDS = range(10, 15)  # Test scores use seeds 0 to 4.
RATES = {"constant": (0.003, 0.01), "settling": (0.005, 0.01, 0.015, 0.03)}
STRENGTHS = {
    ("cnn", "dropout"): (0.1, 0.3, 0.5),
    ("cnn", "weight_decay"): (0.0003, 0.001, 0.003),
    ("cnn", "label_smoothing"): (0.03, 0.1, 0.3),
    ("pull", "beta"): (0.03, 0.1, 0.3),
    ("gdvm", "beta"): (0.1, 0.3, 1.0),
    ("gdvm", "latent_dim"): (4, 8, 64),
}
DIMENSIONS = (2, 8, 64)
WEIGHTS = (0.0015, 0.005, 0.015, 0.05, 0.15, 0.5)


def seed_scores(scheduler: Scheduler, recipe: Recipe) -> list[float]:
    """Each seed's validation score in percent at the last epoch. A seed that diverges scores 0."""
    store, device = scheduler.store, devices.choose(scheduler.devices(), "cpu")
    last_only = replace(recipe, frames_at=(recipe.epochs,))
    arms = [store.add_arm(replace(last_only, seed=seed), device) for seed in SEEDS]
    scores = []
    for arm, status in zip(arms, scheduler.train(arms), strict=True):
        if status.state == "failed":
            raise SystemExit(status.message)
        metrics = store.frame(arm, arm.steps[-1]).metrics if status.state == "done" else {}
        scores.append(100 * metrics.get(examples.task(recipe).metric, 0))
    return scores


def validated(scheduler: Scheduler, recipe: Recipe) -> float:
    return fmean(seed_scores(scheduler, recipe))


def weight_scores(scheduler: Scheduler, live: Recipe, weight: float) -> list[float]:
    """Each seed's validation score at this KL weight, averaged over the dimensions."""
    recipes = [replace(live, latent_dim=d, beta=kl_weight.beta_for(weight, d)) for d in DIMENSIONS]
    by_dimension = [seed_scores(scheduler, recipe) for recipe in recipes]
    means = ", ".join(f"{fmean(scores):.1f}" for scores in by_dimension)
    print(f"  {live.data}, weight {weight:g}, in {DIMENSIONS} dimensions: {means}", flush=True)
    return [fmean(scores) for scores in zip(*by_dimension, strict=True)]


def choose_weight(scheduler: Scheduler, live: Recipe) -> float:
    """Try the task's usual weight, the two weights below it and the one above it."""
    usual = presets.task_weight(catalogue.load(live.data))
    at = WEIGHTS.index(usual)
    scores = {weight: weight_scores(scheduler, live, weight) for weight in WEIGHTS[at - 2 : at + 2]}
    highest = max(scores, key=lambda weight: fmean(scores[weight]))
    gains = [new - old for new, old in zip(scores[highest], scores[usual], strict=True)]
    standard_error = stdev(gains) / math.sqrt(len(gains))
    chosen = highest if fmean(gains) > standard_error else usual
    means = ", ".join(f"{weight:g}: {fmean(scores[weight]):.2f}" for weight in scores)
    print(f"{live.data}: {means}; best gain {fmean(gains):.2f} ± {standard_error:.2f}: {chosen:g}")
    return chosen


def tries(live: Recipe) -> list[dict[str, Any]]:
    """If the recipe's own rate is the highest, twice that rate is tried too."""
    rates = [(schedule, rate) for schedule in RATES for rate in RATES[schedule]]
    if live.learning_rate == max(RATES[live.schedule]):
        rates.append((live.schedule, 2 * live.learning_rate))
    return [{"schedule": schedule, "learning_rate": rate} for schedule, rate in rates]


def best(scheduler: Scheduler, recipe: Recipe, tries: Iterable[dict[str, Any]]) -> float:
    scores = []
    for settings in tries:
        scores.append(validated(scheduler, replace(recipe, **settings)))
        print(f"  {recipe.data} {recipe.variant} {settings}: {scores[-1]:.1f}", flush=True)
    return max(scores)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="*", default=SETS)
    parser.add_argument("--rivals", action="store_true", help="on the first data set")
    parser.add_argument("--weights", action="store_true", help="choose the KL weights instead")
    parser.add_argument("--n-train", type=int, help="default: the Lab's, 1,000")
    args, met = parser.parse_args(), []
    with Scheduler(Store()) as scheduler:
        for data in args.data:
            if args.weights:
                live = Recipe(**presets.preset("live", data, args.n_train))
                chosen = choose_weight(scheduler, live)
                met.append(math.isclose(chosen, live.beta / live.latent_dim))
                continue
            for variant in DEFAULT_KINDS:
                live = Recipe(**presets.preset("live", data, args.n_train), variant=variant)
                gap = best(scheduler, live, tries(live)) - validated(scheduler, live)
                met.append(report(f"{data}, {live.kind.name}: points below its best", gap, most=1))
        for (variant, name), values in STRENGTHS.items() if args.rivals else ():
            live = Recipe(**presets.preset("live", args.data[0]), variant=variant)
            best(scheduler, live, [{name: value} for value in values])
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
