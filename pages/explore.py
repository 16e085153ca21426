"""What is in this latent space?"""

import streamlit as st

from gdvm.analysis.projection import OWN_SETTINGS
from gdvm.ui import explore

with st.container():
    form = explore.form()
    run = explore.choose_run(form)
    frames = explore.frames(form, run) if run else {}
if not run or not frames:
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
