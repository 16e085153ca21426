"""Widgets that show a value which the server holds, and may change by itself.

Every message from the browser repeats all widgets' values as they stood when it was sent. One that
crosses the server's answer looks like an edit to Streamlit, if the widget has been set through the
session since, or is gone. So a value that the server has changed gets a new widget.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _Widget:
    value: Any
    """As far as the server knows."""
    number: int = 0


def of(name: str, value: Any, edit: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback of a widget that begins at `value`. `edit` gets the user's new one."""
    widget = st.session_state.setdefault(f"mirror of {name}", _Widget(value))
    if widget.value != value:
        widget.value, widget.number = value, widget.number + 1
    number, key = widget.number, f"{name}-{widget.number}"

    def changed() -> None:
        if widget.number == number and (new := st.session_state[key]) != widget.value:
            edit(new)
            widget.value = new

    return {"key": key, "on_change": changed}
