"""One person's log of answers and experiments, kept in `answers/<person>.json` of the store."""

import json
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from gdvm.errors import InputError
from gdvm.lessons import entries, first_keys
from gdvm.lessons.entries import Entry
from gdvm.lessons.identity import Ledger
from gdvm.lessons.work import Work
from gdvm.storage import answer_migrations, files
from gdvm.storage.reader import DamagedError, Format, NewerFormatError

_SEEDS = 999_999
_LARGEST_MEGABYTES = 20


class _Log(TypedDict):
    entries: list[dict[str, Any]]
    lacks_words: NotRequired[bool]


_FORMAT = Format(
    _Log,
    check=lambda log: entries.check(log["entries"]),
    version=3,
    migrate=answer_migrations.worksheet,
)


class Worksheet:
    """A person's log, shared by their tabs. If a write fails, it stays in memory and says so."""

    def __init__(self, root: Path, person: str, ledger: Ledger) -> None:
        self.person, self._path = person, root / "answers" / f"{person}.json"
        self._lock = threading.RLock()
        self._saves, self.problem, self._damage = True, "", ""
        self.is_saved = True
        self.entries: list[Entry] = []
        """In the order in which they arrived."""
        self.work = Work([])
        self.changed = 0
        """When the server last stored anything, in milliseconds since 1970."""
        try:
            log = _FORMAT.read(self._path)
            self.entries, self.work = log["entries"], Work(log["entries"])
            if log.get("lacks_words"):
                self.entries = first_keys.complete(self.entries, ledger, self.seed)
                self.work = Work(self.entries)
            self.changed = self._path.stat().st_mtime_ns // 10**6
        except (FileNotFoundError, NotADirectoryError):
            pass
        except DamagedError:
            self._path.replace(self._path.with_suffix(".damaged"))
            self.problem = self._damage = (
                "Your earlier answers were damaged, and have been set aside."
            )
        except (NewerFormatError, OSError):
            self._saves = False
            self.problem = (
                "Your earlier answers cannot be opened; a newer GDVM Lab may have written them. "
                "They are left as they are. Hand in your new ones before the app stops."
            )

    @property
    def name(self) -> str:
        return self.work.name

    @property
    def seed(self) -> int:
        """The person's own seed, for the lessons that ask for one."""
        return 1 + int(files.name_for(self.work.id), 16) % _SEEDS

    def begin(self, cohort: str) -> None:
        """Give the worksheet its id, and note that the person belongs to this class."""
        with self._lock:
            if not self.work.id:
                self.add("begun")
            if cohort != self.work.cohort:
                self.add("joined", cohort=cohort)

    def add(self, kind: str, **fields: object) -> None:
        """Add an entry, which comes last even if a student's clock is ahead."""
        with self._lock:
            entry = entries.new(kind, **fields)
            entry["time"] = max([entry["time"], *(e["time"] + 1 for e in self.work.entries[-1:])])
            self.append([entry])

    def append(self, added: Iterable[Entry]) -> None:
        """Add the entries whose ids are new. They must have passed `entries.check`."""
        with self._lock:
            known = {entry["id"] for entry in self.entries}
            unknown = {entry["id"]: entry for entry in added if entry["id"] not in known}
            if not unknown and self.is_saved:
                return
            log = [*self.entries, *unknown.values()]
            content = json.dumps({"format": _FORMAT.version, "entries": log}).encode()
            if len(content) > _LARGEST_MEGABYTES * 10**6:
                raise InputError(
                    f"Your answers would take over {_LARGEST_MEGABYTES} MB, which is the limit. "
                    "Hand in before you close this page."
                )
            self.entries, self.work, self.changed = log, Work(log), entries.now()
            self.is_saved = False
            if self._saves:
                self._save(content)

    def _save(self, content: bytes) -> None:
        try:
            files.write_bytes(self._path, content)
            self.is_saved, self.problem = True, self._damage
        except OSError as error:
            self.problem = (
                f"Your answers cannot be saved: {error.strerror}. Hand in before the app stops."
            )
