"""The Score spaces page: how generative models helped classifiers before deep networks."""

import streamlit as st

from gdvm.ui import shell
from gdvm.ui.score_spaces import controls, page

with st.container():
    form, problem = controls.form()
    if problem:
        st.warning(shell.plain(f"Part of the link was left out. {problem}"))

with st.sidebar:
    controls.draw(form)
    st.caption(
        "A generative model turns each example into a vector of scores, one block per class. "
        "Block c is weighted by P(c | x), and a linear classifier reads the result."
    )
    shell.keep_address()

with st.container():
    showcase = page.fitted(form)
    page.headline(showcase)

models, example = st.columns([2, 1.1])
with models:
    page.components(form, showcase)
with example:
    page.weights(form, showcase)

unweighted, weighted, table = st.columns([1, 1, 1.1])
with unweighted:
    page.space(form, showcase, "concatenated")
with weighted:
    page.space(form, showcase, "weighted")
with table:
    page.accuracy(form, showcase)

page.follow_clicks(form, showcase)
