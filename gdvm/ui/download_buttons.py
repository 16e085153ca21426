"""Download buttons that no rerun can break. Every page uses them in place of Streamlit's."""

import streamlit as st

from gdvm.server.downloads import Download, Offers
from gdvm.ui import shell


def show(key: str, *downloads: Download, primary: bool = False) -> None:
    """Draw a row of buttons, one for each download."""
    if "offers" not in st.session_state:
        st.session_state["offers"] = Offers(shell.visitor().id)
    offers: Offers = st.session_state["offers"]
    buttons = [
        {
            "label": download.label,
            "address": offers.address(key, download),
            "disabled": download.disabled,
        }
        for download in downloads
    ]
    shell.mount("pages/downloads", {"buttons": buttons, "primary": primary}, f"downloads-{key}")
