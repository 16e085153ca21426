"""The text of the user's own study files: that of each started study, and the one being edited."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from gdvm.errors import InputError
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.studies.grid import library, results
from gdvm.studies.grid.study import Settings, Study


class _Text(TypedDict):
    text: str


_FORMAT = Format(_Text)


def _path(store: Store, study: Study | None) -> Path:
    name = files.name_for(study.to_dict()) if study else "draft"
    return results.folder(store) / "files" / f"{name}.json"


def _read(store: Store, study: Study | None) -> str | None:
    with suppress(OSError, InputError):
        return _FORMAT.read(_path(store, study))["text"]
    return None


def keep(store: Store, text: str, study: Study | None = None) -> None:
    """Store the text that `study` was read from. Without a study, store it as the draft."""
    with files.writing_to(store.root, InputError):
        files.write_record(_path(store, study), {"text": text})


def draft(store: Store) -> str:
    return _read(store, None) or library.TEMPLATE


def text_of(store: Store, study: Study) -> str:
    """The study's file as it was written, or else one that gives the same study."""
    return _read(store, study) or _as_toml(study)


def remove(store: Store, study: Study) -> None:
    _path(store, study).unlink(missing_ok=True)


def _assignments(table: Settings) -> str:
    # The strings, numbers and lists of JSON are also valid TOML.
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in table.items()
        if value is not None
    )


def _as_toml(study: Study) -> str:
    keys = study.to_dict()
    tables = [("[settings]", keys.pop("settings")), ("[vary]", keys.pop("vary"))]
    tables += [("[[search]]", grid) for grid in keys.pop("search")]
    sections = (f"{heading}\n{_assignments(table)}" for heading, table in tables if table)
    return "\n".join([_assignments(keys), *sections])
