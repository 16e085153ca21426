"""The parts of the Lab page."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Run
from gdvm.training import examples, presets, steering
from gdvm.training.recipe import CONVOLUTIONAL
from gdvm.ui import lab_controls, label, launch, services, shell
from gdvm.ui.form import Form
from gdvm.ui.lab_controls import CONTROLS, parse_course, spell_course

LAST_RUN, LAST_LABEL = "last run", "last label"
_LAST_TASK = "last task"


def _data(form: Form) -> Dataset | None:
    """None if its files are missing, which `start` reports."""
    try:
        return catalogue.load(form["data"])
    except InputError:
        return None


def _suit_data(form: Form, data: Dataset) -> None:
    """Move what the chosen data set cannot use, and β if its task is another."""
    sizes = lab_controls.sizes(data)
    form["n_train"], form["label"] = min(max(form["n_train"], sizes[0]), sizes[-1]), ""
    if form["network"] not in lab_controls.networks(data):
        form["network"] = CONTROLS["network"].default
    if data.task != st.session_state.get(_LAST_TASK):
        form["beta"] = presets.preset("live", form["data"]).get("beta", CONTROLS["beta"].default)
        form["head"] = CONTROLS["head"].default


def _edited(form: Form, name: str) -> None:
    if name == "data" and (data := _data(form)):
        _suit_data(form, data)
    if name not in ("beta", "gsnn"):
        form["course"] = ""


def form() -> Form:
    settings = Form("lab", CONTROLS, lab_controls.check, _edited)
    if data := _data(settings):
        st.session_state[_LAST_TASK] = data.task
        if settings["n_train"] == CONTROLS["n_train"].default:
            settings["n_train"] = min(settings["n_train"], examples.capacity(data))
    if settings.from_link and settings["course"]:
        settings["steer"], settings["beta"] = True, parse_course(settings["course"])[-1][1]
    if settings["steer"] and not settings["course"]:
        settings["course"] = spell_course([(0, settings["beta"])])
    if not launch.beta_is_pending(settings.values):
        settings.publish()
    return settings


def data_controls(form: Form) -> None:
    """The sets that are here, and whatever else a link has asked for; and how many examples."""
    names = [*filter(catalogue.is_present, catalogue.CATALOGUE), form["data"]]
    form.widget("data", replace(CONTROLS["data"], titles={n: catalogue.title(n) for n in names}))
    control = CONTROLS["n_train"]
    if data := _data(form):
        sizes = lab_controls.sizes(data)
        control = replace(control, stops=sizes, most=sizes[-1])
    form.widget("n_train", control)


def is_zero_shot(form: Form) -> bool:
    data = _data(form)
    return data is not None and data.task == "zeroshot"


def network_control(form: Form) -> None:
    data, control, shown = _data(form), CONTROLS["network"], form["network"]
    if data and not data.is_images and shown in ("auto", *CONVOLUTIONAL):
        shown = "mlp"
    offered = {shown, *(lab_controls.networks(data) if data else ())}
    titles = {name: title for name, title in (control.titles or {}).items() if name in offered}
    form.widget("network", replace(control, titles=titles), disabled=len(titles) < 2, shown=shown)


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

    st.session_state[LAST_LABEL] = form["label"]
    view_data = launch.view_data(form.values, run)
    shell.mount("live", view_data, steer=steer, retry=retry, label=label.keeper(form, run))
