"""The Data page: upload your own data, see how it was read, and ask whether GDVM helps on it."""

import streamlit as st

from gdvm.ui import shell
from gdvm.ui.data import page, sources, verdicts

with st.container():
    form = sources.form()
draft = sources.draft()

with st.sidebar:
    sources.uploader(form)
    sources.path_field(form)
    sources.samples(form)
    sources.earlier_uploads(form)
    sources.unreadable(form)

with st.container():
    if draft:
        draft.read()

with shell.reported():
    if draft and draft.error:
        page.problem(form, draft)
    elif draft or form["data"]:
        is_busy = verdicts.request().running
        with st.container():
            page.heading(form, draft)
        with st.container():
            page.warnings(form, draft)
        with st.container():
            page.actions(form, draft, is_busy=is_busy)
        with st.container():
            verdicts.follow(form["data"], was_busy=is_busy)
            page.verdict(form)
        page.preview(form, draft)
    else:
        verdicts.follow("")
        page.introduction()

form.publish()
shell.keep_address()
