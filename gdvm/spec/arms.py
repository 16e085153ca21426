"""The kinds of arm that a comparison can hold. A recipe's `variant` names one.

This table describes them for code that has no torch. Their methods are in gdvm/model/gdvm.py.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    hint: str
    colour: str
    """The colours differ in hue and in lightness, and show on white and on black."""
    dash: str
    """The line style in charts where colour shows something else."""
    noise: bool
    """Whether z is sampled around μ in training. Only then is there a σ."""
    has_beta: bool
    """Whether the loss has a KL term."""


KINDS = {
    "cnn": Kind("CNN", "No noise and no KL.", "#e08a00", "dot", noise=False, has_beta=False),
    "gsnn": Kind("GSNN", "Noise, but no KL.", "#8c8c8c", "dash", noise=True, has_beta=False),
    "pull": Kind(
        "Pull", "KL’s pull on μ, but no noise.", "#1fa36b", "dashdot", noise=False, has_beta=True
    ),
    "gdvm": Kind("GDVM", "Noise and KL.", "#2b7bd6", "solid", noise=True, has_beta=True),
}

BASELINE, METHOD = DEFAULT_KINDS = ("cnn", "gdvm")
"""A gain is the method's score less the baseline's."""
OPTIONAL_KINDS = ("gsnn",)
"""The kinds that a link or a lesson can add with a switch, as in gsnn=true."""

SPARE_COLOURS = ("#b05fd6", "#d9485f", "#8a6d3b")
"""Colours for arms whose kind's colour is taken by another arm of the comparison."""
