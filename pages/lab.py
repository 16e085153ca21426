"""What does β do, right now?"""

import streamlit as st

from gdvm.server import services
from gdvm.ui import shell
from gdvm.ui.lab import intro, landscape, page, share, view, widgets

intro.leave_for_lessons()
turns = services.current().turns

# The view is sent first, since each control before it delays the answer to a slider.
with turns.take():
    above = st.container()
    with st.container():
        form = page.form()
        shown = view.start(form)
    row, named = page.row_controls(form), page.named_controls(form)
    if shown:
        page.live_view(form, shown, row)

with turns.take(patience=10):
    if shell.projector():
        with above:
            page.projector_bar(form, shown, row)
        st.stop()

    with above:
        widgets.draw_row(form, row)
        if shell.is_narrow():
            page.usable_model_offer(form)
            landscape.button(form)

    with st.sidebar:
        main = page.offered(form, "sidebar") if named is None else named
        widgets.draw(form, *(name for name in main if name not in row))
        if not shell.is_narrow():
            page.usable_model_offer(form)
            landscape.button(form)
        if named is None:
            page.folded(form)
        with st.container(horizontal=True, key="lab-footer"):
            page.projector_button(form)
            if named is None:
                share.button(form)
