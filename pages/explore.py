"""What is in this latent space?"""

import streamlit as st

from gdvm.analysis.projection import OWN_SETTINGS
from gdvm.ui import explore, explore_figures

with st.container():
    form = explore.form()
    run = explore.choose_run(form)
    if run:
        explore.notes(run)
    frames = explore.frames(form, run) if run else {}
if not run or not frames:
    st.stop()

with st.sidebar:
    form.draw("method", *OWN_SETTINGS[form["method"]], "points")
    explore.choose_epoch(form, run)

explore.linked_view(form, run, frames)

st.subheader("Separation and scores")
explore_figures.score_table(run, frames)

if explore_figures.is_zero_shot(run):
    st.subheader("Attribute vectors")
    explore_figures.attribute_chart(run, frames)
    beside, _ = st.columns(2, gap="large")
else:
    left, beside = st.columns(2, gap="large")
    with left:
        st.subheader("Calibration")
        explore_figures.calibration_chart(run, frames)
with beside:
    st.subheader("KL per dimension")
    explore_figures.kl_chart(run, frames)
