"""The lessons that ship with the app, and those that a teacher has added."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gdvm import paths
from gdvm.errors import InputError
from gdvm.lessons import directives, reader
from gdvm.lessons.lesson import Lesson
from gdvm.lessons.quantities import Settings

SHIPPED = paths.ASSETS / "lessons"
# Links with these numbers have always led to the shipped lessons. Higher ones were free to take.
_KEPT_NUMBERS = tuple("1234567")
_MISNAMED = re.compile(r"(.+?)\.(md\.(txt|rtf|docx)|markdown)", re.IGNORECASE)


class Library(NamedTuple):
    lessons: dict[str, Lesson]
    faults: dict[str, str]
    """Why each file that does not open does not, by the name that its lesson would have."""

    @property
    def titles(self) -> dict[str, str]:
        """By name, for a menu. No two are alike."""
        titles: dict[str, str] = {}
        for name, lesson in self.lessons.items():
            title = lesson.heading + f" ({lesson.minutes} min)" * bool(lesson.minutes)
            titles[name] = f"{title} ({name})" if title in titles.values() else title
        return titles

    def find(self, name: str) -> Lesson:
        """By its file's name, or by its number alone."""
        if name in self.lessons:
            return self.lessons[name]
        if name in self.faults:
            raise InputError(self.faults[name])
        numbered = [lesson for lesson in self.lessons.values() if name and lesson.number == name]
        is_kept = name in _KEPT_NUMBERS
        first = [one for one in numbered if (SHIPPED / f"{one.name}.md").exists() == is_kept]
        if len(numbered := first or numbered) != 1:
            names = ", ".join(lesson.name for lesson in numbered or self.lessons.values())
            raise InputError(f"{name[:60]!r} does not name one lesson. Choose from {names}.")
        return numbered[0]


@lru_cache(64)
def _read(path: Path, _stamp: object) -> Lesson:
    return reader.read(path)


def _stamp(path: Path) -> object:
    try:
        stat = path.stat()
    except OSError:  # Reading it says why.
        return None
    return path.name, stat.st_mtime_ns, stat.st_size


def order(name: str) -> tuple[float, str]:
    number = re.match(r"\d+", name)
    return float(number[0] if number else "inf"), name


def load(*folders: Path) -> Library:
    """A teacher's file takes the place of a shipped one of its name. Edits show at once."""
    folders = folders or (SHIPPED, paths.home() / "lessons")
    found = [path for folder in folders for path in folder.glob("[!._~]*") if path.is_file()]
    files = {path.stem: path for path in found if path.suffix.lower() == ".md"}
    pictures = tuple(_stamp(path) for folder in folders for path in directives.pictures(folder))
    library = Library({}, {})
    for path in found:
        if meant := _MISNAMED.fullmatch(path.name):
            library.faults[meant[1]] = (
                f"{path.name} is not read as a lesson. Save it as plain text named {meant[1]}.md."
            )
    for name in sorted(files, key=order):
        try:
            library.lessons[name] = _read(files[name], (_stamp(files[name]), pictures))
        except InputError as error:
            library.faults[name] = str(error)
    return library


def recorded() -> list[Settings]:
    """The settings that the shipped lessons' live views start from, for the Lab's link."""
    steps = (step for lesson in load(SHIPPED).lessons.values() for step in lesson.steps)
    return [s.experiment.settings for s in steps if s.experiment and s.experiment.kind == "try"]
