"""Record the first seed of the study behind figure 3, for the Lab's tour.

    gdvm study cifar10-5000 --results assets/results/cifar10-5000.json
    python -m scripts.record_figure_3

It takes each network's longest run from the store, so that the two play in step.
"""

import shutil

from gdvm.runs.arm import Arm, Run
from gdvm.runs.recordings import figure_3, shipped
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.studies.grid.results import recorded
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe
from gdvm.views import points
from scripts.build_recordings import write_arm


def main() -> None:
    store, results = Store(), recorded()[figure_3.STUDY]
    searches = (results.of(cell, final=False)[0] for cell in results.study.cells())
    arms = [Arm.plan(Recipe.from_dict(trial.recipe), Device(*results.device)) for trial in searches]
    if not all(map(store.outcome, arms)):
        raise SystemExit(f"The store lacks the arms. Run `gdvm study {figure_3.STUDY}` first.")
    shutil.rmtree(figure_3.FOLDER, ignore_errors=True)
    run, held_out = Run.of(arm.as_recorded() for arm in arms), points.of(arms[0])
    index: figure_3.Index = {
        "runs": {run.id: [arm.id for arm in run.arms]},
        "classes": list(held_out.data.classes),
        "labels": held_out.shown.y.tolist(),
        "fingerprint": held_out.data.fingerprint,
    }
    files.write_record(figure_3.INDEX, index)
    figure_3.index.cache_clear()
    for arm, recording in zip(arms, run.arms, strict=True):
        write_arm(store, arm, path := shipped.path(recording.id))
        print(f"{recording.id} {recording.name}: {path.stat().st_size / 1000:.0f} kB", flush=True)


if __name__ == "__main__":
    main()
