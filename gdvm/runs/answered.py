"""The runs that answers to the lessons refer to. A hand-in replays them, so they must stay."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NotRequired, TypedDict

from gdvm.runs.store import Store, is_id
from gdvm.storage import files, migrations
from gdvm.storage.reader import DamagedError, Format


class _Attempt(TypedDict):
    run: NotRequired[str]


class _LessonWork(TypedDict):
    trials: NotRequired[dict[str, list[_Attempt]]]


class _Worksheet(TypedDict):
    """The part of a worksheet's file that names runs. lessons/worksheet.py reads all of it."""

    lessons: dict[str, _LessonWork]


FORMAT = Format(_Worksheet, version=2, migrate=migrations.worksheet)


@lru_cache(4096)
def _run_ids(path: Path, _stamp: tuple[int, ...]) -> frozenset[str]:
    lessons = FORMAT.read(path)["lessons"].values()
    steps = (attempts for work in lessons for attempts in work.get("trials", {}).values())
    return frozenset(attempt.get("run", "") for attempts in steps for attempt in attempts)


def run_ids(store: Store) -> set[str]:
    """The runs in anyone's answers. Raises InputError if a newer version wrote some answers."""
    runs: set[str] = set()
    for path, stat in files.newest_first(store.root / "answers", ".json"):
        with suppress(OSError, DamagedError):  # The folder also holds wordings.json.
            runs |= _run_ids(path, (stat.st_ino, stat.st_mtime_ns, stat.st_size))
    return set(filter(is_id, runs))
