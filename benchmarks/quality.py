"""GDVM against the CNN on 1,000 digits: at the default settings, and with each tuned alike."""

import argparse
from dataclasses import replace
from statistics import mean, stdev

from benchmarks.common import empty_lab, report
from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import Scheduler
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics
from gdvm.training.recipe import Recipe

TEST_SEEDS = range(5)
TUNING_SEEDS = range(10, 15)
RATES = (0.001, 0.002, 0.003, 0.005, 0.01, 0.02)
VARIANTS = ("cnn", "gdvm")

Lab = tuple[Scheduler, Device]


def trained(lab: Lab, recipe: Recipe, seeds: range) -> list[Arm]:
    scheduler, device = lab
    runs = [
        scheduler.store.add_run(Comparison.of(replace(recipe, seed=s), [recipe.variant]), device)
        for s in seeds
    ]
    arms = [run.arms[0] for run in runs]
    for status in scheduler.train(arms):
        if status.message:
            raise SystemExit(status.message)
    return arms


def validation_accuracy(lab: Lab, recipe: Recipe) -> float:
    frames = (lab[0].store.frame(arm, arm.steps[-1]) for arm in trained(lab, recipe, TUNING_SEEDS))
    return mean(frame.metrics["accuracy"] for frame in frames)


def on_test(lab: Lab, recipe: Recipe) -> Metrics:
    scores = [lab[0].status(arm).test or {} for arm in trained(lab, recipe, TEST_SEEDS)]
    means = {name: mean(score[name] for score in scores) for name in scores[0]}
    print(
        f"{recipe.variant:4} {recipe.latent_dim:2}-D, rate {recipe.learning_rate}: test accuracy "
        f"{100 * means['accuracy']:.1f} ± {100 * stdev(s['accuracy'] for s in scores):.1f}, "
        f"silhouette {means['silhouette']:.2f}, log-loss {means['loss']:.2f}",
        flush=True,
    )
    return means


def tuned(lab: Lab, recipe: Recipe) -> Recipe:
    """Both variants try the same rates. β stays at its default, so GDVM gets no extra tries."""
    scores = {rate: validation_accuracy(lab, replace(recipe, learning_rate=rate)) for rate in RATES}
    print("  validation:", ", ".join(f"{rate}: {score:.1%}" for rate, score in scores.items()))
    return replace(recipe, learning_rate=max(scores, key=scores.__getitem__))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true", help="also give each its best rate")
    args = parser.parse_args()
    with empty_lab() as lab:
        cnn, gdvm = (on_test(lab, Recipe(variant=variant)) for variant in VARIANTS)
        met = [
            report("accuracy gain, points", 100 * (gdvm["accuracy"] - cnn["accuracy"]), least=2),
            report("silhouette gain", gdvm["silhouette"] - cnn["silhouette"], least=0.1),
            report("CNN accuracy, percent", 100 * cnn["accuracy"], least=82),
        ]
        for latent_dim in (2, 64) if args.tune else ():
            for variant in VARIANTS:
                on_test(lab, tuned(lab, Recipe(variant=variant, latent_dim=latent_dim)))
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
