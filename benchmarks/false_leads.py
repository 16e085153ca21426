"""How often would the Lab's sentence call a lead that is only the luck of one seed?

    python -m benchmarks.false_leads [--first-seed N]

It trains the CNN and GDVM at five seeds in each case, and resumes from the store. Subtracting a
case's mean difference leaves what two equal arms would show, so any lead called then is false.
The rule in gdvm/analysis/seed_spread.py was set on seeds 0 to 4, and is checked on later ones.
"""

import argparse
from dataclasses import replace
from statistics import fmean

from benchmarks.common import report
from gdvm.analysis.seed_spread import SeedSpread
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.spec.link import Values
from gdvm.spec.metrics import SEPARATIONS
from gdvm.training import devices
from gdvm.training.frames import Metrics
from gdvm.views.lab_link import LabLink

SEEDS = 5
CASES: list[Values] = [
    *(
        {"data": data, "n_train": n_train, "latent_dim": latent_dim}
        for data in ("mnist-small", "fashion-small")
        for n_train, latent_dim in ((100, 2), (1000, 2), (300, 8), (100, 64), (1000, 64))
    ),
    *({"data": data} for data in ("moons", "spirals", "blobs", "fashion-shelves", "fashion-dyed")),
]


def final_metrics(scheduler: Scheduler, case: Values, seed: int) -> list[Metrics]:
    """The validation metrics of the CNN and of GDVM at the last epoch."""
    link, store = LabLink(), scheduler.store
    device = devices.choose(scheduler.devices(), "cpu")
    recipes = link.comparison(link.require({**case, "seed": seed})).resolved()
    arms = [store.add_arm(replace(r, frames_at=(r.epochs,)), device) for r in recipes]
    for status in scheduler.train(arms):
        if status.state != "done":
            raise SystemExit(status.message)
    return [store.frame(arm, arm.steps[-1]).metrics for arm in arms]


def false_leads(pairs: list[list[Metrics]], metric: str, spread: SeedSpread) -> int:
    """How many seeds would be given a lead if the two arms were equal on average."""
    gaps = [gdvm[metric] - cnn[metric] for cnn, gdvm in pairs]
    margins = [spread.margin(metric, fmean(arm[metric] for arm in pair)) for pair in pairs]
    # The mean is taken from the same seeds, which shrinks each distance from it by this factor.
    shrinkage = (1 - 1 / len(gaps)) ** 0.5
    lucky_gaps = (abs(gap - fmean(gaps)) / shrinkage for gap in gaps)
    return sum(gap > margin for gap, margin in zip(lucky_gaps, margins, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=SEEDS)
    first_seed = parser.parse_args().first_seed
    counts = dict.fromkeys(["score", *SEPARATIONS], 0)
    with Scheduler(Store()) as scheduler:
        for case in CASES:
            pairs = [final_metrics(scheduler, case, first_seed + k) for k in range(SEEDS)]
            values = LabLink().require(case)
            spread = SeedSpread(n_train=values["n_train"], latent_dim=values["latent_dim"])
            score = "micro_f1" if "micro_f1" in pairs[0][0] else "accuracy"
            counts["score"] += false_leads(pairs, score, spread)
            for key, measure in SEPARATIONS.items():
                counts[key] += false_leads(pairs, measure.metric.format(score), spread)
    runs = SEEDS * len(CASES)
    met = [
        report(f"False leads by {name} in {runs} runs, %", 100 * count / runs, most=5)
        for name, count in counts.items()
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
