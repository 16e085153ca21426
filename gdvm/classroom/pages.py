"""The app's pages, and which of them the teacher has opened to students."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from gdvm.errors import InputError, check_choice
from gdvm.storage import files
from gdvm.storage.reader import Format

TITLES = {
    "lab": "Lab",
    "explore": "Explore",
    "lessons": "Lessons",
    "studies": "Studies",
    "data": "Data",
    "runs": "Runs",
    "score_spaces": "Score spaces",
}
_OPEN_BY_DEFAULT = ("lab", "explore", "lessons")
OPENED_BY_LESSONS = ("score_spaces",)
"""Pages that are a lesson's experiment. A student who has reached a link to one can follow it."""


class _PagesRecord(TypedDict):
    pages: list[str]


_FORMAT = Format(_PagesRecord)


def closed(page: str) -> str:
    """What a student is told of a page that is not open."""
    return f"Your teacher has not opened the {TITLES[page]} page to this class."


class OpenPages:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "pages.json"
        stored = _FORMAT.find(self._path)
        self.names = [name for name in TITLES if stored and name in stored["pages"]] or [
            *_OPEN_BY_DEFAULT
        ]

    def choose(self, names: Iterable[str]) -> None:
        chosen = {check_choice("A page", name, TITLES) for name in names}
        if not chosen:
            raise InputError("Students need at least one page.")
        ordered = [name for name in TITLES if name in chosen]
        with files.writing_to(self._path.parents[1], InputError):
            files.write_record(self._path, {"pages": ordered})
        self.names = ordered
