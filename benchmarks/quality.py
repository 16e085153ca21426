"""The Lab's opening settings on test data: CNN, GDVM and each rival, by every measure.

Arms stay in the store that `GDVM_HOME` names, so the command resumes. It has no target, since no
arm is meant to win.
"""

from dataclasses import replace

from gdvm.analysis.intervals import estimate, mean_difference
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.spec.arm_spec import RIVALS, ArmSpec
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.spec.metrics import METRICS
from gdvm.studies.report import wording
from gdvm.training import devices, presets
from gdvm.training.comparison import Comparison
from gdvm.training.frames import Metrics
from gdvm.training.recipe import Recipe

SEEDS = range(5)  # Settings are chosen on seeds 10 to 14, by benchmarks/fairness.py.
COLUMNS = ("accuracy", "loss", "silhouette", "cosine_silhouette", "knn_accuracy")
_CLASSIFIERS = [rival for rival in RIVALS.values() if rival.variant != "vae"]
ARMS = [ArmSpec(METHOD), *(rival for rival in _CLASSIFIERS if rival.weight != "shared")]
ARMS += [ArmSpec(METHOD, {"latent_dim": 8})]
ARMS += [ArmSpec(kind, {"latent_dim": 64}) for kind in (BASELINE, METHOD)]


def tested(scheduler: Scheduler, arm: ArmSpec) -> list[Metrics]:
    live = Recipe(**presets.preset("live", Recipe.data))
    (recipe,) = Comparison.of_arms(live, [arm])
    last_only = replace(recipe, frames_at=(recipe.epochs,))
    device = devices.choose(scheduler.devices(), "cpu")
    arms = [scheduler.store.add_arm(replace(last_only, seed=seed), device) for seed in SEEDS]
    statuses = scheduler.train(arms)
    if problem := next((status.message for status in statuses if status.message), None):
        raise SystemExit(problem)
    return [status.test or {} for status in statuses]


def main() -> None:
    print("| arm |", *(f"{METRICS[name].title} |" for name in COLUMNS), "GDVM’s gain [95%] |")
    with Scheduler(Store()) as scheduler:
        method = tested(scheduler, ArmSpec(METHOD))
        for arm in ARMS:
            seeds = tested(scheduler, arm)
            means = (METRICS[n].spell(estimate([s[n] for s in seeds]).mean) for n in COLUMNS)
            gains = [
                100 * (a["accuracy"] - b["accuracy"]) for a, b in zip(method, seeds, strict=True)
            ]
            gain = wording.gain(mean_difference(gains), 1) if any(gains) else ""
            print(f"| `{arm}` |", *(f"{cell} |" for cell in (*means, gain)), flush=True)


if __name__ == "__main__":
    main()
