"""What is in this latent space?"""

import streamlit as st

from gdvm.analysis.projection import OWN_SETTINGS
from gdvm.ui.explore import controls, figures, page

with st.container():
    form = page.form()
    run = page.choose_run(form)
    if run:
        page.notes(run)
    frames = page.frames(form, run) if run else {}
if not run or not frames:
    st.stop()

with st.sidebar:
    form.draw("method", *OWN_SETTINGS[controls.method(form["method"], run)], "points")
    page.choose_epoch(form, run)

page.linked_view(form, run, frames)

st.subheader("Separation and scores")
figures.score_table(run, frames)

if figures.is_zero_shot(run):
    st.subheader("Attribute vectors")
    figures.attribute_chart(frames)
    beside, _ = st.columns(2, gap="large")
else:
    left, beside = st.columns(2, gap="large")
    with left:
        st.subheader("Calibration")
        figures.calibration_chart(run, frames)
with beside:
    st.subheader("KL per dimension")
    figures.kl_chart(run, frames)
