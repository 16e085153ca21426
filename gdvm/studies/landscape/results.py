"""A data set's landscape as it is stored: each tuned arm's settings and its test scores by seed."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from gdvm.data import own
from gdvm.runs.store import Store
from gdvm.spec.arms import METHOD
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.studies.grid.results import RECORDED
from gdvm.studies.grid.study import Settings

SHIPPED = RECORDED / "landscapes"
SHIPPED_DATA = ("mnist-small", "fashion-small")


@dataclass(frozen=True)
class TunedArm:
    kind: str
    """"gdvm", "cnn", or the setting that makes a rival of the CNN, such as "dropout"."""
    n_train: int
    latent_dim: int
    settings: Settings
    """GDVM's β, and the rate, schedule and strength that were chosen on validation data."""
    validation: float | None
    """The mean validation score of that choice. None if every choice diverged."""
    test: dict[str, list[float | None]]
    """For each metric, a value per seed. It is None where the seed diverged."""
    rate: float | None = None
    distortion: float | None = None
    """A GDVM's place on the information plane: that of its first seed, on the Lab's points."""

    def by_seed(self, metric: str) -> dict[int, float]:
        values = enumerate(self.test.get(metric, ()))
        return {seed: value for seed, value in values if value is not None}


@dataclass(frozen=True)
class Landscape:
    data: str
    task: str
    weights: list[float]
    """The values of β ÷ d. Each size and dimension has a GDVM for each, in this order."""
    arms: list[TunedArm]
    hardware: str
    fingerprint: str
    training_version: int

    @property
    def sizes(self) -> list[int]:
        return sorted({arm.n_train for arm in self.arms})

    @property
    def dimensions(self) -> list[int]:
        return sorted({arm.latent_dim for arm in self.arms})

    @property
    def opponents(self) -> list[str]:
        """The kinds of arm that GDVM is compared with. The CNN comes first."""
        return list(dict.fromkeys(arm.kind for arm in self.arms if arm.kind != METHOD))

    def select(self, kind: str, n_train: int, latent_dim: int) -> list[TunedArm]:
        """GDVM has an arm for each weight here, and every other kind has one."""
        place = kind, n_train, latent_dim
        return [arm for arm in self.arms if (arm.kind, arm.n_train, arm.latent_dim) == place]

    def write(self, path: Path) -> None:
        files.write_record(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        return Format(cls, "Run `gdvm study --landscape` on its data again.", cls._check).read(path)

    def _check(self) -> None:
        if not self.opponents:
            raise ValueError("it has no arm to compare GDVM with")
        counts = {METHOD: len(self.weights)} | dict.fromkeys(self.opponents, 1)
        for size in self.sizes:
            for dimension in self.dimensions:
                if any(len(self.select(kind, size, dimension)) != counts[kind] for kind in counts):
                    raise ValueError(f"it lacks an arm with {size} examples in {dimension}-D")


def folder(store: Store, data: str) -> Path:
    """The landscape's folder, apart from the public studies. All forms of an upload share it."""
    return store.root / "landscapes" / (own.base(data) if own.is_own(data) else data)


def path(store: Store, data: str) -> Path:
    return folder(store, data) / f"{data}.json"


@lru_cache(maxsize=8)
def _read_once(file: Path, _modified: int) -> Landscape:
    return Landscape.read(file)


def shipped(data: str) -> Landscape:
    return _read_once(SHIPPED / f"{data}.json", 0)


def find(store: Store, data: str, fingerprint: str) -> Landscape | None:
    """The landscape that was computed here on these examples, or else the one that ships."""
    for file in (path(store, data), SHIPPED / f"{data}.json"):
        if file.is_file():
            landscape = _read_once(file, file.stat().st_mtime_ns)
            if landscape.fingerprint == fingerprint:
                return landscape
    return None
