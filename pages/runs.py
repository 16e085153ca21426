"""The Runs page: earlier runs, to name, compare, try, export or delete."""

import streamlit as st

from gdvm.data.own.caveat import leak_caveat
from gdvm.ui import shell
from gdvm.ui.runs import compare, disk, downloads, page, predictions

with st.container():
    form = page.form()
    chosen = page.choose(form)

with st.sidebar:
    disk.show(form)

if chosen:
    page.actions(form, chosen)
for caveat in sorted({leak_caveat(entry.run.profile.data) for entry in chosen} - {""}):
    st.warning(shell.plain(caveat))
if len(chosen) > 1:
    with shell.reported():
        compare.show(chosen)
elif chosen and page.is_ready(form, chosen[0].run):
    with shell.reported():
        shell.visitor().check_use(chosen[0].run.profile.data)
        match page.tab(form, chosen[0].run):
            case "try":
                predictions.show(chosen[0])
            case "export":
                downloads.buttons(chosen[0])
            case "replay":
                downloads.replay(chosen[0].run)
