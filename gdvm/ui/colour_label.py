"""The label that multi-label points are coloured by. The browser chooses it; the link keeps it."""

from collections.abc import Callable

import streamlit as st

from gdvm.data import catalogue
from gdvm.runs.arm import Run
from gdvm.spec.link import Link
from gdvm.ui import shell
from gdvm.ui.form import Form
from gdvm.views import points


def keeper(form: Form[Link], run: Run) -> Callable[[str], None]:
    """The handler for a view's choices. Warns if the link names a label that the run lacks."""
    data = points.of(run).data
    labels = data.classes if data.task == "multilabel" else ()
    if form["label"] and form["label"] not in labels:
        title = catalogue.title(run.profile.data)
        st.warning(shell.plain(f"{title} has no label {form['label'][:40]!r}."))

    def keep(name: str) -> None:
        form.hold()
        if name in labels:
            form["label"] = name

    return keep
