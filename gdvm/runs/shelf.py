"""One person's references to runs, and the names they gave them."""

import os
import re
import threading
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.runs import formats, prepared
from gdvm.runs.arm import Run
from gdvm.runs.recordings import shipped
from gdvm.runs.store import Store, is_id
from gdvm.storage import files
from gdvm.storage.reader import DamagedError, StoredFileError
from gdvm.training.recipe import Recipe

HOST = "host"
LONGEST_NAME = 80

LOCK = threading.RLock()
"""Held while deciding that nobody needs an arm, and while becoming someone who does."""


class Reference(NamedTuple):
    run: str
    name: str
    """Empty if the run has no name."""
    used: float
    folded: bool = False
    """Whether the person only passed through the run in the Lab or a lesson. Lists omit it."""
    kept: bool = False
    """Whether the run is safe from eviction even without a name."""


class ShelvedRun(NamedTuple):
    run: Run
    name: str
    used: float


def shelves(store: Store) -> list["Shelf"]:
    """Everyone's shelves, the host's first."""
    owners = {path.name for path in (store.root / "shelves").glob("*")} - {HOST}
    return [Shelf(store, owner) for owner in (HOST, *sorted(filter(_is_owner, owners)))]


def _is_owner(owner: str) -> bool:
    return bool(re.fullmatch(r"[\w-]{1,100}", owner, re.ASCII))


def _tidy(name: str) -> str:
    words = unicodedata.normalize("NFC", name).split()
    return "".join(c for c in " ".join(words) if unicodedata.category(c) not in ("Cc", "Cs"))


def _family(recipe: Recipe) -> Recipe:
    """What an arm shares with those trained beside it: at other seeds, or ahead at another β."""
    return replace(recipe, seed=0, beta=0.0)


