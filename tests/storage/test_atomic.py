from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from gdvm.storage import atomic


@pytest.mark.parametrize(
    ("platform", "refusals", "left"),
    [("win32", 3, b"new"), ("win32", 1000, b"old"), ("linux", 1, b"old")],
)
def test_windows_waits_a_while_for_a_file_that_is_open_elsewhere(
    tmp_path, monkeypatch, platform, refusals, left
):
    (path := tmp_path / "file").write_bytes(b"old")
    pauses, replace = [], Path.replace

    def held_open(source, target):
        if len(pauses) < refusals:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(Path, "replace", held_open)
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(atomic, "time", SimpleNamespace(sleep=pauses.append))
    outcome = pytest.raises(PermissionError) if left == b"old" else nullcontext()
    with outcome, atomic.replacing(path) as file:
        file.write(b"new")
    assert [entry.read_bytes() for entry in tmp_path.iterdir()] == [left]
    assert sum(pauses) < 2
