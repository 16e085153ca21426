"""The parts of the Lab page."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from gdvm.data import catalogue
from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Run
from gdvm.training import steering
from gdvm.ui import lab_controls, launch, services, shell
from gdvm.ui.form import Form
from gdvm.ui.lab_controls import CONTROLS, parse_course, spell_course

LAST_RUN = "last run"


def _forget_course(form: Form, name: str) -> None:
    if name not in ("beta", "gsnn"):
        form["course"] = ""


def form() -> Form:
    settings = Form("lab", CONTROLS, lab_controls.check, _forget_course)
    if settings.from_link and settings["course"]:
        settings["steer"], settings["beta"] = True, parse_course(settings["course"])[-1][1]
    if settings["steer"] and not settings["course"]:
        settings["course"] = spell_course([(0, settings["beta"])])
    if not launch.beta_is_pending(settings.values):
        settings.publish()
    return settings


def network_control(form: Form) -> None:
    images = catalogue.load(form["data"]).is_images
    form.widget(
        "network", CONTROLS["network"], disabled=not images, shown=None if images else "mlp"
    )


def device_control(form: Form) -> None:
    """Offers what is here, and whatever else a link has asked for."""
    offered = {"auto", form["device"]}
    with suppress(TrainingError):  # `start` has reported it.
        offered |= {device.kind for device in services.current().scheduler.devices()}
    control = CONTROLS["device"]
    titles = {kind: title for kind, title in (control.titles or {}).items() if kind in offered}
    form.widget("device", replace(control, titles=titles))


def start(form: Form) -> Run | None:
    """Have the settings trained. If they cannot be, say why and keep the run before."""
    before: Run | None = st.session_state.get(LAST_RUN)
    try:
        if before is None:
            with st.spinner("Starting PyTorch…"):
                services.current().scheduler.devices()
        run = st.session_state[LAST_RUN] = launch.launch(form.values, shell.viewer(), before)
    except (InputError, TrainingError) as error:
        st.error(shell.plain(f"{error} The earlier run is still shown." if before else error))
        st.button("Try again")
        return before
    return run


def live_view(form: Form, run: Run) -> None:
    def steer(step: int) -> None:
        form.hold()
        if form["steer"]:
            course = steering.with_change(parse_course(form["course"]), int(step), form["beta"])
            form["course"] = spell_course(course)

    def retry(_: object) -> None:
        services.current().scheduler.retry(run.arms)

    shell.mount("live", launch.view_data(form.values, run), steer=steer, retry=retry)
