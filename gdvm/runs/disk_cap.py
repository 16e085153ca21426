"""What the store takes on disk, the cap on its runs, and one person's quota."""

import math
import os
import threading
import time
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from typing import NamedTuple

from gdvm.data import catalogue
from gdvm.errors import InputError, TrainingError, check_number
from gdvm.runs import answered, formats, prepared
from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import LOCK, Reference, Shelf, shelves
from gdvm.runs.store import Store, folder_bytes
from gdvm.storage import files
from gdvm.storage.reader import StoredFileError
from gdvm.training.devices import Device
from gdvm.training.examples import SHOWN

MB = 10**6
DEFAULT_MB, MOST_MB = 2000, 10**9
VARIABLE = "GDVM_RUNS_CAP_MB"

_ON_SCREEN = 3600  # Seconds for which someone may still be looking at their latest run.
_PAUSE = 2.0
_WEIGHTS = 5 * MB  # Enough for the networks that train quickly.


class Usage(NamedTuple):
    """The bytes that each part of the store takes. The cap is on `runs`."""

    runs: int
    studies: int
    caches: int
    other: int
    """Mostly data sets."""


def cap_is_fixed() -> bool:
    return bool(os.environ.get(VARIABLE))


def cap_mb(store: Store) -> float:
    """The cap: from the environment, or else from the Runs page, or else the default."""
    if text := os.environ.get(VARIABLE):
        value: object = text
        with suppress(ValueError):
            value = float(text)
        return check_number(f"{VARIABLE}, in megabytes,", value, 0, MOST_MB)
    try:
        return check_number("cap", formats.CAP.read(store.root / "cap.json")["mb"], 0, MOST_MB)
    except (OSError, InputError):
        return DEFAULT_MB


def set_cap_mb(store: Store, mb: float) -> None:
    files.write_record(store.root / "cap.json", {"mb": check_number("The cap", mb, 0, MOST_MB)})


@lru_cache(maxsize=50_000)
def _size_and_use(store: Store, name: str, changed: float) -> tuple[int, bool]:
    return store.arm_bytes(name), store.arm(name).is_for_study


def expected_bytes(arm: Arm) -> int:
    """About the most bytes that the arm will take: μ and any σ in each frame, and the weights."""
    numbers = len(arm.steps) * SHOWN * arm.profile.latent_dim * (1 + arm.profile.kind.noise)
    return 4 * numbers + _WEIGHTS


def _sizes(store: Store, names: Iterable[str] | None = None) -> tuple[dict[str, int], int]:
    """The bytes of each run's arm, and of all studies' arms together. `names` picks the arms."""
    runs, studies = {}, 0
    for name in store.arm_ids() if names is None else names:
        with suppress(OSError, InputError):
            changed = store.changed(name)
            # Some file systems keep times too coarsely to show a change within the same moment.
            measure = _size_and_use if time.time() - changed > 2 else _size_and_use.__wrapped__
            size, for_study = measure(store, name, changed)
            if for_study:
                studies += size
            else:
                runs[name] = size
    return runs, studies


def bytes_by_arm(store: Store) -> dict[str, int]:
    """The size of each arm on disk. Studies' arms are left out."""
    return _sizes(store)[0]


def usage(store: Store) -> Usage:
    runs, studies = _sizes(store)
    parts = {path.name: folder_bytes(path) for path in store.root.glob("*") if path.name != "arms"}
    studies += parts.pop("studies", 0)
    return Usage(sum(runs.values()), studies, parts.pop("cache", 0), sum(parts.values()))


def obstacle(arm: Arm, devices: Collection[Device]) -> str | None:
    """Why training the arm again would not give it back, if it would not."""
    if arm.is_watched:
        return "Your own loop trained it."
    if arm.is_outdated:
        return "Another version of GDVM Lab trained it."
    if arm.device.kind != "cpu" and arm.device.kind not in {device.kind for device in devices}:
        return f"It was trained on a device that is not here ({arm.device.label})."
    try:
        name = arm.recipe.data
        if catalogue.is_present(name) and catalogue.load(name).fingerprint == arm.fingerprint:
            return None
    except (InputError, OSError) as error:
        if isinstance(error, StoredFileError):
            return str(error)
    return "Its data set is gone or has changed."


def check_trainable(arms: Collection[Arm], devices: Collection[Device]) -> None:
    for arm in arms:
        if reason := obstacle(arm, devices):
            raise InputError(f"This run is not stored, and cannot be trained again. {reason}")


def _class_arms(store: Store) -> set[str]:
    """The arms that were prepared for a class, or that anyone's answers refer to."""
    return prepared.arm_ids(store) | answered.arm_ids(store)


