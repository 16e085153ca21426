"""The menu with which a user names the encoding of a file that is not Unicode."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from gdvm.data import charset

_SCRIPTS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western, from a Mac",
    "cp850": "Western names in a ZIP",
    "cp866": "Cyrillic names in a ZIP",
}


def menu(chosen: str | None, messages: Iterable[object], **widget: Any) -> None:
    """Show the menu, if an encoding was `chosen` or one of the `messages` says it was guessed."""
    if chosen or any(charset.NOT_UNICODE in str(message) for message in messages):
        st.selectbox(
            "Encoding",
            _SCRIPTS,
            list(_SCRIPTS).index(chosen) if chosen else None,
            lambda name: f"{_SCRIPTS[name]} ({name})",
            placeholder="guessed",
            width=260,
            **widget,
        )
