"""The data for a study's figures: scores along one or two settings. `at` fixes the others."""

from typing import Any, NamedTuple

from gdvm.analysis.intervals import Estimate, estimate
from gdvm.studies.grid import selection
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import ALL, Settings, has_beta
from gdvm.studies.report import paper, summary

Curves = dict[str, dict[Any, Estimate]]
"""Each variant's scores in percent, by x. Where x does not apply, the only key is None."""


class GridPoint(NamedTuple):
    """The score at one place in the grid, and a trial that a click on it opens."""

    score: Estimate
    trial: StudyTrial


def _cells(results: Results, at: Settings, *free: str) -> list[Settings]:
    fixed = {name: value for name, value in at.items() if name not in free}
    return [cell for cell in results.study.cells() if fixed.items() <= cell.items()]


def _validated(results: Results, at: Settings, *free: str) -> dict[tuple[Any, ...], GridPoint]:
    """The best validation score over the searched settings, for each variant and `free` value."""
    metric, groups = results.metrics[0], dict[tuple[Any, ...], list[selection.Candidate]]()
    for cell in _cells(results, at, *free):
        for candidate in selection.candidates(results.of(cell, final=False)):
            place = cell["variant"], *(candidate.trial.recipe[name] for name in free)
            groups.setdefault(place, []).append(candidate)
    return {
        place: GridPoint(estimate([100 * scores[metric] for scores in best.scores]), best.trial)
        for place, group in groups.items()
        if (best := selection.best(group, metric))
    }


def beta_points(results: Results) -> str:
    """Which points the curve over β is scored on: only a varied β has test scores."""
    return "test" if "beta" in results.study.vary else "validation"


def _grid_points(results: Results, at: Settings, *free: str) -> dict[tuple[Any, ...], GridPoint]:
    if beta_points(results) == "validation":
        return _validated(results, at, *free)
    cells = _cells(results, at, *free)
    return {
        (row.cell["variant"], *(row.trials[0].recipe[n] for n in free)): GridPoint(
            row.score, row.trials[0]
        )
        for row in summary.rows(results)
        if row.cell in cells and row.metric == results.metrics[0] and row.score
    }


def by_beta(results: Results, at: Settings) -> Curves:
    curves: Curves = {}
    for (variant, beta), point in sorted(_grid_points(results, at, "beta").items()):
        curves.setdefault(variant, {})[beta if has_beta(variant) else None] = point.score
    return curves


def by_beta_and_dimension(results: Results, at: Settings) -> dict[tuple[Any, ...], GridPoint]:
    """The scores of the heat map, keyed by variant, β and latent dimension."""
    return _grid_points(results, at, "beta", "latent_dim")


def by_setting(results: Results, at: Settings, name: str) -> Curves:
    """Test scores over the values of a varied setting."""
    curves: Curves = {}
    cells = _cells(results, at, name)
    for row in summary.rows(results):
        if row.cell in cells and row.metric == results.metrics[0] and row.score:
            value = row.trials[0].recipe[name] if row.cell[name] == ALL else row.cell[name]
            curves.setdefault(row.cell["variant"], {})[value] = row.score
    return curves


def published_by_size(results: Results, at: Settings) -> Curves:
    curves: Curves = {}
    for cell in _cells(results, at, "n_train"):
        if (entry := paper.published_for(results, cell, results.metrics[0])) and entry.n_train:
            score = paper.score(results.study.paper, entry)
            curves.setdefault(cell["variant"], {})[entry.n_train] = score
    return curves
