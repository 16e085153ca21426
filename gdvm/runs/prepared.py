"""The arms that were trained before class, and their projections. Nothing evicts them."""

import shutil
from collections.abc import Iterable

from gdvm.runs.arm import Arm
from gdvm.runs.store import Store, is_id
from gdvm.storage import files
from gdvm.storage.cache import Cache

_FOLDER = "prepared"


def arm_ids(store: Store) -> set[str]:
    """The ids of the prepared arms. Some may not be trained yet."""
    return {path.stem for path in (store.root / _FOLDER).glob("*.json") if is_id(path.stem)}


def add(store: Store, arms: Iterable[Arm]) -> None:
    for arm in arms:
        files.write_record(store.root / _FOLDER / f"{arm.id}.json", {})


def projections(store: Store) -> Cache:
    """The prepared projections. In the usual cache, a term's use would push them out."""
    return Cache(store.root / _FOLDER / "live-maps")


def forget(store: Store) -> None:
    """End the protection. The arms stay until the cap needs their room."""
    shutil.rmtree(store.root / _FOLDER, ignore_errors=True)
