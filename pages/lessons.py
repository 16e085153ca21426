"""Why does it work, and when does it fail?"""

import streamlit as st

from gdvm.server import worksheets
from gdvm.ui import shell
from gdvm.ui.lessons import page, steps

found, sheet = worksheets.lessons(), worksheets.of(shell.visitor())

with st.container():
    form = page.form(found)
    page.notices(found, sheet)
lesson, step = page.place(form, found)

with st.container(horizontal=True, vertical_alignment="center"):
    page.choose_lesson(form, found)
    page.hand_in(found, lesson, sheet)
    page.projector_switch(form)
    page.in_class(form, found, lesson, sheet)
page.choose_step(form, lesson, sheet)

with st.container(key="lesson-step"), st.container(key=f"step-{lesson.key}-{form['step']}"):
    steps.show(lesson, step, sheet)
page.go_on(form, found)
