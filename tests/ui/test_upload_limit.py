import tomllib

import pytest
import streamlit as st

from gdvm.paths import APP_ROOT
from gdvm.server.access import Visitor
from gdvm.ui import shell

SERVER = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text("utf-8"))["server"]


@pytest.mark.parametrize(
    ("is_teacher", "served", "megabytes", "words"),
    [
        (True, SERVER["maxUploadSize"], 2000, "2 GB"),
        (False, SERVER["maxUploadSize"], 20, "20 MB"),
        (True, 50, 50, "50 MB"),
    ],
)
def test_the_uploader_and_the_page_give_what_the_server_takes(
    opened, monkeypatch, is_teacher, served, megabytes, words
):
    option = st.get_option
    monkeypatch.setattr(
        st, "get_option", lambda key: served if key == "server.maxUploadSize" else option(key)
    )
    monkeypatch.setattr(shell, "visitor", lambda: Visitor("uploader", is_teacher))
    app = opened("data")
    assert [element.proto.max_upload_size_mb for element in app.get("file_uploader")] == [megabytes]
    assert any(element.value.startswith(f"Up to {words} in an upload") for element in app.caption)
