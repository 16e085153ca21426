"""The Lab's settings in a form: how one follows another, and their widgets."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from gdvm.data import catalogue, own
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, TrainingError
from gdvm.training import examples
from gdvm.training.recipe import CONVOLUTIONAL
from gdvm.ui import access, launch, services
from gdvm.ui.form import Form
from gdvm.ui.lab import controls
from gdvm.ui.lab.controls import CONTROLS, RECIPE_CONTROLS, Settings, parse_course, spell_course

_IN_A_ROW = 5


def _data(form: Form) -> Dataset | None:
    """None if its files are missing, which starting the run reports."""
    try:
        return catalogue.load(form["data"])
    except InputError:
        return None


def _follow_recipe(form: Form, edited: str) -> None:
    """Move the controls whose defaults the edit has moved."""
    now, suited = controls.defaults(form.values), controls.suited(form.values)
    for name in RECIPE_CONTROLS.keys() - {"data", "n_train"}:
        before, default = form.defaults[name], now.get(name, CONTROLS[name].default)
        if default != before and (edited != "n_train" or form[name] == before):
            form[name] = suited.get(name, default)


def _suit_data(form: Form, data: Dataset) -> None:
    """Move what the chosen data set cannot use, and β if its task is another."""
    sizes, suited = controls.sizes(data), controls.suited(form.values)
    form["n_train"], form["label"] = min(max(form["n_train"], sizes[0]), sizes[-1]), ""
    stale = [] if form["network"] in controls.networks(data) else ["network"]
    if data.task != st.session_state.get(f"{form.page} task"):
        stale += ["beta", "head"]
    for name in stale:
        form[name] = suited.get(name, CONTROLS[name].default)


def _edited(form: Form, name: str) -> None:
    if name == "data" and (data := _data(form)):
        _suit_data(form, data)
    if name in ("data", "recipe", "n_train"):
        _follow_recipe(form, name)
    if name not in ("beta", "gsnn"):
        form["course"] = ""
    # Every edit trains. The link has to say so only where it would open a recording.
    form["live"] = launch.recording(form.values) is not None


def make(page: str, start: Settings | None = None) -> Form:
    """With a `start`, the form begins there and not at the link."""
    form = Form(page, CONTROLS, controls.check, _edited, controls.defaults, start)
    if data := _data(form):
        st.session_state[f"{page} task"] = data.task
        if form["n_train"] == CONTROLS["n_train"].default:
            form["n_train"] = min(form["n_train"], examples.capacity(data))
    if form.from_link and form["course"]:
        form["steer"], form["beta"] = True, parse_course(form["course"])[-1][1]
    if form["steer"] and not form["course"]:
        form["course"] = spell_course([(0, form["beta"])])
    return form


def is_zero_shot(form: Form) -> bool:
    data = _data(form)
    return data is not None and data.task == "zeroshot"


@st.cache_data(ttl=5, show_spinner=False)
def _present() -> list[str]:
    """Looking for every set's files would take a quarter of each rerun."""
    return list(filter(catalogue.is_present, catalogue.CATALOGUE))


def _data_control(form: Form) -> None:
    """The sets that are here, the person's own, and whatever else a link has asked for."""
    uploads = [kept.name for kept in own.owned_by(access.person().id)]
    names = [*_present(), *uploads, form["data"]]
    titles: dict[str, str] = {}
    for name in dict.fromkeys(names):
        title = catalogue.title(name)
        # A menu tells its choices apart by their titles, and two uploads may share one.
        titles[name] = f"{title} ({name})" if title in titles.values() else title
    form.widget("data", replace(CONTROLS["data"], titles=titles))


def _size_control(form: Form) -> None:
    control = CONTROLS["n_train"]
    if data := _data(form):
        sizes = controls.sizes(data)
        control = replace(control, stops=sizes, most=sizes[-1])
    form.widget("n_train", control)


def _network_control(form: Form) -> None:
    data, control, shown = _data(form), CONTROLS["network"], form["network"]
    if data and not data.is_images and shown in ("auto", *CONVOLUTIONAL):
        shown = "mlp"
    offered = {shown, *(controls.networks(data) if data else ())}
    titles = {name: title for name, title in (control.titles or {}).items() if name in offered}
    form.widget("network", replace(control, titles=titles), disabled=len(titles) < 2, shown=shown)


def _device_control(form: Form) -> None:
    """Offers what is here, and whatever else a link has asked for."""
    offered = {"auto", form["device"]}
    with suppress(TrainingError):  # Starting a run reports it.
        offered |= {device.kind for device in services.current().scheduler.devices()}
    control = CONTROLS["device"]
    titles = {kind: title for kind, title in (control.titles or {}).items() if kind in offered}
    form.widget("device", replace(control, titles=titles))


_FITTED: dict[str, Callable[[Form], None]] = {
    "data": _data_control,
    "n_train": _size_control,
    "network": _network_control,
    "device": _device_control,
}


def draw(form: Form, *names: str) -> None:
    """The named controls, each fitted to the data and the machine."""
    for name in names:
        if name in _FITTED:
            _FITTED[name](form)
        else:
            form.draw(name)


def draw_row(form: Form, names: Sequence[str], *, quick: bool = False) -> None:
    """With `quick`, every slider is of that kind, which is lower than Streamlit's own."""
    if not names:
        return
    count = min(len(names), _IN_A_ROW)
    with st.container(key=f"row-{form.page}", gap="xsmall"):
        for first in range(0, len(names), count):
            columns = st.columns(count, gap="medium")
            for name, column in zip(names[first:], columns, strict=False):
                with column:
                    if quick and CONTROLS[name].stops and name not in _FITTED:
                        form.widget(name, replace(CONTROLS[name], quick=True))
                    else:
                        draw(form, name)
