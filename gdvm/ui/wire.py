"""Runs and arrays in the form that the browser's scripts read."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data import catalogue
from gdvm.plots import theme, thumbnails
from gdvm.runs.arm import Arm, Run

Json = dict[str, Any]


def floats(array: NDArray[Any]) -> str:
    return base64.b64encode(np.ascontiguousarray(array, "<f4").data).decode()


def arm_name(arm: Arm) -> str:
    return arm.recipe.variant.upper()


def describe(run: Run) -> Json:
    """What holds for every frame of a run."""
    recipe = run.recipe
    data = catalogue.load(recipe.data)
    arms = [
        {
            "id": arm.id,
            "name": arm_name(arm),
            "colour": theme.ARM_COLOURS[arm_name(arm)],
            "course": [(0, arm.recipe.beta), *arm.recipe.beta_events],
        }
        for arm in run.arms
    ]
    return {
        "id": run.id,
        "arms": arms,
        "steps": run.steps,
        "stepsPerEpoch": recipe.steps_per_epoch,
        "epochs": recipe.epochs,
        "latentDim": recipe.latent_dim,
        "dense": recipe.network == "mlp",
        "device": run.arms[0].device.label,
        "data": {
            "name": recipe.data,
            "classes": data.classes,
            "colours": theme.CLASS_COLOURS,
            "labels": data.validation.y.tolist(),
            "sheetColumns": thumbnails.COLUMNS,
        },
    }
