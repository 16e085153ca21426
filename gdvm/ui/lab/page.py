"""The Lab page's form, where its controls stand, and which run it showed last."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import parse_qs

import streamlit as st

from gdvm.data import catalogue, own
from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Run
from gdvm.server import launch
from gdvm.spec.arms import OPTIONAL_KINDS
from gdvm.spec.link import Values
from gdvm.spec.recipe import IN_LAB
from gdvm.ui import shell
from gdvm.ui.lab import compare, intro, landscape, view, widgets
from gdvm.ui.lab.widgets import LabForm
from gdvm.views.lab_link import beta_is_pending, parse_controls

_ROW_CONTROLS = ["beta", "latent_dim"]


def form() -> LabForm:
    settings = widgets.make("lab")
    if settings.returned and _last_run_is_deleted():  # Its settings would train it again.
        settings.reset()
        st.toast("The Lab’s last run has been deleted, so these are the default settings.")
    if settings.from_link and settings["projector"] != shell.projector():
        shell.set_projector(settings["projector"])
        st.rerun()  # The page's frame has been drawn for the other mode.
    settings["projector"] = shell.projector()
    if not beta_is_pending(settings.values):
        settings.publish()
    return settings


def named_controls(form: LabForm) -> list[str] | None:
    """The controls that the link allows, or None if it allows all."""
    return parse_controls(form["controls"]) if form["controls"] else None


def row_controls(form: LabForm) -> list[str]:
    """The controls that stand above the view when there is no sidebar, or it would cover it."""
    if not (shell.projector() or shell.is_narrow()):
        return []
    named = named_controls(form)
    return _ROW_CONTROLS if named is None else named


def offered(form: LabForm, place: str) -> list[str]:
    """The controls of one `place`: the sidebar, or the "More" or "Advanced" section."""
    names = [name for name, setting in IN_LAB.items() if setting.offered == place]
    if place == "advanced":
        return ["recipe", *names, "device"]
    if place == "more":
        return names
    if not widgets.is_zero_shot(form):
        names.remove("head")
    # "Compare with" adds panels, but a switch that a link has turned on stays in sight.
    return [*names, "steer", *(kind for kind in OPTIONAL_KINDS if form[kind])]


def folded(form: LabForm) -> None:
    """Draw the collapsible sections. A closed one stays empty, since widgets slow every rerun."""
    with (section := st.expander("Compare with", key="compare", on_change=form.hold)):
        if section.open:
            compare.draw(form)
    for place in ("more", "advanced"):
        with (section := st.expander(place.capitalize(), key=place, on_change=form.hold)):
            if section.open:
                widgets.draw(form, *offered(form, place))


def usable_model_offer(form: LabForm) -> None:
    """On the user's own data, say what the teaching recipe costs, and offer the `auto` recipe."""
    is_offered = own.is_own(form["data"]) and form["recipe"] == "live" and not form["controls"]
    if not is_offered or not (data := form.link.data(form.values)):
        return

    def switch() -> None:
        carried_over = {name: form[name] for name in ("data", "device", "seed")}
        form.open(form.link.require(carried_over | {"recipe": "auto", "n_train": len(data.pool.y)}))

    st.caption(
        "These settings are for teaching. In 2-D they can cost several points of accuracy, and "
        "much more with many classes or labels."
    )
    st.button("Train a model to use", key="lab-usable", on_click=switch, width="stretch")


def live_view(form: LabForm, shown: view.Shown, row: Sequence[str]) -> None:
    named = named_controls(form)
    ahead = named is None or "beta" in named
    options = {"ahead": ahead, "narrow": shell.is_narrow(), "intro": intro.describe(form)}
    view.mount(form, shown, row, intro.handlers(form), **options)


def last_settings() -> Values:
    """The settings that the Lab showed last, even if that was before a reload."""
    if shown := view.last_shown("lab"):
        return shown.settings
    return widgets.link().read(parse_qs(shell.addresses().get("lab", "")))[0]


def _last_run_is_deleted() -> bool:
    if shown := view.last_shown("lab"):
        return shown.is_deleted
    link, values = widgets.link(), last_settings()
    with suppress(InputError, TrainingError):  # Starting the run reports these.
        is_trained = not link.recording_to_open(values)
        return is_trained and not shell.visitor().shelf.holds(launch.plan(link, values).id)
    return False


def last_run() -> Run | None:
    """The run that the Lab showed last. After a reload, it is opened again from its settings."""
    if _last_run_is_deleted():
        return None
    if shown := view.last_shown("lab"):
        return shown.run
    try:
        return view.open_run(widgets.link(), last_settings(), None)
    except (InputError, TrainingError) as error:
        st.error(shell.plain(error))
        return None


def projector_button(form: LabForm) -> None:
    def switch() -> None:
        form.hold()
        shell.set_projector(not shell.projector())

    name = "Leave projector" if shell.projector() else "Projector"
    st.button(name, key="lab-projector", on_click=switch)


def projector_bar(form: LabForm, shown: view.Shown | None, row: Sequence[str]) -> None:
    """Draw the data set's name, the controls and the button that leaves projector mode."""
    bar = st.container(horizontal=True, vertical_alignment="center", gap="small", wrap=False)
    if shown and "data" not in row:
        title = shell.plain(catalogue.title(shown.run.recipe.data))
        bar.markdown(f"**{title}**", width="stretch" if shell.is_narrow() else "content")
    with st.container() if shell.is_narrow() else bar:
        widgets.draw_row(form, row)
        landscape.button(form)
    with bar:
        projector_button(form)
