"""A score-space study on the Studies page."""

import streamlit as st

from gdvm.plots import studies as figures
from gdvm.plots.theme import CHART_CONFIG
from gdvm.server import services
from gdvm.storage.files import Record
from gdvm.studies.scorespace import finished, tables
from gdvm.ui import shell
from gdvm.ui.studies import table_view


def visible_studies() -> dict[str, Record]:
    """The studies that this visitor may see. Those that the command stored are the teacher's."""
    stored = finished.stored(services.current().store) if shell.visitor().is_teacher else {}
    return stored | finished.recorded()


def show(name: str, study: Record) -> None:
    table, records = tables.of_study(study), tables.records(study)
    st.plotly_chart(figures.score_spaces(records), config=CHART_CONFIG)
    st.caption("Bars are one standard error each way. The dotted line is MAP’s accuracy.")
    st.subheader("Test accuracy")
    table_view.table(table, "test")
    table_view.downloads(table, records, f"study-{name}")
