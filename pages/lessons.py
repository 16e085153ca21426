"""The Lessons page: why GDVM works, and when it fails."""

import streamlit as st

from gdvm.server import worksheets
from gdvm.ui import shell
from gdvm.ui.lessons import page, steps

library, sheet = worksheets.lessons(), worksheets.of(shell.visitor())

with st.container():
    form = page.form(library)
    page.notices(library, sheet)
lesson, step = page.current_step(form, library)

with st.container(horizontal=True, vertical_alignment="center"):
    page.choose_lesson(form, library)
    page.hand_in(library, lesson, sheet)
    page.projector_switch(form)
    page.in_class(form, library, lesson, sheet)
page.choose_step(form, lesson, sheet)

with st.container(key="lesson-step"), st.container(key=f"step-{lesson.key}-{form['step']}"):
    steps.show(lesson, step, sheet)
page.next_button(form, library)
