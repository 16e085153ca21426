"""The Lab's widgets, each fitted to the data set and the machine."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import streamlit as st

from gdvm.data import catalogue, own
from gdvm.errors import TrainingError
from gdvm.server import services
from gdvm.spec import kl_weight
from gdvm.spec.link import Values
from gdvm.spec.recipe import CONVOLUTIONAL
from gdvm.training.devices import Device, faults_of
from gdvm.ui import shell
from gdvm.ui.form import Form
from gdvm.views import lab_link, sliders
from gdvm.views.lab_link import PARAMETERS, LabLink

LabForm = Form[LabLink]

_IN_A_ROW = 5


def link() -> LabLink:
    return LabLink(shell.visitor().check_data)


def make(page: str, start: Values | None = None) -> LabForm:
    """The Lab's form. With a `start`, it begins at those values and ignores the URL."""
    return Form(page, link(), start)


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
    data = form.link.data(form.values)
    sizes = lab_link.sizes(data) if data else PARAMETERS["n_train"].stops
    form.widget("n_train", stops=sizes, limits=(1, sizes[-1]))


def _dimensions(form: LabForm) -> list[int]:
    stops = map(int, PARAMETERS["latent_dim"].stops)
    return sorted({*stops, form.linked["latent_dim"], form["latent_dim"]})


def _dimension_control(form: LabForm) -> None:
    value, moves_beta = form["latent_dim"], form["keep_weight"]
    form.quick_slider(sliders.dimension(_dimensions(form), value, moves_beta=moves_beta))


def _beta_control(form: LabForm) -> None:
    """A link's β stays among the stops, so that the user can return to it."""
    linked_beta, latent_dim, carry_to = form.linked["beta"], form["latent_dim"], []
    if form["keep_weight"]:
        linked_beta = kl_weight.carried(linked_beta, form.linked["latent_dim"], latent_dim)
        carry_to = _dimensions(form)
    stops = [*form.link.beta_stops(form.values), linked_beta]
    form.quick_slider(sliders.beta(stops, form["beta"], latent_dim, carry_to))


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


def draw_row(form: LabForm, names: Sequence[str], *, quick: bool = False) -> None:
    """Draw controls side by side. `quick` makes every slider a quick one, which is less tall."""
    if not names:
        return
    count = min(len(names), _IN_A_ROW)
    with st.container(key=f"row-{form.page}", gap="xsmall"):
        for first in range(0, len(names), count):
            columns = st.columns(count, gap="medium")
            for name, column in zip(names[first:], columns, strict=False):
                with column:
                    if quick and PARAMETERS[name].stops and name not in _FITTED:
                        form.widget(name, quick=True)
                    else:
                        draw(form, name)
