"""The recording of the paper's figure 3, which opens without its data set.

Its arms are those of a study on CIFAR-10, and take hours to train, so scripts/record_figure_3.py
writes them apart from the other recordings. The points' labels ship with them, but no images.
"""

from functools import cache
from typing import TypedDict

import numpy as np

from gdvm.data.dataset import Dataset, Split
from gdvm.paths import ASSETS
from gdvm.runs import watched
from gdvm.runs.recordings import arm_file
from gdvm.storage.reader import Format

DATA, PRESET, STUDY = "cifar10-png", "paper", "cifar10-5000"
FOLDER = ASSETS / "results" / "figure-3"
INDEX = FOLDER / "index.json"


class Index(TypedDict):
    runs: dict[str, list[str]]
    """The ids of the run's arms, by the run's id."""
    classes: list[str]
    labels: list[int]
    """The class of each point in the frames."""
    fingerprint: str


_INDEX = Format(Index, arm_file.FIX)


@cache
def index() -> Index:
    return _INDEX.find(INDEX) or {"runs": {}, "classes": [], "labels": [], "fingerprint": ""}


def has_arm(arm_id: str) -> bool:
    return any(arm_id in arm_ids for arm_ids in index()["runs"].values())


@cache
def without_images() -> Dataset:
    """The validation points of `DATA`, each with its label and an empty input."""
    y = np.array(index()["labels"], np.int64)
    points = Split(np.zeros((len(y), 0), np.float32), y)
    data = watched.as_dataset(tuple(index()["classes"]), points)
    vars(data).update(fingerprint=index()["fingerprint"])  # They are the whole data set's points.
    return data
