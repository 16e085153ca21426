"""The lessons that ship with the app, and those that a teacher has added."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gdvm import paths
from gdvm.errors import InputError
from gdvm.lessons import reader
from gdvm.lessons.lesson import Lesson
from gdvm.lessons.quantities import Settings

SHIPPED = paths.ASSETS / "lessons"


class Library(NamedTuple):
    lessons: dict[str, Lesson]
    faults: dict[str, str]
    """Why each file that does not open does not, by the name that its lesson would have."""

    def find(self, name: str) -> Lesson:
        """By its file's name, or by its number alone, which goes to a teacher's lesson first."""
        if name in self.lessons:
            return self.lessons[name]
        if name in self.faults:
            raise InputError(self.faults[name])
        numbered = [lesson for lesson in self.lessons.values() if name and lesson.number == name]
        added = [lesson for lesson in numbered if not (SHIPPED / f"{lesson.name}.md").exists()]
        if len(numbered := added or numbered) != 1:
            names = ", ".join(lesson.name for lesson in numbered or self.lessons.values())
            raise InputError(f"{name[:60]!r} does not name one lesson. Choose from {names}.")
        return numbered[0]


@lru_cache(64)
def _read(path: Path, _stamp: object) -> Lesson:
    return reader.read(path)


def _order(name: str) -> tuple[float, str]:
    number = re.match(r"\d+", name)
    return float(number[0] if number else "inf"), name


def load(*folders: Path) -> Library:
    """A teacher's file takes the place of a shipped one of its name. Edits show at once."""
    files = {
        path.stem: path
        for folder in folders or (SHIPPED, paths.home() / "lessons")
        for path in folder.glob("[!._~]*")
        if path.suffix.lower() == ".md" and path.is_file()
    }
    library = Library({}, {})
    for name in sorted(files, key=_order):
        try:
            stat = files[name].stat()
            library.lessons[name] = _read(files[name], (stat.st_mtime_ns, stat.st_size))
        except InputError as error:
            library.faults[name] = str(error)
    return library


def recorded() -> list[Settings]:
    """The settings that the shipped lessons' live views start from, for the Lab's link."""
    steps = (step for lesson in load(SHIPPED).lessons.values() for step in lesson.steps)
    return [s.experiment.settings for s in steps if s.experiment and s.experiment.kind == "try"]
