"""One person's answers and experiments, kept in `answers/<person>.json` of the store."""

import math
import secrets
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TypedDict

from gdvm.lessons.clouds import Clouds
from gdvm.lessons.quantities import UNSET, Settings
from gdvm.spec import kl_weight
from gdvm.storage import files, migrations
from gdvm.storage.reader import DamagedError, Format, NewerFormatError

LONGEST_ANSWER = 4000
LONGEST_NAME = 100
_SEEDS = 999_999
_MOST_ATTEMPTS = 20  # For one step. The oldest are dropped.


@dataclass(frozen=True)
class Attempt:
    """One finished attempt at an experiment."""

    settings: Settings
    values: dict[str, float]
    run: str = ""
    """The id of the run, or the name of the recording."""
    is_recording: bool = False
    clouds: Clouds | None = None

    def matches(self, other: "Attempt", apart_from: Collection[str] = ()) -> bool:
        """Whether the two were made with the same settings."""
        free = dict.fromkeys(apart_from)
        return UNSET | self.settings | free == UNSET | other.settings | free


def comparable(attempts: Sequence[Attempt], controls: Collection[str]) -> list[Attempt]:
    """The attempts that may share a table, a plot or a sentence with the last.

    A recording and a run of this machine differ by rounding, so they never do.
    """
    current = with_current_settings(attempts, controls)
    return [attempt for attempt in current if attempt.is_recording == attempts[-1].is_recording]


def with_current_settings(attempts: Sequence[Attempt], controls: Collection[str]) -> list[Attempt]:
    """The attempts that differ from the last only by what the student's controls change.

    The others were made before the lesson's settings or the Lab's defaults changed.
    """

    def is_current(attempt: Attempt, last: Attempt) -> bool:
        old, new = UNSET | attempt.settings, UNSET | last.settings
        carried_beta = kl_weight.carried(old["beta"], old["latent_dim"], new["latent_dim"])
        is_carried = math.isclose(carried_beta, new["beta"], rel_tol=1e-4)
        return attempt.matches(last, [*controls, "beta"] if is_carried else controls)

    return [attempt for attempt in attempts if is_current(attempt, attempts[-1])]


@dataclass
class LessonWork:
    """One person's work on one lesson. Answers are keyed by question, and the rest by step."""

    answers: dict[str, str] = field(default_factory=dict)
    trials: dict[str, list[Attempt]] = field(default_factory=dict)
    """The attempt that was shown last comes last."""
    explained: list[str] = field(default_factory=list)
    controls: dict[str, Settings] = field(default_factory=dict)
    """Where the student left the controls, even if that run never finished."""
    settled: list[str] = field(default_factory=list)
    """The predictions that became final when the teacher revealed their answer."""


class _WorksheetRecord(TypedDict):
    name: str
    lessons: dict[str, LessonWork]
    id: str
    cohort: str
    reached: dict[str, list[str]]


_FORMAT = Format(_WorksheetRecord, version=2, migrate=migrations.worksheet)


class Worksheet:
    """A person's work, shared by their tabs. If a write fails, it stays in memory and says so."""

    def __init__(self, root: Path, person: str) -> None:
        self._path = root / "answers" / f"{person}.json"
        self._lock = threading.Lock()
        self._lessons: dict[str, LessonWork] = {}
        self._saves = True
        self.typed_name = self.problem = self._id = self.cohort = ""
        self.reached: dict[str, list[str]] = {}
        self.changed = datetime.now(UTC)
        try:
            record = _FORMAT.read(self._path)
            self.typed_name, self._lessons = record["name"], record["lessons"]
            self._id, self.cohort = record["id"], record["cohort"]
            self.reached = record["reached"]
            self.changed = datetime.fromtimestamp(self._path.stat().st_mtime, UTC)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except DamagedError:
            self._path.replace(self._path.with_suffix(".damaged"))
            self.problem = "Your earlier answers were damaged, and have been set aside."
        except (NewerFormatError, OSError):
            self._saves = False
            self.problem = (
                "Your earlier answers cannot be opened; a newer GDVM Lab may have written them. "
                "They are left as they are. Hand in your new ones before the app stops."
            )

    @property
    def name(self) -> str:
        """The tidied name. The text field shows `typed_name`, so that spaces can be typed."""
        return " ".join(self.typed_name.split())

    @property
    def id(self) -> str:
        """A random id. It tells namesakes apart, and a copy of a handed-in file from new work."""
        with self._lock:
            if not self._id:
                self._id = secrets.token_hex(8)
                self._save()
            return self._id

    @property
    def seed(self) -> int:
        """The person's own seed, for the lessons that ask for one."""
        return 1 + int(files.name_for(self.id), 16) % _SEEDS

    def _save(self) -> None:
        if not self._saves:
            return
        lessons = {name: asdict(progress) for name, progress in self._lessons.items()}
        record: dict[str, object] = {"name": self.typed_name, "id": self._id, "lessons": lessons}
        record |= {"cohort": self.cohort, "reached": self.reached}
        try:
            files.write_record(self._path, {"format": _FORMAT.version} | record)
            self.problem = ""
        except OSError as error:
            self.problem = (
                f"Your answers cannot be saved: {error.strerror}. Hand in before the app stops."
            )

    def progress(self, lesson: str) -> LessonWork:
        """The work on a lesson. An edit replaces the object, so it never changes while read."""
        return self._lessons.get(lesson, LessonWork())

    @contextmanager
    def _editing(self, lesson: str) -> Iterator[LessonWork]:
        with self._lock:
            yield (edited := deepcopy(self.progress(lesson)))
            if edited != self.progress(lesson):
                self._lessons[lesson], self.changed = edited, datetime.now(UTC)
                self._save()

    def sign(self, name: str) -> None:
        with self._lock:
            self.typed_name = name[:LONGEST_NAME]
            self._save()

    def answer(self, lesson: str, question: str, text: str) -> None:
        with self._editing(lesson) as progress:
            progress.answers[question] = text[:LONGEST_ANSWER]

    def settle(self, lesson: str, question: str) -> None:
        """Make the answer final, if there is one."""
        with self._editing(lesson) as progress:
            if progress.answers.get(question) and question not in progress.settled:
                progress.settled.append(question)

    def reach(self, lesson: str, step: str, cohort: str) -> None:
        """Note that the student, who belongs to this class, has the step on screen."""
        with self._lock:
            if step not in (steps := self.reached.get(lesson, [])) or cohort != self.cohort:
                self.reached = self.reached | {lesson: [*dict.fromkeys([*steps, step])]}
                self.cohort = cohort
                self._save()

    def record(self, lesson: str, step: str, attempt: Attempt) -> None:
        """Store an attempt. It replaces an earlier one with the same settings."""
        if self.progress(lesson).trials.get(step, [])[-1:] == [attempt]:
            return
        with self._editing(lesson) as progress:
            others = [
                other for other in progress.trials.get(step, []) if not other.matches(attempt)
            ]
            progress.trials[step] = [*others, attempt][-_MOST_ATTEMPTS:]

    def keep_controls(self, lesson: str, step: str, controls: Settings) -> None:
        if self.progress(lesson).controls.get(step, {}) != controls:
            with self._editing(lesson) as progress:
                progress.controls[step] = controls

    def explain(self, lesson: str, step: str) -> None:
        if step not in self.progress(lesson).explained:
            with self._editing(lesson) as progress:
                progress.explained.append(step)

    def clear(self, lesson: str) -> None:
        with self._lock:
            self._lessons.pop(lesson, None)
            self._save()
