"""The Lab's widgets, each fitted to the data set and the machine."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import streamlit as st

from gdvm.data import catalogue, own
from gdvm.errors import TrainingError
from gdvm.server import services
from gdvm.spec.recipe import CONVOLUTIONAL
from gdvm.training.devices import Device, faults_of
from gdvm.ui import shell
from gdvm.ui.form import Form
from gdvm.views import lab_controls, lab_link
from gdvm.views.lab_link import PARAMETERS, LabLink

LabForm = Form[LabLink]

_IN_A_ROW = 5


def link() -> LabLink:
    return LabLink(shell.visitor().check_data)


def make(page: str) -> LabForm:
    return Form(page, link())


def is_zero_shot(form: LabForm) -> bool:
    data = form.link.data(form.values)
    return data is not None and data.task == "zeroshot"


@st.cache_data(ttl=5, show_spinner=False)
def _present() -> list[str]:
    """The data sets whose files are here. Looking each time would take a quarter of a rerun."""
    return list(filter(catalogue.is_present, catalogue.CATALOGUE))


def _data_control(form: LabForm) -> None:
    """Offer the sets that are here, the visitor's uploads, and any set that a link has named."""
    uploads = [upload.name for upload in own.owned_by(shell.visitor().id)]
    names = [*_present(), *uploads, form["data"]]
    titles: dict[str, str] = {}
    for name in dict.fromkeys(names):
        title = catalogue.full_title(name)
        # A menu tells its choices apart by their titles, and two uploads may share one.
        titles[name] = f"{title} ({name})" if title in titles.values() else title
    form.widget("data", choices=titles)


def _size_control(form: LabForm) -> None:
    sizes = lab_controls.sizes(form.link, form.values)
    form.widget("n_train", stops=sizes, limits=(1, sizes[-1]))


def _dimension_control(form: LabForm) -> None:
    form.quick_slider(lab_controls.dimension_slider(form.values, form.linked))


def _beta_control(form: LabForm) -> None:
    form.quick_slider(lab_controls.beta_slider(form.link, form.values, form.linked))


def _offered(name: str, values: set[str]) -> dict[str, str]:
    """The titles of these values of a menu, in the menu's order."""
    titles = PARAMETERS[name].choices or {}
    return {value: title for value, title in titles.items() if value in values}


def _network_control(form: LabForm) -> None:
    data, shown = form.link.data(form.values), form["network"]
    if data and not data.is_images and shown in ("auto", *CONVOLUTIONAL):
        shown = "mlp"
    choices = _offered("network", {shown, *(lab_link.networks(data) if data else ())})
    form.widget("network", choices=choices, disabled=len(choices) < 2, shown=shown)


def _device_control(form: LabForm) -> None:
    """Offer this machine's devices, and any device that a link has named."""
    present: Sequence[Device] = ()
    with suppress(TrainingError):  # Starting a run reports it.
        present = services.current().scheduler.devices()
    kinds = {"auto", form["device"], *(device.kind for device in present)}
    form.widget("device", choices=_offered("device", kinds))
    for fault in faults_of(present):
        st.caption(shell.plain(fault))


_FITTED: dict[str, Callable[[LabForm], None]] = {
    "data": _data_control,
    "n_train": _size_control,
    "beta": _beta_control,
    "latent_dim": _dimension_control,
    "network": _network_control,
    "device": _device_control,
}


def draw(form: LabForm, *names: str) -> None:
    for name in names:
        if name in _FITTED:
            _FITTED[name](form)
        else:
            form.widget(name)


def draw_row(form: LabForm, names: Sequence[str]) -> None:
    """Draw controls side by side."""
    if not names:
        return
    count = min(len(names), _IN_A_ROW)
    with st.container(key=f"row-{form.page}", gap="xsmall"):
        for first in range(0, len(names), count):
            columns = st.columns(count, gap="medium")
            for name, column in zip(names[first:], columns, strict=False):
                with column:
                    draw(form, name)
