"""An arm as a link, a lesson or a flag writes it: its kind, then its own settings.

cnn:label_smoothing=0.1:dropout=0.2
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from gdvm.errors import InputError, check_choice
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.spec.recipe import SETTINGS
from gdvm.spec.setting import spell

MOST_PANELS = 4

# Arms play in step on the same points, and are scored alike.
_SHARED = ("data", "n_train", "epochs", "batch_size", "head", "stage", "frames_at", "beta_events")
OWN_SETTINGS = [name for name in SETTINGS if name not in (*_SHARED, "variant")]
"""The settings in which an arm may differ from the other arms."""


def lacking(variant: str, setting: str) -> str | None:
    """Name the part that this kind of arm lacks, if the setting has no effect without it."""
    if setting in ("beta", "kl_reduction") and not KINDS[variant].has_beta:
        return "KL term"
    return "σ" if setting == "initial_log_var" and not KINDS[variant].noise else None


class ArmSpec(NamedTuple):
    variant: str
    settings: Mapping[str, Any] = {}

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, *pairs = (part.strip() for part in text.split(":"))
        variant, settings = check_choice("An arm's kind", kind.lower(), KINDS), {}
        for pair in pairs:
            name, equals, value = (part.strip() for part in pair.partition("="))
            name = name.replace("-", "_")
            if not equals or name in settings:
                raise InputError(
                    f"Cannot read the arm {text[:60]!r}. Give each setting once, as in "
                    "cnn:dropout=0.2:label_smoothing=0.1."
                )
            if name in _SHARED:
                raise InputError(f"All arms share {name}. Set it outside the arm {text[:60]!r}.")
            check_choice("An arm's setting", name, OWN_SETTINGS)
            if missing := lacking(variant, name):
                raise InputError(f"{variant} has no {missing}, so {name} would change nothing.")
            settings[name] = SETTINGS[name].parse(name, value)
        return cls(variant, settings)

    def __str__(self) -> str:
        return ":".join([self.variant, *(f"{n}={spell(v)}" for n, v in self.settings.items())])


def parse_arms(text: str) -> list[ArmSpec]:
    """Read a comma-separated list of arms, of at most one for each panel."""
    arms = [ArmSpec.parse(part) for part in text.split(",")]
    if len(arms) > MOST_PANELS:
        raise InputError(f"arms may list up to {MOST_PANELS}; got {len(arms)}. Leave some out.")
    return arms


def spell_arms(arms: Iterable[ArmSpec]) -> str:
    return ",".join(map(str, arms))


RIVALS = {
    **{kind.name: ArmSpec(key) for key, kind in KINDS.items() if key != METHOD},
    "Pull": ArmSpec("pull", {"beta": 0.03}),
    "Dropout": ArmSpec(BASELINE, {"dropout": 0.3}),
    "Weight decay": ArmSpec(BASELINE, {"weight_decay": 0.001}),
    "Label smoothing": ArmSpec(BASELINE, {"label_smoothing": 0.1}),
    "Augmentation": ArmSpec(BASELINE, {"augment": True}),
    "Another β": ArmSpec(METHOD, {"beta": 0.1}),
    "Another dimension": ArmSpec(METHOD, {"latent_dim": 8}),
}
"""The arms that "Compare with" offers. `benchmarks.fairness --rivals` chose the strengths."""

OFFERED_RIVALS = {
    title: arm for title, arm in RIVALS.items() if arm.variant != METHOD and str(arm) != BASELINE
}
"""The rivals on a site or in a prepared class. The CNN and a second GDVM are not among them."""
