"""A page's controls, in the form that assets/web/site/controls.js reads."""

from collections.abc import Mapping, Sequence

from gdvm.data import catalogue
from gdvm.lessons import quantities
from gdvm.spec.arm_spec import OFFERED_RIVALS, parse_arms
from gdvm.spec.link import Values
from gdvm.spec.setting import Setting, spell
from gdvm.views import wire
from gdvm.views.panes import PANE_PARAMETERS

OF_THE_VIEW = (
    "view",
    "classes",
    "measure",
    "curves",
    "label",
    "playhead",
    "controls",
    "live",
    "projector",
    "landscape",
    *PANE_PARAMETERS,
)
"""The parameters of the Lab's link that change how a run is shown, and not which run."""


def _title(name: str, setting: Setting, value: object) -> str:
    if name == "data":
        return catalogue.full_title(str(value))
    if name == "arms":
        arms = parse_arms(str(value))
        return next(
            (title for title, arm in OFFERED_RIVALS.items() if arm in arms), "The CNN alone"
        )
    return setting.choices[str(value)] if setting.choices else quantities.spell(name, value)


def describe(
    settings: Mapping[str, Setting], states: Sequence[Values], *, keep_weight: bool = True
) -> list[wire.Json]:
    """Describe each control, with the values that it takes in `states`, as a link spells them."""
    described = []
    for name, setting in settings.items():
        values = list(dict.fromkeys(state[name] for state in states))
        is_slider = type(setting.default) in (int, float)
        options = [
            [spell(value), _title(name, setting, value)]
            for value in (sorted(values) if is_slider else values)
        ]
        control: wire.Json = {"name": name, "label": setting.label, "hint": setting.hint}
        if name == "beta":
            control |= {"latentDim": states[0]["latent_dim"]}
        if name == "latent_dim":
            control |= {"movesBeta": keep_weight}
        described.append(control | {"slider": is_slider, "options": options})
    return described


def place(names: Sequence[str], state: Values) -> dict[str, str]:
    """The values of the named controls in `state`, as a link spells them."""
    return {name: spell(state[name]) for name in names}
