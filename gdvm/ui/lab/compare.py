"""The controls under "Compare with": which panels the Lab shows, and their own settings."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gdvm.errors import InputError
from gdvm.spec.arm_spec import MOST_PANELS, OWN_SETTINGS, RIVALS, ArmSpec, lacking, spell_arms
from gdvm.spec.arms import DEFAULT_KINDS, KINDS
from gdvm.spec.recipe import SETTINGS
from gdvm.spec.setting import Setting
from gdvm.storage.files import name_for
from gdvm.training.comparison import Comparison
from gdvm.ui import form as forms
from gdvm.ui import widget_sync
from gdvm.ui.lab.widgets import LabForm
from gdvm.views import lab_link

_KIND = replace(SETTINGS["variant"], label="Kind", hint="")
_EDITED = "edited panel"


def _keep(form: LabForm, arms: list[ArmSpec]) -> None:
    form.edit("arms", spell_arms(arms))


def _rival(arm: ArmSpec) -> str | None:
    """The rival that the arm is, at whatever strength. A plain kind may have any settings."""
    of_kind = {title: rival for title, rival in RIVALS.items() if rival.variant == arm.variant}
    alike = (t for t, rival in of_kind.items() if rival.settings.keys() == arm.settings.keys())
    return next(alike, next(iter(of_kind)) if len(of_kind) == 1 else None)


def _rivals(form: LabForm, arms: list[ArmSpec], unused: set[str]) -> None:
    *others, last = arms
    chosen = list(dict.fromkeys(filter(None, map(_rival, others))))

    def choose(titles: list[str]) -> None:
        kept = [arm for arm in others if _rival(arm) in (None, *titles)]
        added = [RIVALS[title] for title in titles if title not in chosen]
        # With every panel taken, a new rival replaces the newest one.
        _keep(form, [*kept[: MOST_PANELS - 1 - len(added)], *added, last])

    offered = [t for t, rival in RIVALS.items() if t in chosen or not unused & {*rival.settings}]
    st.pills(
        "Rivals",
        offered,
        selection_mode="multi",
        default=chosen,
        label_visibility="collapsed",
        **widget_sync.of(f"{form.page}-rivals", chosen, choose),
    )
    unusual = (KINDS[arm.variant] for arm in arms if arm.variant not in DEFAULT_KINDS)
    hints = dict.fromkeys(f"{kind.name}: {kind.hint}" for kind in unusual)
    st.caption(" ".join([f"Up to {MOST_PANELS} panels. Click again to remove one.", *hints]))


def _editor(form: LabForm, arms: list[ArmSpec], comparison: Comparison, unused: set[str]) -> None:
    def pick(index: str) -> None:
        form.hold()
        st.session_state[_EDITED] = index

    titles = {"": "No panel"} | {str(k): name for k, name in enumerate(comparison.names)}
    picked = index if (index := st.session_state.get(_EDITED)) in titles else ""
    # Streamlit knows a menu's choice by its title, so new names need a new menu.
    with st.container(key="lab-edited"):
        menu = Setting("", "Edit one panel", choices=titles)
        forms.widget(f"lab-panels-{name_for(titles)}", menu, picked, pick)
    if not picked:
        return
    k = int(picked)
    arm, recipe = arms[k], comparison.recipes[k]

    def put(*new: ArmSpec) -> None:
        _keep(form, [*arms[:k], *new, *arms[k + 1 :]])

    def change(name: str, value: Any) -> None:
        own = {**arm.settings, name: value}
        if value == form[name]:  # It follows the shared control again.
            del own[name]
        put(arm._replace(settings=own))

    def change_kind(variant: str) -> None:
        own = {n: v for n, v in arm.settings.items() if not lacking(variant, n)}
        put(ArmSpec(variant, own))

    forms.widget("lab-own-kind", _KIND, arm.variant, change_kind)
    for name in OWN_SETTINGS:
        applies = name not in unused and not lacking(arm.variant, name)
        if applies and name in form.values and not SETTINGS[name].choices:
            control = replace(SETTINGS[name], quick=False, hint="")
            forms.widget(f"lab-own-{name}", control, getattr(recipe, name), partial(change, name))
    st.button("Remove this panel", on_click=put, disabled=len(arms) == 1)


def draw(form: LabForm) -> None:
    arms = lab_link.arms(form.values)
    try:
        comparison = form.link.comparison(form.values)
    except InputError:  # The view says why.
        return
    assert comparison.data
    unused = {"label_smoothing"} if comparison.data.task != "multiclass" else set()
    _rivals(form, arms, unused)
    _editor(form, arms, comparison, unused)
