"""The Lessons page: why GDVM works, and when it fails."""

import streamlit as st

from gdvm.server import worksheets
from gdvm.ui import lessons, shell

is_teacher, library = shell.visitor().is_teacher, worksheets.lessons()
if not is_teacher:
    library = library.for_students()

with st.container():
    form = lessons.form(library)
    if is_teacher:
        lessons.notices(library)
if library.lessons:
    lessons.show(form, library)
