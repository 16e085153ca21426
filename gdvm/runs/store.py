"""Runs, arms and frames on disk. docs/storage.md describes the files."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from safetensors.numpy import save

from gdvm import paths
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError
from gdvm.runs import formats, watched
from gdvm.runs.arm import Arm, Run
from gdvm.runs.recordings import shipped
from gdvm.storage import files
from gdvm.storage.cache import FOLDER as CACHE_FOLDER
from gdvm.storage.cache import Cache
from gdvm.storage.reader import DamagedError, NewerFormatError, StoredFileError
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from gdvm.training.frames import Frame
from gdvm.training.recipe import Recipe

_QUIET = 60  # Seconds without a sign of life, after which an arm is no longer in training.
_KILLED = "Its loop was killed, or has fallen silent. These are the frames up to then."


def is_id(name: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{16}", name))


def _checked(name: str) -> str:
    if not is_id(name):
        raise InputError("That is not a run's id, which has 16 of the characters 0–9 and a–f.")
    return name


class Store:
    """Several processes may use one store: whoever writes a file writes the same content.

    It also reads the recordings that ship with the app, as finished arms and runs.
    """

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or paths.home()
        self.checkpoints = Cache.section(self.root, "checkpoints")
        self.projections = Cache.section(self.root, "projections")
        self.live_projections = Cache.section(self.root, "live-maps")

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is sent the store opens the same folder."""
        return Store, (self.root,)

    def add_run(self, comparison: Comparison, device: Device, after: Run | None = None) -> Run:
        return self.add(Run.plan(comparison, device), after)

    def add(self, run: Run, after: Run | None = None) -> Run:
        """Record a planned run. Its arms take over what they share with those of `after`."""
        earlier = after.arms if after and not after.is_recorded else ()
        return self.join([self.record(arm, earlier) for arm in run.arms])

    def add_arm(self, recipe: Recipe, device: Device) -> Arm:
        return self.record(Arm.plan(recipe, device))

    def record(self, arm: Arm, earlier: Collection[Arm] = ()) -> Arm:
        """Record a planned arm. It is listed nowhere until a run refers to it."""
        try:
            return self.arm(arm.id)
        except (FileNotFoundError, DamagedError):
            alike = (old.id for old in earlier if old.history(0) == arm.history(0))
            arm = replace(arm, parent=next(alike, None))
            files.write_record(self._folder(arm.id) / "arm.json", arm.to_record())
            return arm

    def add_watched(
        self, record: formats.WatchedRecord, points: Dataset, total: int | None, *, has_scores: bool
    ) -> Arm:
        """Record an arm that someone's own loop trains. No two loops share one."""
        folder, (x, y) = self._folder(secrets.token_hex(8)), points.validation
        about = formats.PointsRecord(classes=points.classes, total=total, has_scores=has_scores)
        header = {"format": formats.POINTS.version, **about}
        files.write_arrays(folder / watched.POINTS, {"x": x, "y": y}, header)
        files.write_record(folder / watched.RECORD, record)
        return self.arm(folder.name)

    def join(self, arms: Sequence[Arm]) -> Run:
        """Record a run of stored arms whose frames show the same points."""
        run, names = Run.of(arms), [arm.id for arm in arms]
        path = self._run_path(run.id)
        if (record := formats.RUN.find(path)) and record["arms"] == names:
            with suppress(OSError):  # A run that is there must open even on a full disk.
                path.touch()
            return run
        self.write_run(run)
        return run

    def write_run(self, run: Run) -> None:
        """Record the run, and any of its arms that was deleted since it was planned."""
        for arm in run.arms:
            if not (arm.is_watched or (path := self._folder(arm.id) / "arm.json").exists()):
                files.write_record(path, arm.to_record())
        record = {"arms": [arm.id for arm in run.arms], "shelves": True}
        files.write_record(self._run_path(run.id), record)

    def predates_shelves(self, name: str) -> bool:
        record = formats.RUN.find(self._run_path(name))
        return record is not None and not record["shelves"]

    def run_times(self) -> dict[str, float]:
        """When each run was last asked for, by its id."""
        records = files.newest_first(self.root / "runs", ".json")
        return {path.stem: stat.st_mtime for path, stat in records if is_id(path.stem)}

    def runs_changed(self) -> float:
        """When a run was last added or removed."""
        with suppress(OSError):
            return (self.root / "runs").stat().st_mtime
        return 0.0

    def arms_of(self, name: str) -> list[str]:
        """The ids of a run's arms, which is quicker than `run`. A damaged run has none."""
        record = formats.RUN.find(self._run_path(name))
        return list(filter(is_id, record["arms"])) if record else []

    def remove_run(self, name: str) -> None:
        self._run_path(name).unlink(missing_ok=True)

    def run(self, name: str) -> Run:
        if shipped.has_run(name):
            return shipped.run(name)
        path = self._run_path(name)
        try:
            arms = tuple(map(self.arm, formats.RUN.read(path)["arms"]))
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"There is no run {name} here. Train it in the Lab.") from None
        if not arms:
            raise formats.RUN.damaged(path, "it lists no arm")
        return Run(name, arms)

    def arm(self, name: str) -> Arm:
        if shipped.has_arm(name):
            return shipped.read(name).arm
        path = self._folder(name) / "arm.json"
        try:
            record = formats.ARM.read(path)
        except FileNotFoundError:
            about, stored = formats.WATCHED.read(path.with_name(watched.RECORD)), self._frames(name)
            frames = next(step for step in count() if _frame_name(step) not in stored)
            return Arm.watched(path.parent, about, frames)
        identity = record["recipe"], record["fingerprint"], record["device"], record["version"]
        if files.name_for(*identity) != name:
            raise formats.ARM.damaged(path, "its settings are not those that were trained")
        return Arm.from_record(name, record)

    def frame_count(self, arm: Arm) -> int:
        """How many frames are there, counting from the first without a gap."""
        if arm.is_recorded:
            return len(arm.steps)
        stored = self._frames(arm.id)
        missing = (i for i, step in enumerate(arm.steps) if _frame_name(step) not in stored)
        return next(missing, len(arm.steps))

    def frame(self, arm: Arm, step: int) -> Frame:
        """Read a frame. A damaged one is removed if training the arm can rebuild it."""
        if arm.is_recorded:
            return shipped.read(arm.id).frame(step)
        path = self._frame_path(arm, step)
        if arm.is_watched:
            return self._measured(arm, _frame(step, *formats.WATCHED_FRAME.read_safetensors(path)))
        try:
            return _frame(step, *formats.FRAME.read_safetensors(path))
        except DamagedError:
            path.unlink(missing_ok=True)
            raise

    def _measured(self, arm: Arm, frame: Frame) -> Frame:
        cache, key = Cache(self._measures_folder(arm.id)), str(frame.step)
        if cached := cache.get(key):
            return replace(frame, metrics=frame.metrics | cached[1])
        measures = watched.measure(frame, self._folder(arm.id))
        with suppress(OSError):
            cache.put(key, {}, measures)
        return replace(frame, metrics=frame.metrics | measures)

    def add_frame(self, arm: Arm, frame: Frame) -> int:
        """Store a frame. Returns the bytes of its arrays."""
        arrays: files.Arrays = {"mu": frame.mu, "weight": frame.weight, "bias": frame.bias}
        if frame.sigma is not None:
            arrays["sigma"] = frame.sigma
        if frame.given_outputs is not None:
            arrays["outputs"] = frame.given_outputs
        if frame.input_regions is not None:
            arrays["input_regions"] = frame.input_regions
        record = {"epoch": frame.epoch, "metrics": frame.metrics}
        files.write_arrays(self._frame_path(arm, frame.step), arrays, record)
        return sum(array.nbytes for array in arrays.values())

    def outcome(self, arm: Arm) -> files.Record | None:
        """{"test": metrics} or {"error": message}; None if it is unfinished or has a `fault`."""
        if arm.is_recorded:
            return {"test": shipped.read(arm.id).test}
        record = self._outcome_in(arm, "outcome.json") or {}
        if record.keys() & {"test", "error"} and self.frame_count(arm) >= record.pop("frames", 0):
            return dict(record)
        if arm.is_watched and not (self.is_fresh(arm.id, watched.SILENCE) or self.is_newer(arm)):
            return {"error": _KILLED}
        return None

    def fault(self, arm: Arm) -> StoredFileError | None:
        """Why the arm's stored outcome cannot be used, if it has one that cannot."""
        for name in ("outcome.json", "evicted.json"):
            try:
                formats.OUTCOME.read(self._folder(arm.id) / name)
            except FileNotFoundError:
                continue
            except StoredFileError as error:
                return error
        return None

    def is_newer(self, arm: Arm) -> bool:
        """Whether a newer version wrote its outcome. Its files must then be left as they are."""
        return isinstance(self.fault(arm), NewerFormatError)

    def finish(self, arm: Arm, outcome: files.Record) -> None:
        record = outcome | {"frames": self.frame_count(arm)}
        files.write_record(self._folder(arm.id) / "outcome.json", record)
        (self._folder(arm.id) / "evicted.json").unlink(missing_ok=True)

    def reopen(self, arm: Arm) -> None:
        """Have a finished arm scored again. It keeps its frames and its weights."""
        (self._folder(arm.id) / "outcome.json").unlink(missing_ok=True)

    def mark_training(self, arm: Arm) -> None:
        """Tell other processes to leave the arm's files alone for a while."""
        with suppress(OSError):
            os.utime(self._folder(arm.id))

    def is_training(self, arm: Arm) -> bool:
        return self.outcome(arm) is None and self.evicted(arm) is None and self.is_fresh(arm.id)

    def is_fresh(self, name: str, seconds: float = _QUIET) -> bool:
        """Whether the arm has changed, or been marked as training, a moment ago."""
        with suppress(FileNotFoundError):
            return time.time() - self.changed(name) < seconds
        return False

    def changed(self, name: str) -> float:
        """When the arm's files last changed, or it was last marked as training."""
        folder = self._folder(name)
        return max(path.stat().st_mtime for path in (folder, *folder.glob("frames")))

    def arm_ids(self) -> list[str]:
        return [path.name for path in (self.root / "arms").glob("*") if is_id(path.name)]

    def has_arm(self, name: str) -> bool:
        return self._folder(name).exists()

    def arm_bytes(self, name: str) -> int:
        return folder_bytes(self._folder(name))

    def evict(self, arm: Arm) -> None:
        """Remove what training can make again. Its settings and test scores stay."""
        folder, outcome = self._folder(arm.id), self.outcome(arm)
        (folder / "outcome.json").unlink(missing_ok=True)
        self.weights_path(arm).unlink(missing_ok=True)
        shutil.rmtree(folder / "frames", ignore_errors=True)
        files.write_record(folder / "evicted.json", outcome or {})

    def evicted(self, arm: Arm) -> files.Record | None:
        """The outcome that an evicted arm had, if any. None once it is being trained again."""
        folder, record = self._folder(arm.id), self._outcome_in(arm, "evicted.json")
        return None if record is None or (folder / "frames").exists() else dict(record)

    def remove_arm(self, name: str) -> None:
        shutil.rmtree(self._folder(name), ignore_errors=True)
        shutil.rmtree(self._measures_folder(name), ignore_errors=True)

    def has_weights(self, arm: Arm) -> bool:
        if arm.is_recorded:
            return shipped.read(arm.id).has_weights
        return self.weights_path(arm).exists()

    def weights(self, arm: Arm) -> bytes:
        """The final model's weights, as safetensors."""
        if arm.is_recorded:
            return save(shipped.read(arm.id).weights())
        return self.weights_path(arm).read_bytes()

    def weights_path(self, arm: Arm) -> Path:
        return self._folder(arm.id) / "model.safetensors"

    def _outcome_in(self, arm: Arm, file: str) -> formats.OutcomeRecord | None:
        with suppress(FileNotFoundError, StoredFileError):
            return formats.OUTCOME.read(self._folder(arm.id) / file)
        return None

    def _frames(self, name: str) -> set[str]:
        try:
            return set(os.listdir(self._folder(name) / "frames"))  # noqa: PTH208 (much quicker)
        except OSError:
            return set()

    def _folder(self, name: str) -> Path:
        return self.root / "arms" / _checked(name)

    def _measures_folder(self, name: str) -> Path:
        """A watched arm's measures need no limit: they are far smaller than its frames."""
        return self.root / CACHE_FOLDER / "measures" / _checked(name)

    def _run_path(self, name: str) -> Path:
        return self.root / "runs" / f"{_checked(name)}.json"

    def _frame_path(self, arm: Arm, step: int) -> Path:
        return self._folder(arm.id) / "frames" / _frame_name(step)


def _frame(step: int, arrays: files.Arrays, record: formats.FrameRecord) -> Frame:
    mu, sigma, weight, bias = arrays["mu"], arrays.get("sigma"), arrays["weight"], arrays["bias"]
    epoch, metrics = record["epoch"], record["metrics"]
    outputs, regions = arrays.get("outputs"), arrays.get("input_regions")
    return Frame(step, epoch, metrics, mu, sigma, weight, bias, outputs, regions)


def _frame_name(step: int) -> str:
    return f"{step:08}.safetensors"


def folder_bytes(folder: Path) -> int:
    """The size of the folder's content, less whatever another process removes meanwhile."""
    total = 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                inner = entry.is_dir(follow_symlinks=False)
                total += folder_bytes(Path(entry)) if inner else entry.stat().st_size
    return total
