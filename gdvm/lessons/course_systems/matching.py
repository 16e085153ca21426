"""Find whose row of an exported gradebook a hand-in belongs to.

There are two witnesses: the file's name, in which a course system notes who sent it, and the name
that the student typed. A hand-in is matched only if they leave exactly one row. Nothing is matched
by likeness, since a wrong match gives someone another's mark.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

from gdvm.data.own.import_notes import listed
from gdvm.errors import InputError
from gdvm.lessons.course_systems.exported import BLACKBOARD, CANVAS, MOODLE_WORKSHEET, Exported

# Students know these. They do not know Canvas's "ID", which another's number might equal.
_TYPED_IDS = ("sis user id", "sis login id", "username", "student id", "id number", "email address")
_FROM_CANVAS = re.compile(r"(?:^|/)[^_/]*_(?:LATE_)?(\d+)_\d+_", re.IGNORECASE)
_FROM_MOODLE = re.compile(r"([^/]+?)_(\d+)_assignsubmission_")
_FROM_BLACKBOARD = re.compile(r"([^/]+?)_attempt_\d{4}(?:-\d\d){5}")


def _words(name: str) -> tuple[str, ...]:
    """A name's words, whatever their order, capitals and Latin accents."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold()))
    return tuple(sorted(re.sub(r"[,.()_\-–]", " ", plain).split()))


class Roster:
    """The students of an exported gradebook, indexed by what may name them."""

    def __init__(self, exported: Exported) -> None:
        self._exported = exported
        self._rows: dict[Hashable, set[int]] = defaultdict(set)
        for row in exported.students:
            name = exported.name(row)
            self._rows[_words(name)].add(row)
            for typed_id in exported.texts(row, *_TYPED_IDS):
                self._rows[typed_id.casefold()].add(row)
                self._rows[_words(f"{name} {typed_id}")].add(row)
            for username in exported.texts(row, "username"):
                self._rows["username", username.casefold(), None].add(row)
            for system_id in exported.texts(row, "id", "identifier"):  # As in "Participant 12".
                self._rows["id", re.sub(r"\D", "", system_id), None].add(row)

    def _senders(self, file: str) -> set[int] | None:
        """The rows that the file's name points to. None if no course system has named it."""
        system = self._exported.system
        if system == CANVAS:
            match = _FROM_CANVAS.search(file)
            return self._rows["id", match[1], None] if match else None
        if system == BLACKBOARD:
            if not (match := _FROM_BLACKBOARD.search(file)):
                return None
            parts = match[1].casefold().split("_")  # The title and the username may both hold a _.
            usernames = ("_".join(parts[first:]) for first in range(1, len(parts)))
            return set().union(*(self._rows["username", name, None] for name in usernames))
        if not (match := _FROM_MOODLE.search(file)):
            return None
        named = self._rows[_words(match[1])]
        return self._rows["id", match[2], None] if system == MOODLE_WORKSHEET else named

    def _listed(self, rows: set[int]) -> str:
        return listed(self._exported.name(row) for row in sorted(rows))

    def named(self, name: str) -> set[int]:
        """The rows that have this name or id."""
        return self._rows[_words(name)] | self._rows[name.casefold()] if _words(name) else set()

    def find(self, name: str, files: Sequence[str]) -> int:
        """The student's row. An InputError says why there is not exactly one."""
        named = self.named(name)
        senders = [rows for rows in map(self._senders, files) if rows is not None]
        if not all(senders):
            raise InputError("Whoever sent the file is not in this gradebook.")
        rows = set().union(*senders)
        if senders and not (sent_all := set.intersection(*senders)):
            raise InputError(f"The same work was sent by {self._listed(rows)}.")
        if senders and named and not sent_all & named:
            raise InputError(f"It was sent by {self._listed(rows)}, under another student's name.")
        if senders:
            rows = sent_all & named or sent_all
        if not (rows := rows or named):
            raise InputError("Nobody in the gradebook has this name or id.")
        if len(rows) > 1:
            raise InputError(f"It fits {len(rows)} students: {self._listed(rows)}.")
        return min(rows)
