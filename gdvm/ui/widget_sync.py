"""Keep a widget in step with a value that the server holds, and may change by itself.

Every message from the browser repeats all widgets' values as they stood when it was sent. If such a
message crosses the server's answer, Streamlit takes the old value for an edit. So a value that the
server has changed gets a new widget, and messages for the old widget are ignored.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _Widget:
    value: Any
    """The value that the widget shows, as far as the server knows."""
    generation: int = 0
    """How often the widget has been replaced."""


def of(name: str, value: Any, edit: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback for a widget that shows `value`. `edit` gets the user's new value."""
    widget = st.session_state.setdefault(f"mirror of {name}", _Widget(value))
    if widget.value != value:
        widget.value, widget.generation = value, widget.generation + 1
    generation, key = widget.generation, f"{name}-{widget.generation}"

    def changed() -> None:
        if widget.generation == generation and (new := st.session_state[key]) != widget.value:
            edit(new)
            widget.value = new

    return {"key": key, "on_change": changed}
