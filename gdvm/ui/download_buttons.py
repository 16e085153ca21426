"""Download buttons that no rerun can break. Every page uses them in place of Streamlit's."""

import streamlit as st

from gdvm.server.downloads import Download, Offers
from gdvm.ui import shell


def show(key: str, *downloads: Download, primary: bool = False) -> None:
    """A row of buttons."""
    if "offers" not in st.session_state:
        st.session_state["offers"] = Offers(shell.visitor().id)
    offers: Offers = st.session_state["offers"]
    buttons = [
        {"label": each.label, "address": offers.address(key, each), "disabled": each.disabled}
        for each in downloads
    ]
    shell.mount("pages/downloads", {"buttons": buttons, "primary": primary}, f"downloads-{key}")
