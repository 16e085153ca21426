import errno
import io
from pathlib import Path

import pytest

from gdvm.storage import files
from gdvm.storage.reader import Format


def test_a_write_that_fills_the_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    files.write_record(tmp_path / "a.json", {"value": 1})

    class Filling(io.FileIO):
        def write(self, content):
            super().write(content[:4])
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space") as caught:
        patch.setattr(Path, "open", lambda path, mode: Filling(path, mode))
        files.write_record(tmp_path / "a.json", {"value": 2})
    assert "is full. Free some space" in files.explain(caught.value, tmp_path)
    assert [Format(dict).read(path) for path in tmp_path.iterdir()] == [{"value": 1}]
