"""Opening the run that a form asks for, and showing it in the Lab's live view."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from gdvm.data import catalogue
from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Run
from gdvm.server import launch, services
from gdvm.spec.link import Values
from gdvm.training import steering
from gdvm.training.steering import parse_beta_history, spell_beta_history
from gdvm.ui import colour_label, shell
from gdvm.ui.lab.widgets import LabForm
from gdvm.views.lab_link import FROM_THE_START, VIEW_ONLY, LabLink

_ANNOUNCED = "takeover announced"
_TAKEOVER = (
    "This computer now trains every panel. It rounds differently from the recording, "
    "so numbers may shift."
)


@dataclass(frozen=True)
class Shown:
    """The run that a live view is playing."""

    settings: Values
    run: Run

    @property
    def is_deleted(self) -> bool:
        """Whether its owner has deleted the run, or its data set is gone."""
        if self.run.is_recorded:
            return False
        is_on_shelf = shell.visitor().shelf.holds(self.run.id)
        return not (is_on_shelf and catalogue.is_present(self.run.recipe.data))


def last_shown(page: str) -> Shown | None:
    shown: Shown | None = st.session_state.get(f"{page} shown")
    return shown


def open_run(link: LabLink, settings: Values, after: Run | None) -> Run:
    """The recording of these settings, or else their run on this machine, which then trains."""
    if recording := link.recording_to_open(settings):
        return recording
    if after is None or after.is_recorded:
        with st.spinner("Starting PyTorch…"):
            services.current().scheduler.devices()
    return launch.launch(link, settings, shell.visitor(), shell.viewer(), after)


def _announce_takeover(before: Run, run: Run) -> None:
    """Say once in a session why the numbers move when a recording gives way to training."""
    if before.is_recorded and not run.is_recorded and not st.session_state.get(_ANNOUNCED):
        st.session_state[_ANNOUNCED] = True
        st.toast(_TAKEOVER, duration="long")


def start(form: LabForm) -> Shown | None:
    """Open the settings' recording, or train them. If that fails, say why and keep the last run."""
    before = last_shown(form.page)
    try:
        run = open_run(form.link, form.values, before.run if before else None)
    except (InputError, TrainingError) as error:
        if before and before.is_deleted:
            before = None
        st.error(shell.plain(f"{error} The earlier run is still shown." if before else error))
        st.button("Try again", key=f"{form.page}-again")
        return before
    if before:
        _announce_takeover(before.run, run)
    shown = Shown(form.values, run)
    st.session_state[f"{form.page} shown"] = shown
    return shown


def mount(
    form: LabForm,
    shown: Shown,
    controls: Sequence[str],
    more_handlers: Mapping[str, Callable[[Any], None]] | None = None,
    **options: Any,
) -> None:
    """Show the live view. `controls` names the page's widgets, and live.js reads the `options`."""

    def steer(step: int) -> None:
        form.hold()
        if form["steer"]:
            so_far = parse_beta_history(form["course"])
            form["course"] = spell_beta_history(
                steering.with_change(so_far, int(step), form["beta"])
            )

    def retry(_: object) -> None:
        services.current().scheduler.retry(shown.run.arms)
        services.current().projections.retry()

    def go_live(_: object) -> None:
        form.hold()
        form["live"], form["playhead"] = True, FROM_THE_START

    def leave_projector(_: object) -> None:
        form.hold()
        shell.set_projector(False)

    handlers: dict[str, Callable[[Any], None]] = {
        "steer": steer,
        "retry": retry,
        **{name: partial(form.edit, name) for name in VIEW_ONLY},
        "live": go_live,
        "projector": leave_projector,
        "narrow": shell.set_narrow,
        "label": colour_label.keeper(form, shown.run),
        **(more_handlers or {}),
    }
    data = launch.view_data(form.link, form.values, shown.run)
    data |= {"form": form.page, "shortcuts": list(controls) if shell.projector() else None}
    data["uploadMegabytes"] = shell.visitor().upload_megabytes
    shell.mount("live/live", data | options, f"{form.page}-view", **handlers)
