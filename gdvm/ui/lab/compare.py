"""The controls under "Compare with": which panels the Lab shows, and their own settings."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gdvm.errors import InputError
from gdvm.spec import kl_weight
from gdvm.spec.arm_spec import MOST_PANELS, OWN_SETTINGS, ArmSpec, lacking, rivals, spell_arms
from gdvm.spec.arms import DEFAULT_KINDS, METHOD, arguments_of, kind_of, trainable
from gdvm.spec.link import Values
from gdvm.spec.recipe import DEFAULTS, SETTINGS
from gdvm.spec.setting import Setting
from gdvm.storage.files import name_for
from gdvm.training.comparison import Comparison
from gdvm.ui import form as forms
from gdvm.ui import widget_sync
from gdvm.ui.lab.widgets import LabForm
from gdvm.views import lab_link

_EDITED = "edited panel"


def _set_arms(form: LabForm, arms: list[ArmSpec]) -> None:
    form.edit("arms", spell_arms(arms))


def _own_names(arm: ArmSpec) -> set[str]:
    """The settings that the arm has of its own. A KL weight counts as a β."""
    return {*arm.settings, "beta"} if arm.has_own_beta else {*arm.settings}


def _rival(arm: ArmSpec) -> str | None:
    """The title of the rival that has the arm's kind and its settings, at whatever strength.

    If the kind has only one rival, the arm counts as that rival whatever its settings are.
    """
    of_kind = {title: rival for title, rival in rivals().items() if rival.variant == arm.variant}
    if len(of_kind) == 1:
        return next(iter(of_kind))
    matches = (title for title, rival in of_kind.items() if _own_names(rival) == _own_names(arm))
    return next(matches, None)


def _new_rival(title: str, values: Values) -> ArmSpec:
    """The rival's arm. "Another β" is made stronger if it would have the shared β."""
    rival, beta, latent_dim = rivals()[title], values["beta"], values["latent_dim"]
    if rival.variant == METHOD and rival.has_own_beta and rival.beta(beta, latent_dim) == beta:
        return rival._replace(weight=kl_weight.weight(3 * beta, latent_dim))
    return rival


def _rival_pills(form: LabForm, arms: list[ArmSpec], unused: set[str]) -> None:
    *others, last = arms
    chosen = list(dict.fromkeys(filter(None, map(_rival, others))))

    def choose(titles: list[str]) -> None:
        staying = [arm for arm in others if _rival(arm) in (None, *titles)]
        added = [_new_rival(title, form.values) for title in titles if title not in chosen]
        # With every panel taken, a new rival replaces the newest one.
        _set_arms(form, [*staying[: MOST_PANELS - 1 - len(added)], *added, last])

    offered = [
        title
        for title, rival in rivals().items()
        if title in chosen or unused.isdisjoint(rival.settings)
    ]
    st.pills(
        "Rivals",
        offered,
        selection_mode="multi",
        default=chosen,
        label_visibility="collapsed",
        **widget_sync.of(f"{form.page}-rivals", chosen, choose),
    )
    unusual = (kind_of(arm.variant) for arm in arms if arm.variant not in DEFAULT_KINDS)
    hints = dict.fromkeys(f"{kind.short_name}: {kind.hint}" for kind in unusual)
    st.caption(" ".join([f"Up to {MOST_PANELS} panels. Click again to remove one.", *hints]))
    if hidden := form.link.hidden_panels(form.values):
        st.caption(hidden)


def _panel_editor(
    form: LabForm, arms: list[ArmSpec], comparison: Comparison, unused: set[str]
) -> None:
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

    def replace_arm(*new: ArmSpec) -> None:
        _set_arms(form, [*arms[:k], *new, *arms[k + 1 :]])

    def change(name: str, value: Any) -> None:
        replace_arm(lab_link.edit_arm(form.values, arm, name, value))

    def change_kind(variant: str) -> None:
        settings = {
            name: value
            for name, value in arm.settings.items()
            if not lacking(variant, name) and name not in arguments_of(variant)
        }
        replace_arm(ArmSpec(variant, settings, None if lacking(variant, "weight") else arm.weight))

    def change_argument(name: str, value: Any) -> None:
        if isinstance(value, str):  # These marks would end the value in the link.
            value = re.sub("[:,]", "", value)
        arguments = dict(arm.arguments) | {name: value}
        replace_arm(arm._replace(arguments=tuple(arguments.items())))

    kinds = {variant: kind_of(variant).short_name for variant in trainable()}
    forms.widget("lab-own-kind", Setting(METHOD, "Kind", choices=kinds), arm.variant, change_kind)
    declared = arguments_of(arm.variant)
    for name, control in declared.items():
        value = dict(arm.arguments).get(name, control.default)
        key = f"lab-argument-{kinds[arm.variant]}-{name}"
        forms.widget(key, control, value, partial(change_argument, name))
    for name in OWN_SETTINGS:
        applies = name not in (*unused, *declared) and not lacking(arm.variant, name)
        if applies and name in form.values and not SETTINGS[name].choices:
            control = replace(SETTINGS[name], quick=False, hint="")
            if name == "beta":
                usual_dim = DEFAULTS["latent_dim"]
                stops = [kl_weight.carried(s, usual_dim, recipe.latent_dim) for s in control.stops]
                control = replace(control, stops=stops)
            forms.widget(f"lab-own-{name}", control, getattr(recipe, name), partial(change, name))
    st.button("Remove this panel", on_click=replace_arm, disabled=len(arms) == 1)


def draw(form: LabForm) -> None:
    arms = lab_link.arms(form.values)
    try:
        comparison = form.link.comparison(form.values)
    except InputError:  # The view says why.
        return
    assert comparison.data
    unused = {"label_smoothing"} if comparison.data.task != "multiclass" else set()
    _rival_pills(form, arms, unused)
    _panel_editor(form, arms, comparison, unused)
