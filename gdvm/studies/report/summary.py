"""Each cell's test scores, and its paired difference from the baseline."""

from statistics import fmean
from typing import NamedTuple

from gdvm.analysis.intervals import Estimate, estimate, paired
from gdvm.studies.grid import selection, study_arms
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import Settings


class Row(NamedTuple):
    """One metric of one cell. Scores are in percent, and None until a seed has finished."""

    cell: Settings
    metric: str
    trials: list[StudyTrial]
    score: Estimate | None
    gain: Estimate | None
    """The gain over `study_arms.baseline` at the same varied settings, paired by seed."""
    error: str | None
    """Why a seed has no score, or why no searched setting could be chosen."""

    @property
    def diverged(self) -> int:
        return sum(bool(trial.error) for trial in self.trials)

    def mean(self, metric: str) -> float | None:
        values = [t.test[metric] for t in self.trials if t.test and metric in t.test]
        return fmean(values) if values else None


def _by_seed(trials: list[StudyTrial], metric: str) -> dict[int, float]:
    return {trial.seed: 100 * trial.test[metric] for trial in trials if trial.test}


def gain_over(trials: list[StudyTrial], others: list[StudyTrial], metric: str) -> Estimate | None:
    """The gain of `trials` over `others`, in the seeds that both have a score for."""
    return paired(_by_seed(trials, metric), _by_seed(others, metric))


def rows(results: Results) -> list[Row]:
    table, reference = [], study_arms.baseline(results.study.variants)
    for metric in results.metrics:
        for cell in results.study.cells():
            trials = results.of(cell, final=True)
            scores = _by_seed(trials, metric)
            baseline = results.of(cell | {"variant": reference}, final=True)
            score = estimate(list(scores.values())) if scores else None
            gain = gain_over(trials, baseline, metric) if cell["variant"] != reference else None
            searched = results.of(cell, final=False)
            may_have_failed = trials or ([] if selection.candidates(searched) else searched)
            error = next((trial.error for trial in may_have_failed if trial.error), None)
            table.append(Row(cell, metric, trials, score, gain, error))
    return table
