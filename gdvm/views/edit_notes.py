"""The short notes that tell the user when one of the Lab's controls has changed something else."""

from collections.abc import Mapping

from gdvm.spec import kl_weight
from gdvm.spec.link import Values
from gdvm.spec.recipe import show, word
from gdvm.spec.setting import Setting
from gdvm.training.comparison import Comparison


def moved_controls(moved: Mapping[str, Setting], values: Values, edited: str) -> str:
    """Say where the `moved` controls stand, now that the user has changed the `edited` one."""
    if edited == "latent_dim":
        weight = kl_weight.weight(values["beta"], values["latent_dim"])
        return f"β moved to {show(values['beta'])}, so that KL’s weight stays {weight:.3g}."
    changes = []
    for name, control in moved.items():
        value = f"“{control.choices[values[name]]}”" if control.choices else show(values[name])
        changes.append(f"{word(name)} to {value}")
    cause = "number of examples" if edited == "n_train" else word(edited)
    return f"To suit the {cause}, the Lab also set {', '.join(changes)}."


def hidden_panels(comparison: Comparison) -> str:
    """Say which arms get no panel because they would train exactly as another arm does."""
    trained = [recipe.resolved(comparison.data) for recipe in comparison]
    notes = []
    for recipe, as_trained in zip(comparison, trained, strict=True):
        if trained.count(as_trained) == 1:
            continue
        if recipe.label_smoothing != as_trained.label_smoothing:
            notes.append("Label smoothing needs multi-class data, so its panel is hidden.")
        elif comparison.recipes.count(recipe) > 1:
            notes.append(f"Two {recipe.kind.name} panels have the same settings, so one is hidden.")
    return " ".join(dict.fromkeys(notes))
