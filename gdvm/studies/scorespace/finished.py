"""Finished score-space studies: those that ship with the project, and those in the store."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.files import Record
from gdvm.storage.reader import Format, StoredFileError
from gdvm.studies.grid import results
from gdvm.studies.scorespace import tables

RECORDED = results.RECORDED / "score-spaces"


class SplitRecord(TypedDict):
    n_train: int
    n_test: int
    models: list[list[Any]]
    rows: dict[str, list[Any]]


class _ResultsRecord(TypedDict):
    title: str
    fields: list[str]
    splits: list[SplitRecord]


FORMAT = Format(_ResultsRecord, "Run the study again to rebuild it.")
_WITH_EVERY_ROW = replace(FORMAT, check=lambda study: tables.records(dict(study)))


def _folder(store: Store) -> Path:
    return results.folder(store) / "score-spaces"


@cache
def recorded() -> dict[str, Record]:
    paths = sorted(RECORDED.glob("*.json"))
    return {f"score-spaces-{path.stem}": dict(FORMAT.read(path)) for path in paths}


def stored(store: Store, limit: int = 50) -> dict[str, Record]:
    """The store's studies by id, newest first. Those that cannot be read are left out."""
    studies = {}
    for path, _ in files.newest_first(_folder(store), ".json")[:limit]:
        with suppress(StoredFileError, OSError):
            studies[path.stem] = dict(_WITH_EVERY_ROW.read(path))
    return studies


def add(store: Store, study: Record) -> str:
    """Store the study, and return its id."""
    name = files.name_for(study)
    with files.writing_to(store.root):
        files.write_record(_folder(store) / f"{name}.json", study)
    return name


def delete(store: Store, name: str) -> None:
    (_folder(store) / f"{name}.json").unlink(missing_ok=True)
