"""GDVM Lab. Start it with `streamlit run app.py` or `gdvm app`."""

import streamlit as st

from gdvm.classroom.pages import TITLES
from gdvm.server import access, gate, routes, services
from gdvm.ui import shell

_ICONS = {
    "lab": "science",
    "explore": "travel_explore",
    "lessons": "school",
    "studies": "table_chart",
    "data": "upload_file",
    "runs": "history",
    "score_spaces": "timeline",
}


def main() -> None:
    who = shell.visitor()
    pages = [
        st.Page(
            f"pages/{name}.py",
            title=title,
            icon=f":material/{_ICONS[name]}:",
            default=name == "lab",
            visibility="visible" if who.sees(name) else "hidden",
        )
        for name, title in TITLES.items()
    ]
    if who.is_teacher:  # A watched loop runs on the server's own machine.
        pages.append(st.Page("pages/watch.py", title="Watch", icon=":material/visibility:"))
    if access.in_classroom() and who.is_teacher:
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
