"""Choosing a cell's settings. Only validation scores reach this module's decisions."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from gdvm.storage.files import name_for
from gdvm.studies.grid.results import StudyTrial
from gdvm.studies.grid.study import Settings
from gdvm.training.frames import Metrics


class Candidate(NamedTuple):
    choice: Settings
    scores: list[Metrics]
    """The validation scores of each seed."""
    trial: StudyTrial
    """The trial of the first seed."""

    def mean(self, metric: str) -> float:
        return fmean(scores[metric] for scores in self.scores)


def candidates(searched: Iterable[StudyTrial]) -> list[Candidate]:
    """Every searched setting at every epoch, except those that diverged in any seed by then."""
    by_choice = defaultdict(list)
    for trial in sorted(searched, key=lambda trial: trial.seed):
        by_choice[name_for(trial.choice)].append(trial)
    usable = []
    for _, trials in sorted(by_choice.items()):
        curves = [dict(trial.validation) for trial in trials]
        for epoch in curves[0]:
            if all(epoch in curve for curve in curves):
                choice = trials[0].choice | ({"epochs": epoch} if epoch else {})
                usable.append(Candidate(choice, [curve[epoch] for curve in curves], trials[0]))
    return usable


def best(among: Iterable[Candidate], metric: str) -> Candidate | None:
    """The candidate with the highest mean score. A tie goes to the lower loss."""
    return max(among, key=lambda c: (round(c.mean(metric), 9), -c.mean("loss")), default=None)
