"""GDVM Lab. Start it with `streamlit run app.py` or `gdvm app`."""

import streamlit as st

from gdvm.ui import routes, services, shell


def main() -> None:
    pages = [
        st.Page("pages/lab.py", title="Lab", icon=":material/science:", default=True),
        st.Page("pages/explore.py", title="Explore", icon=":material/travel_explore:"),
        st.Page("pages/studies.py", title="Studies", icon=":material/table_chart:"),
    ]
    shell.show(pages)


app = st.App(
    main, routes=routes.build(), lifespan=services.lifespan, on_script_error=shell.apologise
)
