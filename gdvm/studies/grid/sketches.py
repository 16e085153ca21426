"""Pictures of a finished study's latent spaces, as in the paper's figures."""

import time
from collections.abc import Callable

from gdvm.analysis.projection import Settings
from gdvm.errors import TrainingError
from gdvm.runs.arm import Arm
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.store import Store
from gdvm.studies.grid.results import Results, Sketch
from gdvm.studies.grid.study import LINEAR
from gdvm.training import examples
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe


def draw(results: Results, store: Store, on_wait: Callable[[], None]) -> list[Sketch]:
    firsts = [
        trial
        for cell in results.study.cells()
        for trial in results.of(cell, final=True)[:1]
        if trial.test and cell["variant"] != LINEAR
    ]
    arms = [Arm.plan(Recipe.from_dict(trial.recipe), Device(*results.device)) for trial in firsts]
    frames, settings = [(arm, arm.steps[-1]) for arm in arms], Settings(results.study.picture)
    with ProjectionClient(store) as client:
        while True:
            projections = client.request("study", frames, settings)
            if message := next((each.message for each in projections if each.message), None):
                raise TrainingError(message)
            if len(pictures := [each.picture for each in projections if each.picture]) == len(arms):
                break
            on_wait()
            time.sleep(0.2)
    sketches = []
    for trial, arm, picture in zip(firsts, arms, pictures, strict=True):
        x, y = ([float(f"{value:.4g}") for value in axis] for axis in picture.xy.T)
        labels = examples.shown(arm.recipe).y.tolist()
        note = "t-SNE of μ." if picture.kind == "map" else ""
        sketches.append(Sketch(trial.cell, x, y, labels, f"{note} {picture.note}".strip()))
    return sketches
