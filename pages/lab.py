"""What does β do, right now?"""

import streamlit as st

from gdvm.ui import lab

messages = st.container()
with messages:
    form = lab.form()

with st.sidebar:
    form.draw("data", "n_train", "beta", "latent_dim", "steer", "gsnn")
    with st.expander("More"):
        form.draw("epochs", "dropout", "augment", "label_noise", "learning_rate")
        form.draw("network", disabled=not lab.has_images(form))
        form.draw("seed", "device")

with messages:
    run = lab.start(form)
if run:
    lab.live_view(form, run)
