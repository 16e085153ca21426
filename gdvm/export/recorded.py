"""The final weights of the Lab's opening recording, so that it answers without any training.

Training again would not do: another machine's arithmetic leads to another picture.
"""

from pathlib import Path
from typing import TypedDict

import numpy as np
from safetensors.numpy import load_file, save

from gdvm.export import saved
from gdvm.paths import ASSETS
from gdvm.runs.arm import Run
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.training.recipe import Recipe

FOLDER = ASSETS / "weights"


class _Header(TypedDict):
    recipes: list[files.Record]


_FORMAT = Format(_Header, "Install GDVM Lab again, or choose “Train it live”.")


def path(recording: str) -> Path:
    return FOLDER / f"{recording}.safetensors"


def write(store: Store, run: Run, recording: str) -> None:
    """In float16, which halves the file and moves no point by as much as a pixel."""
    arrays = {
        f"{k}/{name}": values.astype(np.float16)
        for k, arm in enumerate(run.arms)
        for name, values in load_file(store.weights_path(arm)).items()
    }
    recipes = [arm.recipe.to_dict() for arm in run.arms]
    files.write_arrays(path(recording), arrays, {"recipes": recipes})


def read(recording: str) -> list[saved.Saved]:
    """A model for each of the recording's arms."""
    arrays, header = _FORMAT.read_safetensors(path(recording))
    models = []
    for k, recipe in enumerate(header["recipes"]):
        weights = {
            name.partition("/")[2]: values.astype(np.float32)
            for name, values in arrays.items()
            if name.startswith(f"{k}/")
        }
        models.append(saved.with_card(Recipe.from_dict(recipe), save(weights), {}))
    return models
