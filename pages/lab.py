"""What does β do, right now?"""

import streamlit as st

from gdvm.ui import lab

# The view goes first, and folded controls are not drawn: each delays the answer to a slider.
with st.container():
    form = lab.form()
    run = lab.start(form)
if run:
    lab.live_view(form, run)

with st.sidebar:
    lab.data_controls(form)
    form.draw("beta", "latent_dim", *["head"] * lab.is_zero_shot(form), "steer", "gsnn")
    with (more := st.expander("More", key="more", on_change=form.hold)):
        if more.open:
            form.draw("epochs", "dropout", "augment", "label_noise", "learning_rate")
            lab.network_control(form)
            form.draw("latent_relu", "seed")
            lab.device_control(form)
    st.caption(
        "GDVM is the CNN with one Gaussian layer, z = μ + ε·σ, and β·KL added to its loss. "
        "Each point is the μ of an example that neither was trained on."
    )
