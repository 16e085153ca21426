"""The kinds of arm that a comparison can hold. A recipe's `variant` names one."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    hint: str
    colour: str
    """The colours differ in hue and in lightness, and show on white and on black."""
    dash: str
    """Its line in a chart where colour is taken."""
    noise: bool
    """Whether z is drawn around μ in training. Only then is there a σ."""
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
"""Those that a switch of their own name adds, in links and lessons."""

SPARE_COLOURS = ("#b05fd6", "#d9485f", "#8a6d3b")
"""For arms whose kind's colour is taken by another arm of the comparison."""
