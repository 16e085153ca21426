"""The Watch page: the latent space of the user's own network, as their loop trains it."""

import streamlit as st

from gdvm.ui import shell
from gdvm.ui.watch import page

with st.container():
    form = page.form()
    run = page.choose_run(form)
if run:
    with shell.reported():
        page.live_view(form, run)
