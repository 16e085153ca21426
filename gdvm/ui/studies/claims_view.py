"""What the Studies page opens on: the paper's claims, and what we found."""

from functools import cache

import streamlit as st

from gdvm.plots import claims as claim_figures
from gdvm.plots import studies as figures
from gdvm.plots.theme import CHART_CONFIG
from gdvm.spec.arms import BASELINE
from gdvm.spec.link import Link
from gdvm.studies.grid.results import Results, recorded
from gdvm.studies.report import cases, claims, formats, paper, tables
from gdvm.ui import shell, widget_sync
from gdvm.ui.form import Form
from gdvm.ui.studies import table_view

_COLOURS = {claims.HOLDS: "green", claims.IN_PART: "orange", claims.NOT_SEEN: "red"}
_VARIANTS = (
    "The **CNN** has no noise in z. **GSNN**, a Gaussian stochastic neural network (Sohn et al., "
    "2015), has GDVM’s noise but no KL term, so its σ is free to shrink. It shows what noise alone "
    "does."
)


@cache
def _finding(table: str, rival: str = BASELINE) -> claims.Finding:
    return claims.finding(table, recorded().values(), rival)


def _badge(finding: claims.Finding) -> str:
    return f":{_COLOURS.get(finding.outcome, 'gray')}-badge[{finding.outcome}]"


def _cards() -> None:
    columns = st.columns(len(claims.CLAIMS), border=True)
    for column, (table, claim) in zip(columns, claims.CLAIMS.items(), strict=True):
        column.markdown(f"**{paper.TITLES[table]}** {_badge(_finding(table))}  \n{claim}")
        outcome, evidence, basis = _finding(table)
        column.caption(shell.plain(evidence if outcome == claims.NOT_RUN else f"Based on {basis}."))


def _stand_ins(form: Form[Link], table: str) -> None:
    """Show the studies that pose the table's task on other photographs."""
    for name, results in recorded().items():
        if claims.stand_ins(table, [results]):
            st.subheader(shell.plain(results.study.name))
            st.write(shell.plain(claims.about_stand_in(results)))
            table_view.table(tables.of_study(results), f"stand-in-{name}")
            st.button("Open this study", f"open-{name}", on_click=form.edit, args=("study", name))


def _figure_3() -> None:
    st.subheader("Figure 3")
    if study := paper.figure_3(recorded().values()):
        st.plotly_chart(figures.sketches(study), config=CHART_CONFIG)
    st.caption(shell.plain(paper.about_figure_3(study)))


def _claim(form: Form[Link], table: str, own_studies: list[Results]) -> None:
    studies, finding = recorded().values(), _finding(table)
    st.markdown(f"{_badge(finding)} {shell.plain(finding.evidence)}")
    st.write(shell.plain(claims.CAVEATS[table]))
    if finding.outcome == claims.NOT_RUN:
        _stand_ins(form, table)
        st.subheader("The paper’s results")
    else:
        against_gsnn = _finding(table, "gsnn")
        basis = "" if against_gsnn.outcome == claims.NOT_RUN else f" Based on {against_gsnn.basis}."
        evidence = shell.plain(against_gsnn.evidence + basis)
        st.caption(f"Against GSNN: {_badge(against_gsnn)} {evidence}")
    figure = claim_figures.beside_paper(table, cases.of_table(table, studies))
    st.plotly_chart(figure, config=CHART_CONFIG)
    st.caption(
        "Hollow marks are the paper’s, and filled ones ours. Bars are 95% intervals. The paper’s "
        f"come from its standard deviations over {paper.protocol(table).seeds} runs, "
        "and are not paired."
    )
    comparison = tables.beside_paper(table, studies, own_studies)
    table_view.table(comparison, table)
    table_view.downloads(
        comparison, formats.paper_records(table, studies, own_studies), f"paper-{table}"
    )
    if finding.outcome != claims.NOT_RUN:
        _stand_ins(form, table)
    if table == "cifar10":
        _figure_3()


def show(form: Form[Link], own_studies: list[Results]) -> None:
    st.markdown(f"**Do the paper’s claims hold?** We reran {paper.CITATION}. {_VARIANTS}")
    _cards()
    with st.expander("How a finding is reached"):
        st.write(claims.RULE)
    names = {title: name for name, title in paper.TITLES.items()}
    open_now = paper.TITLES[form["table"]]
    sync = widget_sync.of("studies-table", open_now, lambda title: form.edit("table", names[title]))
    tabs = dict(zip(paper.TITLES, st.tabs(list(names), default=open_now, **sync), strict=True))
    with tabs[form["table"]]:
        _claim(form, form["table"], own_studies)
