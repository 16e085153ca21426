"""Resuming a study from a results file, on a machine whose store lacks the trained arms."""

from dataclasses import replace
from pathlib import Path

from gdvm.storage.files import name_for
from gdvm.storage.reader import StoredFileError
from gdvm.studies.grid import sketches
from gdvm.studies.grid.results import Results, StudyTrial


def read(path: Path) -> Results | None:
    """The results in a file, or None if it holds no study's results."""
    try:
        return Results.read(path) if path.is_file() else None
    except (OSError, StoredFileError):
        return None


def _training_key(results: Results, trial: StudyTrial) -> str:
    """A hash of all that decides the trial's scores, whichever study it is part of."""
    epochs = [] if trial.final else sorted(results.study.searched("epochs"))
    model = trial.cell["variant"], trial.choice.get("penalty"), trial.recipe
    return name_for(model, trial.final, epochs, results.device, results.version)


def _is_same_data(earlier: Results, results: Results) -> bool:
    return earlier.fingerprint in ("", results.fingerprint)


def covers(results: Results, earlier: Results) -> bool:
    """Whether no trial is lost if `results` replace the `earlier` ones."""
    trained = {_training_key(results, t) for t in results.trials if _is_same_data(earlier, results)}
    return all(
        _training_key(earlier, trial) in trained
        for trial in earlier.trials
        # A trial that was stopped just before its sketch has to be trained again.
        if earlier.sketch(trial.cell) or not sketches.is_pictured(earlier.study, trial)
    )


class Earlier:
    """The trials of earlier results that `results` can take over. The study may have changed."""

    def __init__(self, earlier: Results, results: Results) -> None:
        self._earlier, self._results = earlier, results
        usable = earlier.trials if _is_same_data(earlier, results) else []
        self._trials = {_training_key(earlier, trial): trial for trial in usable}
        self.taken = 0

    def take(self, wanted: StudyTrial) -> StudyTrial | None:
        """The earlier trial with its scores, if any. Its sketch is added to the results."""
        earlier, results = self._earlier, self._results
        if not (trial := self._trials.get(_training_key(results, wanted))):
            return None
        if sketches.is_pictured(results.study, trial):
            sketch = earlier.sketch(trial.cell)
            if not sketch or earlier.study.picture != results.study.picture:
                return None  # Only a trained arm can be drawn.
            if not results.sketch(wanted.cell):
                results.sketches.append(sketch._replace(cell=wanted.cell))
        self.taken += 1
        return replace(trial, cell=wanted.cell, choice=wanted.choice)
