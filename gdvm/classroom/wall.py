"""The class's results, a point for each run."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from gdvm.data import catalogue, own
from gdvm.errors import InputError
from gdvm.runs.arm import Arm, Run
from gdvm.runs.scheduler import Scheduler
from gdvm.spec.arms import BASELINE
from gdvm.spec.recipe import phrases
from gdvm.storage import files
from gdvm.storage.reader import Format, StoredFileError
from gdvm.training import presets
from gdvm.training.recipe import Recipe
from gdvm.views import points
from gdvm.views.wire import Json

_MOST_RUNS = 1000


class _WallRecord(TypedDict):
    runs: list[str]


def describe(recipe: Recipe) -> str:
    """A label with the data, the sizes and every other changed setting except β and the seed.

    Runs with the same label can be compared.
    """
    if own.is_own(recipe.data):
        return "Own data"  # The page is projected, and an upload's name is private.
    defaults = Recipe(**presets.preset("live", recipe.data, recipe.n_train)).resolved().to_dict()
    left_out = ("variant", "beta", "beta_events", "seed", "latent_dim")
    others = {
        n: v for n, v in recipe.to_dict().items() if n not in left_out and v != defaults.get(n)
    }
    sizes = [f"{recipe.n_train:,} examples", f"{recipe.latent_dim}-D"]
    return ", ".join([catalogue.title(recipe.data), *sizes, *phrases(others)])


class Wall:
    def __init__(self, folder: Path, scheduler: Scheduler) -> None:
        self._path, self._scheduler = folder / "wall.json", scheduler
        self._lock = threading.Lock()
        self._runs: dict[str, None] = {}
        self._points: dict[str, Json | None] = {}
        self._viewed: set[str] = set()
        with suppress(OSError, StoredFileError):
            self._runs = dict.fromkeys(Format(_WallRecord).read(self._path)["runs"])

    def add(self, run: Run) -> None:
        """Put a run on the wall, unless its data is private or its β was steered."""
        profile, with_beta = run.profile, [arm for arm in run.arms if arm.profile.kind.has_beta]
        if own.is_own(profile.data) or len(profile.beta_history) > 1:
            return
        if profile.points.stage == "live" and with_beta == [run.arms[-1]]:
            with self._lock:
                self._viewed.add(run.id)
                if run.id not in self._runs:
                    self._save([*self._runs, run.id][-_MOST_RUNS:])

    def notice(self, run: Run) -> None:
        """Note that someone is viewing the run, so that its point is computed again."""
        with self._lock:
            if run.id in self._runs:
                self._viewed.add(run.id)

    def clear(self) -> None:
        with self._lock:
            self._save([])

    def points(self) -> list[Json]:
        """Held-out scores of the runs that have finished or are training."""
        with self._lock:
            viewed, self._viewed = self._viewed, set()
        # Sliders leave hundreds of abandoned runs behind. They have no point until viewed again.
        settled = {
            name: point
            for name, point in self._points.items()
            if (point["done"] if point else name not in viewed)
        }
        self._points = {
            name: settled[name] if name in settled else self._point(name) for name in self._runs
        }
        return [point for point in self._points.values() if point]

    def _save(self, names: list[str]) -> None:
        self._runs = dict.fromkeys(names)
        self._viewed &= self._runs.keys()
        with suppress(OSError):  # The wall then lasts until a restart, and no run is held up.
            files.write_record(self._path, {"runs": names})

    def _point(self, name: str) -> Json | None:
        try:
            run = self._scheduler.store.run(name)
            if not (scores := self._scores(run.arms[-1])):
                return None
            recipe, plain = run.recipe, run.recipe.as_variant(BASELINE)
            baseline = next((self._scores(arm) for arm in run.arms if arm.recipe == plain), None)
            return scores | {
                "id": name,
                "beta": recipe.beta,
                "seed": recipe.seed,
                "group": describe(recipe),
                "baseline": baseline if baseline and baseline["done"] else None,
                "done": scores["done"] and (baseline is None or baseline["done"]),
            }
        except (InputError, OSError, KeyError):  # It has been deleted, or its data set has.
            return None

    def _scores(self, arm: Arm) -> Json | None:
        status = self._scheduler.status(arm)
        if not status.frames or not (status.state in ("done", "training") or status.place):
            return None
        metrics = self._scheduler.store.frame(arm, arm.steps[status.frames - 1]).metrics
        return {
            "accuracy": metrics[points.of(arm.recipe).task.metric],
            "separation": metrics["silhouette"],
            "done": status.state == "done",
        }
