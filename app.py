"""GDVM Lab. Start it with `streamlit run app.py` or `gdvm app`."""

import streamlit as st

from gdvm.classroom.pages import TITLES
from gdvm.server import access, gate, routes, services
from gdvm.ui import shell

# Each section's pages, with their icons. The first section is always in view; the others are menus.
_SECTIONS = {
    "": {
        "lab": "science",
        "lessons": "school",
        "explore": "travel_explore",
        "studies": "table_chart",
    },
    "Your own work": {"data": "upload_file", "runs": "history"},
    "Background": {"score_spaces": "timeline"},
}


def _page(name: str, title: str, icon: str, is_visible: bool = True) -> st.Page:
    return st.Page(
        f"pages/{name}.py",
        title=title,
        icon=f":material/{icon}:",
        default=name == "lab",
        visibility="visible" if is_visible else "hidden",
    )


def main() -> None:
    visitor = shell.visitor()
    sections = {
        section: [
            _page(name, TITLES[name], icon, visitor.sees(name)) for name, icon in icons.items()
        ]
        for section, icons in _SECTIONS.items()
    }
    if visitor.is_teacher:  # A watched loop runs on the server's own machine.
        sections["Your own work"].append(_page("watch", "Watch", "visibility"))
    if access.in_classroom() and visitor.is_teacher:
        sections[""].append(_page("classroom", "Classroom", "groups"))
    shell.show(sections)


# The base path is empty, or like "/gdvm".
base_path = f"/{str(st.get_option('server.baseUrlPath')).strip('/')}".rstrip("/")
app = st.App(
    main,
    routes=routes.build(base_path),
    middleware=gate.middleware(
        base_path, st.get_option("server.address"), st.get_option("server.port")
    ),
    lifespan=services.lifespan,
    on_script_error=shell.apologise,
)
