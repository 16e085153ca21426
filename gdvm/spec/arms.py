"""The kinds of arm that a comparison can hold. A recipe's `variant` names one.

This table describes them for code that has no torch. Their methods are in gdvm/model.
"""

from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.spec import own_methods
from gdvm.spec.setting import Setting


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
    """Whether the loss uses the recipe's β, which the arms share."""
    cost: float = 1
    """The most that its training takes, as a multiple of GDVM's time."""

    @property
    def short_name(self) -> str:
        """Its name where no score is shown, such as on a button or a file."""
        return self.name.partition(" + ")[0]


KINDS = {
    "cnn": Kind("CNN", "No noise and no KL.", "#e08a00", "dot", noise=False, has_beta=False),
    "gsnn": Kind("GSNN", "Noise, but no KL.", "#8c8c8c", "dash", noise=True, has_beta=False),
    "pull": Kind(
        "Pull", "KL’s pull on μ, but no noise.", "#1fa36b", "dashdot", noise=False, has_beta=True
    ),
    # The name says how the VAE is scored, so that no table, legend or sentence can leave that out.
    "vae": Kind(
        "VAE + linear probe",
        "Rebuilds the input, without labels. A linear probe on μ gives its accuracy.",
        "#d6569b",
        "longdash",
        noise=True,
        has_beta=False,
        cost=2.5,
    ),
    "gdvm": Kind("GDVM", "Noise and KL.", "#2b7bd6", "solid", noise=True, has_beta=True),
}

_ARGUMENTS = {
    "vae": {
        "beta": Setting(
            1.0,
            "The VAE’s β",
            "Weighs the summed KL; 1 gives the ELBO.",
            stops=(0.0, 0.1, 0.3, 1.0, 2.0, 4.0, 10.0, 30.0, 100.0, 300.0),
            limits=(0, 1e6),
        )
    }
}

BASELINE, METHOD = DEFAULT_KINDS = ("cnn", "gdvm")
"""A gain is the method's score less the baseline's."""
OPTIONAL_KINDS = ("gsnn",)
"""The kinds that a link or a lesson can add with a switch, as in gsnn=true."""

SPARE_COLOURS = ("#b05fd6", "#d9485f", "#8a6d3b")
"""Colours for arms whose kind's colour is taken by another arm of the comparison."""


def kind_of(variant: str) -> Kind:
    """The kind of a recipe's `variant`. A user's own method need not be loaded for this."""
    if identity := own_methods.Identity.parse(variant):
        name, _, noise, has_beta = identity
        return Kind(name, "Loaded with --method.", "#7f9c1a", "longdashdot", noise, has_beta)
    return KINDS[variant]


def trainable() -> list[str]:
    """The variants that this program can train: the built-in ones, then the user's own."""
    return [*KINDS, *own_methods.newest().values()]


def variant_named(name: object, what: str = "An arm's kind") -> str:
    """The variant that a user means by a name such as "cnn" or "CentreLoss", in any case."""
    if isinstance(name, str) and own_methods.Identity.parse(name):
        return name
    variants = {key: key for key in KINDS} | own_methods.newest()
    for known, variant in reversed(variants.items()):
        if isinstance(name, str) and known.lower() == name.lower():
            return variant
    raise InputError(
        f"{what} must be one of {', '.join(variants)}; got {name!r}. "
        "A method of your own needs --method FILE."
    )


def arguments_of(variant: str) -> dict[str, Setting]:
    """The arguments of the variant's method that an arm can set."""
    if variant in KINDS:
        return _ARGUMENTS.get(variant, {})
    return own_methods.require(variant).arguments
