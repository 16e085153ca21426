"""The arms that a lesson lists, by the names that its quantities begin with.

arms: cnn, dropout, gdvm:beta=1 as strong, gdvm
"""

import keyword
import re

from gdvm.errors import InputError, check_choice
from gdvm.spec.arm_spec import RIVALS, ArmSpec
from gdvm.spec.arms import BASELINE, DEFAULT_KINDS, KINDS, OPTIONAL_KINDS
from gdvm.spec.link import Values
from gdvm.training.comparison import Comparison
from gdvm.views.lab_link import LabLink

Arms = dict[str, ArmSpec]

PLAIN = {kind: ArmSpec(kind) for kind in KINDS}
USUAL = {kind: PLAIN[kind] for kind in DEFAULT_KINDS}
_BY_NAME = PLAIN | {
    title.lower().replace(" ", "_"): rival
    for title, rival in RIVALS.items()
    if rival.variant == BASELINE
}
_RESERVED = ("latent", "tsne", "umap", "clouds")


def parse(text: str) -> Arms:
    """Read an `arms:` line. An arm without `as` is named by its first word."""
    arms: Arms = {}
    for item in text.split(","):
        written, _, name = " ".join(item.split()).partition(" as ")
        first, colon, changes = written.partition(":")
        first = check_choice("An arm", first.strip().lower(), _BY_NAME)
        arm, name = _BY_NAME[first], name or first
        added = ArmSpec.parse(arm.variant + colon + changes)
        if not re.fullmatch("[a-z][a-z0-9_]*", name) or keyword.iskeyword(name):
            raise InputError(f"{name[:40]!r} cannot name an arm. Use one word, as in `as strong`.")
        if name in (*arms, *_RESERVED) or (name in KINDS and name != arm.variant):
            raise InputError(f"The name {name} is taken. Give another, as in `{written} as other`.")
        arms[name] = added._replace(settings={**arm.settings, **added.settings})
    return arms


def title(arm: ArmSpec) -> str:
    changes = ", ".join(arm.phrases)
    name = KINDS[arm.variant].name
    return f"{name} ({changes})" if changes else name


def shown(arms: Arms, values: Values) -> Arms:
    """The arms in the live view: the listed ones, and any that a switch adds before the last."""
    *others, last = arms.items()
    switched = [(kind, PLAIN[kind]) for kind in OPTIONAL_KINDS if values.get(kind)]
    return dict([*others, *switched, last])


def comparison(link: LabLink, values: Values, arms: Arms) -> Comparison:
    """The Lab's recipe for each of these arms, which may be more than the live view can show."""
    single_arms = (link.comparison({**values, "arms": str(arm)}) for arm in arms.values())
    return Comparison(tuple(single.recipes[-1] for single in single_arms), link.data(values))


def places(listed: Arms, comparison: Comparison) -> dict[str, int]:
    """Where each arm of `comparison` stands in its run. Arms that train alike share a place."""
    trained = comparison.resolved().recipes
    recipes = zip(listed, comparison, strict=True)
    return {name: trained.index(recipe.resolved(comparison.data)) for name, recipe in recipes}
