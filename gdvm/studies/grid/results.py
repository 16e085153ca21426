"""A study's per-seed results: all that its tables and figures are made from."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from gdvm.errors import InputError
from gdvm.paths import ASSETS
from gdvm.runs.store import Store
from gdvm.spec.recipe import DEFAULTS
from gdvm.spec.tasks import TASKS
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.studies.grid.study import Settings, Study
from gdvm.training.frames import Metrics

RECORDED = ASSETS / "results"


@dataclass(frozen=True)
class StudyTrial:
    """One model of one cell: a candidate in the search, or the final one for a seed."""

    cell: Settings
    final: bool
    seed: int
    choice: Settings
    """The searched settings, as this model has them."""
    recipe: Settings
    validation: list[tuple[int, Metrics]] = field(default_factory=list)
    """(epoch, scores) at the epochs that may be chosen. Empty for a final trial."""
    test: Metrics | None = None
    """The test scores, which only a final trial has."""
    error: str | None = None
    curve: list[tuple[int, float]] = field(default_factory=list)
    """(epoch, validation score) at every frame. Empty for a final trial."""

    @cached_property
    def key(self) -> str:
        return files.name_for(self.cell, self.final, self.seed, self.choice)

    def setting(self, name: str) -> Any:
        return self.recipe.get(name, DEFAULTS[name])


class Sketch(NamedTuple):
    """A 2-D projection of the latent space of a cell's first seed."""

    cell: Settings
    x: list[float]
    y: list[float]
    labels: list[int]
    note: str


@dataclass
class Results:
    study: Study
    task: str
    classes: list[str]
    device: tuple[str, str]
    hardware: str
    trials: list[StudyTrial] = field(default_factory=list)
    sketches: list[Sketch] = field(default_factory=list)
    complete: bool = False
    version: int = 1
    """The version of the training code."""
    fingerprint: str = ""
    """The fingerprint of the data. Older files lack it."""

    @property
    def metrics(self) -> tuple[str, ...]:
        """The task's scores. Settings are chosen by the first of them."""
        return TASKS[self.task].scores

    def of(self, cell: Settings, *, final: bool) -> list[StudyTrial]:
        trials = (trial for trial in self.trials if trial.cell == cell and trial.final == final)
        return sorted(trials, key=lambda trial: trial.seed)

    def sketch(self, cell: Settings) -> Sketch | None:
        return next((sketch for sketch in self.sketches if sketch.cell == cell), None)

    def write(self, path: Path) -> None:
        files.write_record(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        return Format(cls, "Run the study again to rebuild it.", cls._check).read(path)

    def _check(self) -> None:
        validated = [scores for trial in self.trials for _, scores in trial.validation]
        for scores in validated + [trial.test for trial in self.trials if trial.test]:
            if missing := {*self.metrics, "loss"} - scores.keys():
                raise ValueError(f"a trial has no {min(missing)}")


def folder(store: Store) -> Path:
    return store.root / "studies"


@cache
def recorded() -> dict[str, Results]:
    """The results that ship with the project, named after their presets."""
    return {path.stem: Results.read(path) for path in sorted(RECORDED.glob("*.json"))}


@lru_cache(maxsize=64)
def _as_last_written(path: Path, _stamp: tuple[int, ...]) -> Results:
    return Results.read(path)


def stored(store: Store, limit: int | None = 50) -> dict[str, Results]:
    """The store's readable studies by id, newest first. They are cached, so do not change them."""
    studies = {}
    for path, stat in files.newest_first(folder(store), ".json")[:limit]:
        with suppress(InputError, OSError):
            studies[path.stem] = _as_last_written(
                path, (stat.st_ino, stat.st_mtime_ns, stat.st_size)
            )
    return studies