class Shelf:
    """People share arms but not references, so deleting a run harms nobody else's.

    A run on nobody's shelf, as made from Python or before there were shelves, is the host's.
    """

    def __init__(self, store: Store, owner: str = HOST) -> None:
        if not _is_owner(owner):
            raise InputError(f"An owner’s id has only letters, digits, - and _; got {owner!r}.")
        self.store, self.owner = store, owner
        self._folder = store.root / "shelves" / owner

    def add(self, run: Run, name: str = "", *, folded: bool = False) -> None:
        """Put the run on top. It takes `name`, numbered if need be, unless it has one already.

        Only a run that is new to the shelf can be `folded`. Adding it without that unfolds it.
        """
        with LOCK:
            if not self._path(run.id).exists():
                self._claim(run, folded=folded)
            elif not folded:
                self.unfold(run.id)
            with suppress(OSError):  # A run that is there must open even on a full disk.
                os.utime(self._path(run.id))
            if _tidy(name) and not self.name(run.id):
                self.rename(run.id, self.free_name(name))

    def keep(self, run: Run, name: str = "") -> None:
        """Add the run, and keep its files until it is deleted."""
        with LOCK:
            self.add(run, name)
            files.write_record(self._path(run.id), {**self._record(run.id), "kept": True})

    def free_name(self, name: str) -> str:
        """The name, with a number after it if a run has it already."""
        name = _tidy(name)[: LONGEST_NAME - 6].rstrip()
        numbered = (f"{name} ({n})" if n > 1 else name for n in count(1))
        return next(candidate for candidate in numbered if not self._named(candidate))

    def unfold(self, run_id: str) -> None:
        """Have lists show the run from now on. It keeps its place."""
        with LOCK, suppress(OSError):
            if is_id(run_id) and self._record(run_id)["folded"]:
                self._write(run_id, "", self._path(run_id).stat().st_mtime)

    def holds(self, run_id: str) -> bool:
        if not is_id(run_id):
            return False
        if self._path(run_id).exists():
            return True
        return self.owner == HOST and bool(self.store.arms_of(run_id)) and not self._held(run_id)

    def name(self, run_id: str) -> str:
        return self._record(run_id)["name"]

    def rename(self, run_id: str, name: str) -> None:
        """Name the run. An empty name removes its name."""
        if len(name := _tidy(name)) > LONGEST_NAME:
            raise InputError(f"A name has {LONGEST_NAME} characters at most. Shorten it.")
        with LOCK:
            if not self.holds(run_id):
                raise InputError("That run is no longer among yours. Train it again to name it.")
            if name and self._named(name) not in (None, run_id):
                raise InputError(f"Another of your runs is called “{name}”. Choose another name.")
            used = next(
                reference.used for reference in self.references() if reference.run == run_id
            )
            self._write(run_id, name, used)

    def references(self) -> list[Reference]:
        """The shelf's references, the last used first."""
        references = [
            Reference(
                path.stem,
                record["name"],
                stat.st_mtime,
                record["folded"],
                record.get("kept", False),
            )
            for path, stat in files.newest_first(self._folder, ".json")
            if is_id(path.stem) and (record := self._record(path.stem))
        ]
        if self.owner == HOST:
            referenced = {path.stem for path in (self.store.root / "shelves").glob("*/*.json")}
            times = self.store.run_times()
            references += [
                Reference(run, "", used) for run, used in times.items() if run not in referenced
            ]
        return sorted(references, key=lambda reference: -reference.used)

    def latest(self) -> str | None:
        """The id of the run that was used last."""
        if self.owner == HOST:
            return next((reference.run for reference in self.references()), None)
        names = (path.stem for path, _ in files.newest_first(self._folder, ".json"))
        return next(filter(is_id, names), None)

    def entries(self, limit: int | None = None, *, folded: bool = True) -> list[ShelvedRun]:
        """All named runs and `limit` others, the last used first, less any that do not open.

        Without `folded`, a folded run is among them only if it is the one used last.
        """
        everything = enumerate(self.references())
        references = [
            reference
            for place, reference in everything
            if folded or not (place and reference.folded)
        ]
        named = self._opened([reference for reference in references if reference.name])
        others = islice(
            self._opened([reference for reference in references if not reference.name]), limit
        )
        return sorted([*named, *others], key=lambda entry: -entry.used)

    def find(self, text: str) -> Run:
        """The run with this id, this name, or an id that begins so."""
        if self.holds(text) or shipped.has_run(text):
            return self.store.run(text)
        if named := self._named(_tidy(text)):
            return self.store.run(named)
        matching = [
            reference.run for reference in self.references() if reference.run.startswith(text)
        ]
        if len(text) < 4 or not matching:
            raise InputError(
                f"You have no run with the id or name {text[:LONGEST_NAME]!r}. "
                "`gdvm runs` lists yours."
            )
        if len(matching) > 1:
            raise InputError(f"Several runs begin with {text}: {', '.join(matching)}. Choose one.")
        return self.store.run(matching[0])

    def remove(self, run_ids: Collection[str]) -> None:
        """Drop these references, and the files that nobody else, no study and no class needs."""
        store = self.store
        with LOCK:
            freed: set[str] = set()
            for run_id in filter(self.holds, run_ids):
                self._path(run_id).unlink(missing_ok=True)
                if not self._held(run_id):
                    freed.update(store.arms_of(run_id))
                    store.remove_run(run_id)
            families = set()
            for name in freed:
                with suppress(OSError, InputError):
                    families.add(_family(store.arm(name).recipe))
            with suppress(InputError):  # What a newer version wrote may need any of them.
                needed = {name for run_id in store.run_times() for name in store.arms_of(run_id)}
                for name in set(store.arm_ids()) - needed - prepared.arm_ids(store):
                    if self._can_delete(name, families, was_freed=name in freed):
                        store.remove_arm(name)

    def _record(self, run_id: str) -> formats.ReferenceRecord:
        try:
            return formats.REFERENCE.read(self._path(run_id))
        except FileNotFoundError:
            return {"name": "", "folded": False}
        except StoredFileError:  # It may have had a name, so it keeps a name's protection.
            return {"name": f"Run {run_id[:6]}", "folded": False}

    def _claim(self, run: Run, *, folded: bool) -> None:
        if self.owner != HOST and self.store.predates_shelves(run.id):
            host = Shelf(self.store)
            if host.holds(run.id):
                host.rename(run.id, host.name(run.id))
        files.write_record(self._path(run.id), {"name": "", "folded": folded})
        self.store.write_run(run)

    def _write(self, run_id: str, name: str, used: float) -> None:
        files.write_record(
            self._path(run_id), {**self._record(run_id), "name": name, "folded": False}
        )
        os.utime(self._path(run_id), (used, used))

    def _opened(self, references: list[Reference]) -> Iterator[ShelvedRun]:
        for run_id, name, used, *_ in references:
            with suppress(InputError):
                yield ShelvedRun(self.store.run(run_id), name, used)

    def _named(self, name: str) -> str | None:
        alike = (
            reference.run
            for reference in self.references()
            if reference.name.casefold() == name.casefold()
        )
        return next(alike, None) if name else None

    def _held(self, run_id: str) -> bool:
        return any(shelf._path(run_id).exists() for shelf in shelves(self.store))

    def _can_delete(self, name: str, families: Collection[Recipe], *, was_freed: bool) -> bool:
        """Whether to delete an arm that no run refers to.

        An unfinished one was still training when its run was deleted.
        """
        try:
            arm = self.store.arm(name)
        except (FileNotFoundError, DamagedError):
            return was_freed
        if arm.is_watched:  # Its loop, if that still runs, stops writing.
            return was_freed and not self.store.is_newer(arm)
        if arm.is_for_study or self.store.is_training(arm) or self.store.is_newer(arm):
            return False
        return _family(arm.recipe) in families or self.store.outcome(arm) is None

    def _path(self, run_id: str) -> Path:
        return self._folder / f"{run_id}.json"
