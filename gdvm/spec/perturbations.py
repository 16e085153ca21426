"""The ways in which the Lab alters all held-out inputs, and the strengths that it tries."""

from typing import NamedTuple


class Perturbation(NamedTuple):
    strengths: tuple[float, ...]
    """They rise from 0, which leaves the inputs as they are."""
    wording: str
    """How a strength is written, with {} for its number."""
    name_factor: int
    """Lessons name a strength by this multiple of it, which is a whole number."""


PERTURBATIONS = {
    "noise": Perturbation((0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2), "{} s.d.", 100),
    "rotation": Perturbation((0, 15, 30, 45, 60, 90, 120, 150, 180), "{}°", 1),
    "attack": Perturbation((0, 0.01, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3), "ε = {}", 100),
}


def accuracy_titles(name: str) -> dict[str, str]:
    """The title of the accuracy at each positive strength, by its name in a lesson.

    `accuracy.attack_5` is the accuracy under an attack of ε = 0.05.
    """
    strengths, wording, factor = PERTURBATIONS[name]
    return {
        f"accuracy.{name}_{round(factor * strength)}": (
            f"accuracy under {name} ({wording.format(strength)})"
        )
        for strength in strengths[1:]
    }
