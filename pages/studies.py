"""The Studies page: the paper's claims, and comparisons over several seeds."""

import streamlit as st

from gdvm.ui.studies import claims_view, launcher, page, score_space_view, table_view
from gdvm.views.page_links import PAPER

stamp = launcher.stamp()
studies, score_spaces = page.visible_studies(), score_space_view.visible_studies()

with st.container():
    form = page.form()
    name = page.choose(form, studies, score_spaces)
is_starting = page.is_starting()
shown = None if is_starting else studies.get(name)

with st.container():
    launcher.follow(name, stamp, unfinished=bool(shown and not shown.complete))
    if shown:
        page.unfinished_notice(name, shown)
    elif name == PAPER:
        page.mention_unfinished(form, studies)

with st.sidebar:
    launcher.controls()
    st.caption(
        "Settings are chosen on validation data. Test scores are the mean ± standard deviation "
        "over seeds, and a difference from the CNN is paired by seed. "
        "Click a score to open its run."
    )

if shown:
    page.charts(form, shown)
    page.learning_curves(shown)
    page.sketches(shown)
    page.test_table(name, shown)
    page.search_table(shown)
    page.study_file(name, shown)
elif name in score_spaces and not is_starting:
    score_space_view.show(name, score_spaces[name])
elif not is_starting:
    claims_view.show(form, list(page.run_here(studies).values()))

table_view.open_chosen()
