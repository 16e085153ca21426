"""GDVM and its rivals on altered and unfamiliar inputs: the table in docs/when-to-use.md.

    python -m benchmarks.robustness_study

Each is trained on the digits as the Lab trains it, and is measured on the test set as the Lab's
"Robustness" and "Uncertainty" measure it. Nothing is tuned here.
"""

from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gdvm import GDVM, Recipe, Trainer
from gdvm.analysis.intervals import mean_difference, verdict
from gdvm.analysis.tasks import MultiClass
from gdvm.data import catalogue
from gdvm.export import new_inputs
from gdvm.model import attack
from gdvm.probing import robustness, uncertainty
from gdvm.probing.encoding import as_tensor, encode
from gdvm.spec.arm_spec import RIVALS
from gdvm.spec.perturbations import PERTURBATIONS
from gdvm.training import build
from gdvm.views.lab_link import LabLink

DATA, DIMENSIONS, SEEDS = "mnist-small", (2, 64), range(5)
_RIVALS = ("GSNN", "Pull", "Dropout", "Weight decay", "Label smoothing")
ARMS = {"GDVM": "gdvm", "Plain CNN": "cnn"} | {title: str(RIVALS[title]) for title in _RIVALS}

Scores = dict[str, float]


def trained(recipe: Recipe) -> GDVM:
    """The final model, in float32."""
    trainer, data = Trainer(recipe, "cpu"), catalogue.load(DATA)
    while not trainer.finished:
        trainer.step()
    model = build.network(trainer.recipe, data.input_shape, len(data.classes))
    model.load_state_dict(trainer.model.state_dict())
    return model.eval().requires_grad_(False)


def log_likelihood(logits: Tensor, y: Tensor) -> Tensor:
    """Lowering this is the usual attack, on the cross-entropy."""
    return -cross_entropy(logits, y, reduction="none")


def scores(model: GDVM) -> Scores:
    x, y = catalogue.load(DATA).test
    inputs, strengths = as_tensor(x), PERTURBATIONS["attack"].strengths[1:]
    versions = {
        "unaltered": inputs,
        "noise, 1 s.d.": as_tensor(new_inputs.noisy(x, 1, x)),
        "rotation, 30°": as_tensor(new_inputs.rotated(x, 30, x)),
    }
    for name, objective, reported in (
        ("attack", attack.margin, (0.05, 0.3)),
        ("cross-entropy attack", log_likelihood, (0.3,)),
    ):
        valid = robustness.valid_range(inputs)
        attacked = attack.attacks(
            model, inputs, torch.tensor(y), strengths, valid, objective=objective
        )
        by_strength = dict(zip(strengths, attacked, strict=True))
        versions |= {f"{name}, ε = {e}": by_strength[e] for e in reported}
    accuracies = {
        name: float((encode(model, version).outputs.argmax(axis=1) == y).mean())
        for name, version in versions.items()
    }
    clothes = new_inputs.unfamiliar(DATA, x, uncertainty.UNFAMILIAR).x
    aurocs = uncertainty.measure(model, MultiClass(), x, y, clothes).aurocs
    return accuracies | {
        "AUROC, confidence": aurocs["confidence_auroc"],
        "AUROC, KL": aurocs["kl_auroc"],
    }


def row(measure: str, results: dict[str, list[Scores]]) -> list[str]:
    """The means in percent. A rival that GDVM clearly loses to or beats is marked."""
    percents = {arm: [100 * seed[measure] for seed in seeds] for arm, seeds in results.items()}
    cells = []
    for rival in percents.values():
        leads = [theirs - ours for theirs, ours in zip(rival, percents["GDVM"], strict=True)]
        mark = {"better": "↑", "worse": "↓"}.get(verdict(mean_difference(leads)), "")
        cells.append(f"{fmean(rival):.0f}{mark}")
    return cells


def main() -> None:
    link = LabLink()
    print(f"| | {' | '.join(ARMS)} |\n|{'---|' * (len(ARMS) + 1)}")
    for latent_dim in DIMENSIONS:
        results: dict[str, list[Scores]] = {title: [] for title in ARMS}
        for title, arm in ARMS.items():
            for seed in SEEDS:
                settings = {"data": DATA, "latent_dim": latent_dim, "seed": seed, "arms": arm}
                (recipe,) = link.comparison(link.require(settings)).resolved()
                results[title].append(scores(trained(recipe)))
        for measure in results["GDVM"][0]:
            print(
                f"| {latent_dim}-D, {measure} | {' | '.join(row(measure, results))} |", flush=True
            )


if __name__ == "__main__":
    main()
