"""The Lab's button that opens the landscape, and the way from a cell to its run."""

from collections.abc import Mapping

import streamlit as st

from gdvm.ui import shell
from gdvm.ui.lab.widgets import LabForm
from gdvm.views import landscape

_KEPT = ("projector", "controls", "device", "view")
"""The parameters that stay as they are when a cell is opened."""


def button(form: LabForm) -> None:
    """A link that names its controls has no button, unless it opens the landscape."""
    if form["controls"] and not form["landscape"]:
        return

    def toggle(is_open: bool) -> None:
        form.hold()
        form["landscape"] = bool(is_open)

    def open_run(link: Mapping[str, str]) -> None:
        carried_over = {name: form[name] for name in _KEPT}
        form.open(form.link.require({**link, **carried_over}))

    values = form.values
    data = {
        "sets": landscape.offered(values["data"]),
        "lab": {name: values[name] for name in ("data", "n_train", "latent_dim")}
        | {"form": form.page, "applies": landscape.applies_to(form.link, values)},
        "open": values["landscape"],
        "compact": shell.projector(),
    }
    with st.container(width="content" if shell.projector() else "stretch"):
        shell.mount("landscape/in_app", data, toggle=toggle, run=open_run)
