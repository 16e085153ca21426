"""The live view of a form's settings: the Lab's, or one with few controls on any page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import streamlit as st

from gdvm.data import catalogue
from gdvm.errors import InputError, TrainingError, check_choice
from gdvm.runs.arm import Run
from gdvm.server import launch, services
from gdvm.spec.link import Values
from gdvm.training import steering
from gdvm.training.recipe import Recipe
from gdvm.training.steering import parse_beta_history, spell_beta_history
from gdvm.ui import colour_label, shell
from gdvm.ui.lab import widgets
from gdvm.ui.lab.widgets import LabForm
from gdvm.views import history, recordings, replay, wire
from gdvm.views.lab_link import FROM_THE_START, VIEW_ONLY, WIDGETS, LabLink


@dataclass(frozen=True)
class Shown:
    """What a live view is playing: a run, or else a recording."""

    settings: Values
    recipe: Recipe
    run: Run | None
    id: str
    """The run's, or the recording's name."""
    watched: bool = False
    """Whether the playhead has reached the end."""

    @property
    def is_recording(self) -> bool:
        return self.run is None

    @property
    def is_deleted(self) -> bool:
        """Whether its owner has deleted the run, or its data set is gone."""
        if self.run is None:
            return False
        return not (shell.visitor().shelf.holds(self.id) and catalogue.is_present(self.recipe.data))

    @cached_property
    def history(self) -> history.History:
        """As far as training had come when this was first asked for."""
        if self.run:
            return history.of_run(services.current().store, self.run)
        return history.of_bundle(recordings.outline(self.id))

    def bundle(self, *, images: bool = True) -> wire.Json:
        """For `replay.html`. Raises InputError if there is no frame yet."""
        if self.run:
            return replay.bundle(services.current().store, self.run, images=images)
        sheet = replay.sheet(self.recipe) if images else None
        return recordings.read(recordings.path(self.id)) | {"sheet": sheet}


def last_shown(page: str) -> Shown | None:
    shown: Shown | None = st.session_state.get(f"{page} shown")
    return shown


def train(link: LabLink, settings: Values, after: Run | None) -> Run:
    return launch.launch(link, settings, shell.visitor(), shell.viewer(), after)


def _open(link: LabLink, settings: Values, after: Run | None) -> Shown:
    if not settings["live"] and (name := link.recording(settings)):
        return Shown(settings, Recipe.from_dict(recordings.outline(name)["recipe"]), None, name)
    if after is None:
        with st.spinner("Starting PyTorch…"):
            services.current().scheduler.devices()
    run = train(link, settings, after)
    return Shown(settings, run.recipe, run, run.id)


def start(form: LabForm) -> Shown | None:
    """Open the settings' recording, or train them. Failing that, say why and keep the last."""
    before = last_shown(form.page)
    try:
        shown = _open(form.link, form.values, before.run if before else None)
    except (InputError, TrainingError) as error:
        if before and before.is_deleted:
            before = None
        st.error(shell.plain(f"{error} The earlier run is still shown." if before else error))
        st.button("Try again", key=f"{form.page}-again")
        return replace(before) if before else None
    shown = replace(shown, watched=shown.id in st.session_state.get(f"{form.page} watched", ()))
    st.session_state[f"{form.page} shown"] = shown
    return shown


def mount(form: LabForm, shown: Shown, controls: Sequence[str], **options: Any) -> None:
    """`controls` are those on the page. live.js reads the `options`."""

    def steer(step: int) -> None:
        form.hold()
        if form["steer"]:
            so_far = parse_beta_history(form["course"])
            form["course"] = spell_beta_history(
                steering.with_change(so_far, int(step), form["beta"])
            )

    def retry(_: object) -> None:
        if shown.run:
            services.current().scheduler.retry(shown.run.arms)
            services.current().projections.retry()

    def go_live(_: object) -> None:
        form.hold()
        form["live"], form["playhead"] = True, FROM_THE_START

    def progress(report: wire.Json) -> None:
        if report["watched"]:
            st.session_state.setdefault(f"{form.page} watched", set()).add(report["run"])

    def leave_projector(_: object) -> None:
        form.hold()
        shell.set_projector(False)

    handlers: dict[str, Callable[[Any], None]] = {
        "steer": steer,
        "retry": retry,
        **{name: partial(form.edit, name) for name in VIEW_ONLY},
        "live": go_live,
        "progress": progress,
        "projector": leave_projector,
        "narrow": shell.set_narrow,
        "label": colour_label.keeper(form, shown.run) if shown.run else lambda _: None,
    }
    run = wire.describe(shown.run) if shown.run else recordings.outline(shown.id)["run"]
    data = launch.view_data(form.link, form.values, run)
    data |= {"form": form.page, "shortcuts": list(controls) if shell.projector() else None}
    data["uploadMegabytes"] = shell.visitor().upload_megabytes
    shell.mount("live/live", data | options, f"{form.page}-view", **handlers)


def show(key: str, settings: Values, controls: Sequence[str], *, height: int = 520) -> Shown | None:
    """The live view from `settings` on, with only the named controls above it.

    The session keeps what is changed under `key`, and the URL is left alone. The page reruns when
    training ends and when the playhead gets there. None means that an error has been shown.
    """
    for name in controls:
        check_choice("A control", name, WIDGETS)
    row = st.container()
    with st.container():
        form = widgets.make(key, settings)
        shown = start(form)
    if shown:
        tall = round(1.15 * height) if shell.projector() else height
        mount(form, shown, controls, height=tall, explained=True, ahead="beta" in controls)
    with row:
        widgets.draw_row(form, controls, quick=True)
    return shown