def _last_uses(store: Store) -> dict[str, float]:
    """When each arm was last used by anyone; infinite for those that must stay."""
    used = dict.fromkeys(_class_arms(store), math.inf)
    for shelf in shelves(store):
        for place, reference in enumerate(shelf.references()):
            is_on_screen = place == 0 and time.time() - reference.used < _ON_SCREEN
            when = math.inf if reference.name or reference.kept or is_on_screen else reference.used
            for name in store.arms_of(reference.run):
                used[name] = max(used.get(name, 0), when)
    return used


def has_room(store: Store, needed: int) -> bool:
    """Whether so many more bytes fit under the cap, with no run evicted for them."""
    sizes, allowed = bytes_by_arm(store), cap_mb(store) * MB - needed
    if sum(sizes.values()) <= allowed:
        return True
    used = _last_uses(store)  # The arms of no run are evicted first.
    return sum(n for name, n in sizes.items() if name in used or store.is_fresh(name)) <= allowed


def enforce(store: Store, devices: Collection[Device] = ()) -> int:
    """Evict the arms used longest ago until the runs fit the cap. Returns the bytes freed."""
    sizes, _ = _sizes(store)
    return _evict(store, sizes, sum(sizes.values()) - cap_mb(store) * MB, devices)


def _arms_of(store: Store, references: Iterable[Reference]) -> set[str]:
    names: set[str] = set()
    for reference in references:
        with suppress(InputError):
            names.update(store.arms_of(reference.run))
    return names


def fit_quota(shelf: Shelf, wanted: Collection[Arm], quota: int) -> bool:
    """Evict the shelf's oldest runs until the rest and the wanted arms take `quota` bytes at most.

    False if its named runs and the wanted arms alone take more. An arm that others have too counts
    only if it is one of those, and is not evicted. An arm that is prepared, or in anyone's
    answers, never counts, so that doing the lessons cannot fill the quota.
    """
    store, references = shelf.store, shelf.references()
    try:
        uncounted = _class_arms(store)
    except InputError:  # A newer version wrote some answers, so nothing will be evicted.
        uncounted = prepared.arm_ids(store)
    sizes, _ = _sizes(store, _arms_of(store, references) - uncounted)
    for arm in (arm for arm in wanted if arm.id not in uncounted):
        sizes[arm.id] = store.arm_bytes(arm.id) if store.outcome(arm) else expected_bytes(arm)
    protected = _arms_of(store, (reference for reference in references if reference.name)) | {
        a.id for a in wanted
    }
    if (left := quota - sum(sizes.pop(name, 0) for name in protected)) < 0:
        return False
    if sum(sizes.values()) > left:
        others = (other for other in shelves(store) if other.owner != shelf.owner)
        shared = _arms_of(
            store, (reference for other in others for reference in other.references())
        )
        sizes = {name: size for name, size in sizes.items() if name not in shared}
        _evict(store, sizes, sum(sizes.values()) - left, {arm.device for arm in wanted})
    return True


def _evict(store: Store, sizes: dict[str, int], excess: float, devices: Collection[Device]) -> int:
    """Free `excess` bytes among these arms, as far as they may go. Returns the bytes freed."""
    if excess <= 0:
        return 0
    try:
        used, chosen, expected, freed = _last_uses(store), [], 0, 0
    except InputError:  # A run that a newer version wrote may need any arm.
        return 0
    for name in sorted(sizes, key=lambda name: used.get(name, 0)):
        if expected >= excess or used.get(name) == math.inf:
            break
        with suppress(OSError, InputError):
            arm = store.arm(name)
            idle = store.evicted(arm) is None and not (
                store.is_training(arm) or store.is_newer(arm)
            )
            # An arm of no run is in use for as long as a page keeps marking it.
            if idle and (name in used or not store.is_fresh(name)) and not obstacle(arm, devices):
                chosen.append(arm)
                expected += sizes[name]
    # Loading data sets above may have taken a while, in which runs were named or opened.
    with LOCK:
        now = _last_uses(store) if chosen else {}
        for arm in chosen:
            if now.get(arm.id) == used.get(arm.id) and not store.is_training(arm):
                with suppress(OSError):  # A full disk may have no room for what it keeps.
                    store.evict(arm)
                freed += sizes[arm.id] - store.arm_bytes(arm.id)
    return freed


class Keeper(AbstractContextManager["Keeper"]):
    """Enforces the cap on a thread of its own, whenever the scheduler's arms have grown."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._grown, self._closed = threading.Event(), threading.Event()
        scheduler.follow(lambda _: self._grown.set())
        threading.Thread(target=self._keep, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._grown.set()

    def _keep(self) -> None:
        pause = _PAUSE
        while self._grown.wait() and not self._closed.wait(pause):
            self._grown.clear()
            began = time.thread_time()
            with suppress(OSError, InputError, TrainingError):  # The Runs page reports these.
                enforce(self._scheduler.store, self._scheduler.devices())
            pause = max(_PAUSE, 50 * (time.thread_time() - began))
