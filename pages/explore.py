"""What is in this latent space?"""

import streamlit as st

from gdvm.analysis.projection import OWN_SETTINGS
from gdvm.ui import explore

messages = st.container()
with messages:
    form = explore.form()

with st.sidebar:
    run = explore.choose_run(form, messages)
if run is None:
    st.stop()

with messages:
    frames = explore.frames(form, run)
if not frames:
    st.stop()

with st.sidebar:
    form.draw("method", *OWN_SETTINGS[form["method"]], "points")
    explore.choose_epoch(form, run)

explore.linked_view(form, run, frames)

st.subheader("Separation and scores")
explore.score_table(run, frames)

left, right = st.columns(2, gap="large")
with left:
    st.subheader("Calibration")
    explore.calibration_chart(run, frames)
with right:
    st.subheader("KL per dimension")
    explore.kl_chart(frames)
