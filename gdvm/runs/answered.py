"""The runs that answers to the lessons refer to. A hand-in links to them, so they must stay."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NotRequired, TypedDict

from gdvm.runs.store import Store, is_id
from gdvm.storage import answer_migrations, files
from gdvm.storage.reader import DamagedError, Format

_MOST_RUNS = 20  # Of one step. A log never forgets a run, so the older ones may be evicted.
_arms_by_run: dict[Path, dict[str, list[str]]] = {}  # For each store.


class _Entry(TypedDict):
    """The part of an entry that names or erases runs. lessons/entries.py declares all of it."""

    id: str
    lesson: NotRequired[str]
    step: NotRequired[str]
    run: NotRequired[str]
    entries: NotRequired[list[str]]


class _Log(TypedDict):
    entries: list[_Entry]


FORMAT = Format(_Log, version=3, migrate=answer_migrations.worksheet)


@lru_cache(4096)
def _run_ids(path: Path, _stamp: tuple[int, ...]) -> frozenset[str]:
    entries = FORMAT.read(path)["entries"]
    erased = {name for entry in entries for name in entry.get("entries", [])}
    by_step: dict[object, dict[str, None]] = {}
    for entry in reversed(entries):
        if "run" in entry and entry["id"] not in erased:
            by_step.setdefault((entry.get("lesson"), entry.get("step")), {})[entry["run"]] = None
    return frozenset(run for runs in by_step.values() for run in [*runs][:_MOST_RUNS])


def run_ids(store: Store) -> set[str]:
    """The runs in anyone's answers. Raises InputError if a newer version wrote some answers."""
    runs: set[str] = set()
    for path, stat in files.newest_first(store.root / "answers", ".json"):
        with suppress(OSError, DamagedError):  # The folder also holds wordings.json.
            runs |= _run_ids(path, (stat.st_ino, stat.st_mtime_ns, stat.st_size))
    return set(filter(is_id, runs))


def arm_ids(store: Store) -> set[str]:
    """The arms of those runs. Each run is read once, since its id is a hash of its arms."""
    known, runs = _arms_by_run.setdefault(store.root, {}), run_ids(store)
    for run in runs:
        if not known.get(run):
            known[run] = store.arms_of(run)
    return {arm for run in runs for arm in known[run]}
