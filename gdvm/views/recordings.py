"""The runs that ship with the app, so that its first screen waits for no training.

scripts/build_recordings.py makes them. Each is named after its settings alone, so it is found on
any hardware. A sweep holds the end of a comparison at each of several values of β.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypedDict

from gdvm.errors import InputError
from gdvm.paths import ASSETS
from gdvm.runs.arm import TRAINING_VERSION, Run
from gdvm.runs.store import Store
from gdvm.spec.recipe import DEFAULTS
from gdvm.storage import files
from gdvm.storage.reader import Format, NewerFormatError, StoredFileError
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.views import replay, wire

FOLDER = ASSETS / "recordings"
SUFFIX = ".json.gz"


class _Recording(TypedDict):
    training: int
    recipe: wire.Json


class _RecordedFrame(TypedDict):
    arms: list[wire.Json | None]


class _RecordedRun(_Recording):
    run: wire.Json
    statuses: list[wire.Json]
    frames: list[_RecordedFrame]


class _RecordedSweep(_Recording):
    betas: list[float]
    bundles: list[wire.Json]


def _settings(recipe: Recipe) -> wire.Json:
    """Those off their defaults, so that a field added to `Recipe` renames nothing."""
    return {name: value for name, value in recipe.to_dict().items() if value != DEFAULTS[name]}


def _name(kind: str, comparison: Comparison) -> str:
    return f"{kind}-{files.name_for([_settings(recipe) for recipe in comparison.resolved()])}"


def run_name(comparison: Comparison) -> str:
    return _name("run", comparison)


def sweep_name(comparison: Comparison) -> str:
    return _name("sweep", comparison.changed(beta=DEFAULTS["beta"]))


def path(name: str) -> Path:
    if not re.fullmatch("(run|sweep)-[0-9a-f]{16}", name):
        raise InputError("That is not the name of a recording.")
    return FOLDER / f"{name}{SUFFIX}"


def exists(name: str) -> bool:
    return path(name).is_file()


def read(file: Path) -> wire.Json:
    shape = _RecordedSweep if file.name.startswith("sweep-") else _RecordedRun
    fix = "Install GDVM Lab again, or add live=true to the link."
    stored, shown = Format(shape, fix, version=replay.FORMAT), f"The recording {file.name}"
    try:
        return {"format": replay.FORMAT, **stored.read(file, shown)}
    except (OSError, NewerFormatError):
        raise StoredFileError(f"{shown} is missing or of another version. {fix}") from None


@lru_cache(32)
def outline(name: str) -> wire.Json:
    """A recorded run without its points, which only the browser needs."""
    content = read(path(name))
    content.pop("maps", None)
    for frame in content["frames"]:
        frame["arms"] = [arm and {"metrics": arm["metrics"]} for arm in frame["arms"]]
    return content


def _anonymous(store: Store, run: Run, name: str, *, end_only: bool) -> wire.Json:
    """A bundle without the ids, which belong to one store and its hardware."""
    bundle = replay.bundle(store, run, images=False, end_only=end_only)
    arms = [arm | {"id": arm["name"]} for arm in bundle["run"]["arms"]]
    return bundle | {"run": bundle["run"] | {"id": name, "arms": arms, "recorded": True}}


def _stamp(run: Run) -> wire.Json:
    return {"format": replay.FORMAT, "training": TRAINING_VERSION, "recipe": _settings(run.recipe)}


def of_run(store: Store, run: Run, name: str) -> wire.Json:
    return _anonymous(store, run, name, end_only=False) | _stamp(run)


def of_sweep(store: Store, runs: Sequence[Run], name: str) -> wire.Json:
    ends = [_anonymous(store, run, name, end_only=True) for run in runs]
    return _stamp(runs[0]) | {"betas": [run.recipe.beta for run in runs], "bundles": ends}
