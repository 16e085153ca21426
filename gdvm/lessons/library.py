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
COURSE = (
    "1-overfitting",
    "2-clouds",
    "3-vae",
    "4-beta",
    "5-where-it-helps",
    "6-uncertainty",
    "7-the-paper",
)
"""In a link, their numbers mean these lessons. Other numbers mean a teacher's lesson first."""
_MISNAMED = re.compile(r"(.+?)\.(md\.(txt|rtf|docx)|markdown)", re.IGNORECASE)


class Library(NamedTuple):
    lessons: dict[str, Lesson]
    faults: dict[str, str]
    """The error of each file that does not open, by the name that its lesson would have."""

    @property
    def titles(self) -> dict[str, str]:
        """Each lesson's title for a menu, by the lesson's name. No two titles are alike."""
        titles: dict[str, str] = {}
        for name, lesson in self.lessons.items():
            title = f"{lesson.heading} ({lesson.minutes} min)" if lesson.minutes else lesson.heading
            titles[name] = f"{title} ({name})" if title in titles.values() else title
        return titles

    def for_students(self) -> "Library":
        """The library without the words of its faults, which may quote a withheld answer."""
        notice = "This lesson is closed until your teacher has mended its file."
        return self._replace(faults=dict.fromkeys(self.faults, notice))

    def find(self, name: str) -> Lesson:
        """Find a lesson by its file's name, or by its number alone."""
        if name in self.lessons:
            return self.lessons[name]
        if name in self.faults:
            raise InputError(self.faults[name])
        numbered = [lesson for lesson in self.lessons.values() if name and lesson.number == name]
        in_course = [lesson for lesson in numbered if lesson.name in COURSE]
        added = [lesson for lesson in numbered if not (SHIPPED / f"{lesson.name}.md").exists()]
        if len(numbered := in_course or added or numbered) != 1:
            names = ", ".join(lesson.name for lesson in numbered or self.lessons.values())
            raise InputError(f"{name[:60]!r} does not name one lesson. Choose from {names}.")
        return numbered[0]


@lru_cache(64)
def _read(path: Path, _stamp: object) -> Lesson | str:
    """The lesson, or what is wrong with it. Neither is worked out again until the file changes."""
    try:
        return reader.read(path)
    except InputError as error:
        if isinstance(error.__context__, OSError):  # An editor may only have had it open.
            raise
        return str(error)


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
    """Read every lesson. A teacher's file replaces a shipped one of the same name."""
    folders = folders or (SHIPPED, paths.home() / "lessons")
    candidates = [path for folder in folders for path in folder.glob("[!._~]*") if path.is_file()]
    files = {path.stem: path for path in candidates if path.suffix.lower() == ".md"}
    pictures = tuple(_stamp(path) for folder in folders for path in directives.pictures(folder))
    library = Library({}, {})
    for path in candidates:
        if misnamed := _MISNAMED.fullmatch(path.name):
            library.faults[misnamed[1]] = (
                f"{path.name} is not read as a lesson. "
                f"Save it as plain text named {misnamed[1]}.md."
            )
    for name in sorted(files, key=order):
        try:
            lesson = _read(files[name], (_stamp(files[name]), pictures))
        except InputError as error:
            lesson = str(error)
        if isinstance(lesson, Lesson):
            library.lessons[name] = lesson
        else:
            library.faults[name] = lesson
    optional_last = sorted(library.lessons.items(), key=lambda named: named[1].is_optional)
    return library._replace(lessons=dict(optional_last))


def recorded() -> list[Settings]:
    """The settings that the shipped lessons' live views start from, for the Lab's link."""
    steps = (step for lesson in load(SHIPPED).lessons.values() for step in lesson.steps)
    return [s.experiment.settings for s in steps if s.experiment and s.experiment.kind == "try"]
