"""GDVM Lab. Start it with `streamlit run app.py` or `gdvm app`."""

import streamlit as st

from gdvm.server import access, gate, routes, services
from gdvm.ui import shell


def main() -> None:
    pages = [
        st.Page("pages/lab.py", title="Lab", icon=":material/science:", default=True),
        st.Page("pages/explore.py", title="Explore", icon=":material/travel_explore:"),
        st.Page("pages/lessons.py", title="Lessons", icon=":material/school:"),
        st.Page("pages/studies.py", title="Studies", icon=":material/table_chart:"),
        st.Page("pages/data.py", title="Data", icon=":material/upload_file:"),
        st.Page("pages/runs.py", title="Runs", icon=":material/history:"),
        st.Page("pages/score_spaces.py", title="Score spaces", icon=":material/timeline:"),
    ]
    if access.in_classroom() and shell.visitor().is_teacher:
        pages.append(st.Page("pages/classroom.py", title="Classroom", icon=":material/groups:"))
    shell.show(pages)


# Empty, or like "/gdvm".
base_path = f"/{str(st.get_option('server.baseUrlPath')).strip('/')}".rstrip("/")
app = st.App(
    main,
    routes=routes.build(base_path),
    middleware=gate.middleware(base_path, st.get_option("server.address")),
    lifespan=services.lifespan,
    on_script_error=shell.apologise,
)
