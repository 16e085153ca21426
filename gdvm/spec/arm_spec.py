"""An arm as a link, a lesson or a flag writes it: its kind, then its own settings.

cnn:label_smoothing=0.1:dropout=0.2
gdvm:latent_dim=8:weight=shared
vae:beta=4

An argument of the arm's method wins over a setting of the same name. If the method has an
argument `weight`, the arm's KL weight is written `kl_weight`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self

from gdvm.errors import InputError, check_choice
from gdvm.spec import kl_weight, own_methods
from gdvm.spec.arms import BASELINE, KINDS, METHOD, arguments_of, kind_of, variant_named
from gdvm.spec.recipe import SETTINGS, Arguments, phrases
from gdvm.spec.setting import spell

MOST_PANELS = 4

# Arms play in step on the same points, and are scored alike.
_SHARED = ("data", "n_train", "epochs", "batch_size", "head", "stage", "frames_at", "beta_events")
OWN_SETTINGS = [name for name in SETTINGS if name not in (*_SHARED, "variant", "arguments")]
"""The settings in which an arm may differ from the other arms."""


def lacking(variant: str, setting: str) -> str | None:
    """Name the part that this kind of arm lacks, if the setting has no effect without it."""
    if setting in ("beta", "weight", "kl_reduction") and not kind_of(variant).has_beta:
        return "KL term" if variant != "vae" else "share in GDVM’s β"
    return "σ" if setting == "initial_log_var" and not kind_of(variant).noise else None


def _weight_name(variant: str) -> str:
    return "kl_weight" if "weight" in arguments_of(variant) else "weight"


class ArmSpec(NamedTuple):
    variant: str
    settings: Mapping[str, Any] = {}
    """The fields of the recipe in which it differs from the other arms."""
    weight: float | Literal["shared"] | None = None
    """If set, its β gives this KL weight in its dimension. "shared" is the other arms' weight."""
    arguments: Arguments = ()
    """The values that it gives to its method's own arguments."""

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, *pairs = (part.strip() for part in text.split(":"))
        variant = variant_named(kind)
        declared, weight_name = arguments_of(variant), _weight_name(variant)
        values: dict[str, Any] = {}
        for pair in pairs:
            name, equals, value = (part.strip() for part in pair.partition("="))
            name = name.replace("-", "_")
            if not equals or name in values:
                raise InputError(
                    f"Cannot read the arm {text[:60]!r}. Give each setting once, as in "
                    "cnn:dropout=0.2:label_smoothing=0.1."
                )
            if name in declared:
                values[name] = declared[name].parse(name, value)
                continue
            if name in _SHARED:
                raise InputError(f"All arms share {name}. Set it outside the arm {text[:60]!r}.")
            known = dict.fromkeys([*declared, *OWN_SETTINGS, weight_name])
            check_choice("An arm's setting", name, known)
            setting = "weight" if name == weight_name else name
            if missing := lacking(variant, setting):
                raise InputError(f"{kind} has no {missing}, so {name} would change nothing.")
            values[name] = _parse_value(setting, value)
        arguments = tuple((name, values.pop(name)) for name in declared if name in values)
        weight = values.pop(weight_name, None)
        if weight is not None and "beta" in values:
            raise InputError(f"The arm {text[:60]!r} has both beta and weight. Keep one.")
        return cls(variant, values, weight, arguments)

    def at_shared_weight(self) -> Self:
        """If the arm has its own dimension and says nothing of β, give it the shared KL weight."""
        says_nothing = self.weight is None and self.settings.keys().isdisjoint(
            ("beta", "kl_reduction")
        )
        if "latent_dim" in self.settings and kind_of(self.variant).has_beta and says_nothing:
            return self._replace(weight="shared")
        return self

    def beta(self, shared_beta: float, shared_dim: int) -> float:
        """This arm's β while the other arms have `shared_beta` in `shared_dim` dimensions."""
        latent_dim = self.settings.get("latent_dim", shared_dim)
        if self.weight == "shared":
            return kl_weight.carried(shared_beta, shared_dim, latent_dim)
        if self.weight is not None:
            return kl_weight.beta_for(self.weight, latent_dim)
        return float(self.settings.get("beta", shared_beta))

    @property
    def has_own_beta(self) -> bool:
        """Whether it stays as it is when the shared β is moved or steered."""
        return "beta" in self.settings or self.weight not in (None, "shared")

    @property
    def phrases(self) -> list[str]:
        """The arm's own settings, as in "dropout 0.2"."""
        own_weight = {} if self.weight in (None, "shared") else {"KL weight": self.weight}
        return phrases({**self.settings, **own_weight, "arguments": self.arguments})

    @property
    def pinned(self) -> str:
        """Its text with the exact version of a user's own method, as a study stores it."""
        _, colon, settings = str(self).partition(":")
        return self.variant + colon + settings

    def __str__(self) -> str:
        named = {**dict(self.arguments), **self.settings}
        if self.weight is not None:
            named[_weight_name(self.variant)] = self.weight
        kind = self.variant.partition("@")[0]
        return ":".join([kind, *(f"{name}={spell(value)}" for name, value in named.items())])


def _parse_value(name: str, text: str) -> Any:
    if name == "weight":
        return text if text == "shared" else SETTINGS["beta"].parse(name, text)
    return SETTINGS[name].parse(name, text)


def parse_arms(text: str) -> list[ArmSpec]:
    """Read a comma-separated list of arms, of at most one for each panel."""
    arms = [ArmSpec.parse(part) for part in text.split(",")]
    if len(arms) > MOST_PANELS:
        raise InputError(f"arms may list up to {MOST_PANELS}; got {len(arms)}. Leave some out.")
    return arms


def spell_arms(arms: Iterable[ArmSpec]) -> str:
    return ",".join(map(str, arms))


RIVALS = {
    **{kind.short_name: ArmSpec(key) for key, kind in KINDS.items() if key != METHOD},
    "Pull": ArmSpec("pull", weight=0.015),
    "Dropout": ArmSpec(BASELINE, {"dropout": 0.3}),
    "Weight decay": ArmSpec(BASELINE, {"weight_decay": 0.001}),
    "Label smoothing": ArmSpec(BASELINE, {"label_smoothing": 0.1}),
    "Augmentation": ArmSpec(BASELINE, {"augment": True}),
    "Another β": ArmSpec(METHOD, weight=0.05),
    "Another dimension": ArmSpec(METHOD, {"latent_dim": 8}, "shared"),
}
"""The arms that "Compare with" offers. `benchmarks.fairness --rivals` chose the strengths."""


def rivals() -> dict[str, ArmSpec]:
    """`RIVALS`, after the user's own methods."""
    own = {name: ArmSpec(variant) for name, variant in own_methods.newest().items()}
    return own | {title: arm for title, arm in RIVALS.items() if title not in own}


OFFERED_RIVALS = {
    title: arm for title, arm in RIVALS.items() if arm.variant != METHOD and str(arm) != BASELINE
}
"""The rivals on a site or in a prepared class. The CNN and a second GDVM are not among them."""
