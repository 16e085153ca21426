"""The learning rates and β behind the defaults: validation data only, on seeds of their own."""

from statistics import mean

from benchmarks.common import empty_lab
from gdvm.training.recipe import Recipe

RATES = (0.001, 0.002, 0.003, 0.005, 0.01)
BETAS = (0.1, 0.3, 1.0)
SEEDS = range(10, 15)


def main() -> None:
    grid = [(variant, rate, 0.3) for variant in ("cnn", "gdvm") for rate in RATES]
    grid += [("gdvm", Recipe().learning_rate, beta) for beta in BETAS if beta != 0.3]
    with empty_lab() as (scheduler, device):
        store = scheduler.store
        for variant, rate, beta in grid:
            recipes = [Recipe(learning_rate=rate, beta=beta, seed=seed) for seed in SEEDS]
            arms = [store.add_run(recipe, [variant], device).arms[0] for recipe in recipes]
            scheduler.train(arms)
            last = [store.frame(arm, arm.steps[-1]).metrics for arm in arms]
            print(
                f"{variant:4}  rate {rate:<5}  beta {arms[0].recipe.beta:<3}  "
                f"validation accuracy {mean(m['accuracy'] for m in last):.1%}  "
                f"silhouette {mean(m['silhouette'] for m in last):.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
