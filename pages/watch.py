"""What does my own network's latent space do?"""

import streamlit as st

from gdvm.ui import shell
from gdvm.ui.watch import page

with st.container():
    form = page.form()
    run = page.choose_run(form)
if run:
    with shell.reported():
        page.live_view(form, run)
