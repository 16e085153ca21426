"""Deleting a stored study, with the trained arms that nothing else needs."""

from contextlib import suppress

from gdvm.errors import InputError
from gdvm.runs.arm import Arm
from gdvm.runs.shelf import LOCK
from gdvm.runs.store import Store
from gdvm.storage.files import name_for
from gdvm.studies.grid import results, study_files
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.results import Results


def _training_keys(study: Results) -> set[str]:
    """A hash of recipe and device for each trial, including any that was stopped halfway."""
    trials = list(study.trials)
    if not study.complete:
        with suppress(InputError):  # Its data may be gone.
            trials += [trial for trial, _ in Plan(study.study).open_trials(study)]
    return {name_for(trial.recipe, study.device) for trial in trials}


def _training_key(arm: Arm) -> str:
    return name_for(arm.recipe.to_dict(), arm.device)


def delete(store: Store, name: str) -> None:
    studies = results.stored(store, limit=None)
    if study := studies.pop(name, None):
        (results.folder(store) / f"{name}.json").unlink(missing_ok=True)
        remove_arms(store, study)
        # The same file may also have been run on another device.
        if all(other.study != study.study for other in studies.values()):
            study_files.remove(store, study.study)


def remove_arms(store: Store, study: Results) -> None:
    """Remove the study's arms, except those that a run or a stored study needs."""
    others = results.stored(store, limit=None).values()
    unneeded = _training_keys(study).difference(*map(_training_keys, others))
    with LOCK:
        in_runs = {arm for run in store.run_times() for arm in store.arms_of(run)}
        for arm_id in set(store.arm_ids()) - in_runs:
            with suppress(InputError, OSError):
                if _training_key(arm := store.arm(arm_id)) in unneeded and not store.is_newer(arm):
                    store.remove_arm(arm_id)
