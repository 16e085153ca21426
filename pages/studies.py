"""Is the difference real?"""

import streamlit as st

from gdvm.ui.studies import launcher, page, table_view

stamp = launcher.stamp()
known = page.everything()

with st.container():
    form = page.form()
    name = page.choose(form, known)
is_starting = page.is_starting()
shown = None if is_starting else known.get(name)

with st.container():
    launcher.follow(name, stamp, unfinished=bool(shown and not shown.complete))
    if shown:
        page.unfinished_notice(name, shown)

with st.sidebar:
    launcher.controls()
    st.caption(
        "Settings are chosen on validation data. Test figures are the mean ± deviation over "
        "seeds, and a difference from the CNN is paired by seed. A figure opens its run."
    )

if shown:
    page.charts(form, shown)
    page.learning_curves(shown)
    page.sketches(shown)
    page.test_table(name, shown)
    page.search_table(shown)
elif not is_starting:
    page.beside_paper(form, known)

table_view.open_chosen()
