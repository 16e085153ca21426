"""The links and buttons that open a listed run in the Lab, in Watch or in Explore."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import streamlit as st

from gdvm.errors import InputError
from gdvm.runs import side_by_side as together
from gdvm.runs.arm import Run
from gdvm.runs.shelf import Shelf
from gdvm.spec.arm_spec import MOST_PANELS, OWN_SETTINGS, ArmSpec, spell_arms
from gdvm.spec.arms import trainable
from gdvm.spec.recipe import IN_LAB
from gdvm.training import presets
from gdvm.training.steering import spell_beta_history
from gdvm.views.lab_link import LabLink


def _gives(run: Run, link: dict[str, Any]) -> bool:
    try:
        lab = LabLink()
        return set(run.comparison) <= set(lab.comparison(lab.require(link)).resolved())
    except InputError:
        return False


def _arms(run: Run) -> str:
    """The run's panels, each with what sets it apart from the last."""
    arms = []
    for recipe in run.comparison:
        shared = run.recipe.as_variant(recipe.variant)
        differing = (
            name for name in OWN_SETTINGS if getattr(recipe, name) != getattr(shared, name)
        )
        settings = {name: getattr(recipe, name) for name in differing}
        if recipe.beta_events and "beta" in settings:  # It was steered at the shared KL weight.
            del settings["beta"]
            arms.append(ArmSpec(recipe.variant, settings, "shared", recipe.arguments))
        else:
            arms.append(ArmSpec(recipe.variant, settings, None, recipe.arguments))
    return spell_arms(arms)


def lab_link(run: Run) -> dict[str, str] | None:
    """The Lab's parameters that give this run's arms, if its controls can express them."""
    recipe = run.recipe
    if any(arm.is_outdated for arm in run.arms):
        return None
    link = {name: getattr(recipe, name) for name in IN_LAB}
    if recipe.beta_events:
        beta_history = spell_beta_history([(0, recipe.beta), *recipe.beta_events])
        link |= {"steer": True, "course": beta_history}
    if any(arm.recipe.variant not in trainable() for arm in run.arms):
        return None
    link["arms"] = _arms(run)
    # Naming the device also keeps the Lab from playing a recording in the run's place.
    link["device"] = run.arms[-1].device.kind
    for preset, network in product(presets.NAMES, ("auto", recipe.network)):
        if _gives(run, candidate := link | {"recipe": preset, "network": network}):
            return {name: str(value) for name, value in candidate.items()}
    return None


def page_link(label: str, page: str, query: dict[str, str] | None, why_not: str = "") -> None:
    """A link to another page. Without a `query` it is disabled, and says `why_not`.

    A link stops this page's timers, whose tick could end `st.switch_page` on a blank page.
    """
    st.page_link(
        f"pages/{page}.py",
        label=label,
        icon=":material/arrow_forward:",
        query_params=query,
        disabled=query is None,
        help=why_not if query is None else None,
    )


def links(run: Run) -> None:
    if run.is_watched:
        page_link("Open in Watch", "watch", {"run": run.id})
    else:
        why_not = "The Lab’s controls cannot give these settings. Replay plays the run here."
        page_link("Open in the Lab", "lab", lab_link(run), why_not)
    page_link("Open in Explore", "explore", {"run": run.id})


def side_by_side(shelf: Shelf, runs: Sequence[Run]) -> None:
    """A button that makes one run of each run's last arm."""
    arms = list(dict.fromkeys(run.arms[-1] for run in runs))
    if all(run.is_watched for run in runs):
        why_not = together.obstacle(arms)
        if st.button("Watch side by side", disabled=bool(why_not), help=why_not):
            st.switch_page("pages/watch.py", query_params={"run": together.join(shelf, arms).id})
        possible = not why_not
    else:
        possible = len(arms) <= MOST_PANELS and len({a.profile.points for a in arms}) == 1
    why_not = f"Explore takes up to {MOST_PANELS} runs, all on the same held-out points."
    if st.button("Compare in Explore", disabled=not possible, help=None if possible else why_not):
        shelf.add(joined := shelf.store.join(arms))
        st.switch_page("pages/explore.py", query_params={"run": joined.id})
