"""Cuts through a study's grid, for its figures. `at` fixes the varied settings."""

from typing import Any, NamedTuple

from gdvm.analysis.intervals import Estimate, estimate
from gdvm.studies.grid import selection
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import ALL, Settings, has_beta
from gdvm.studies.report import paper, summary

Curves = dict[str, dict[Any, Estimate]]
"""Percent by x, for each variant. A variant that x does not apply to has the one key None."""


class Spot(NamedTuple):
    score: Estimate
    trial: StudyTrial


def _cells(results: Results, at: Settings, *free: str) -> list[Settings]:
    fixed = {name: value for name, value in at.items() if name not in free}
    return [cell for cell in results.study.cells() if fixed.items() <= cell.items()]


def _validated(results: Results, at: Settings, *free: str) -> dict[tuple[Any, ...], Spot]:
    """By variant and the `free` settings: the best of the other searched settings."""
    metric, groups = results.metrics[0], dict[tuple[Any, ...], list[selection.Candidate]]()
    for cell in _cells(results, at, *free):
        for candidate in selection.candidates(results.of(cell, final=False)):
            place = cell["variant"], *(candidate.trial.recipe[name] for name in free)
            groups.setdefault(place, []).append(candidate)
    return {
        place: Spot(estimate([100 * scores[metric] for scores in best.scores]), best.trial)
        for place, group in groups.items()
        if (best := selection.best(group, metric))
    }


def beta_points(results: Results) -> str:
    """A searched β has only validation scores. A varied one has a test score at each value."""
    return "test" if "beta" in results.study.vary else "validation"


def _spots(results: Results, at: Settings, *free: str) -> dict[tuple[Any, ...], Spot]:
    if beta_points(results) == "validation":
        return _validated(results, at, *free)
    cells = _cells(results, at, *free)
    return {
        (row.cell["variant"], *(row.trials[0].recipe[n] for n in free)): Spot(
            row.score, row.trials[0]
        )
        for row in summary.rows(results)
        if row.cell in cells and row.metric == results.metrics[0] and row.score
    }


def by_beta(results: Results, at: Settings) -> Curves:
    curves: Curves = {}
    for (variant, beta), spot in sorted(_spots(results, at, "beta").items()):
        curves.setdefault(variant, {})[beta if has_beta(variant) else None] = spot.score
    return curves


def by_beta_and_dimension(results: Results, at: Settings) -> dict[tuple[Any, ...], Spot]:
    """Keyed by variant, β and latent dimension."""
    return _spots(results, at, "beta", "latent_dim")


def by_setting(results: Results, at: Settings, name: str) -> Curves:
    """Over a varied setting, on test points."""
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
        if (figure := paper.figure_for(results, cell, results.metrics[0])) and figure.n_train:
            score = paper.score(results.study.paper, figure)
            curves.setdefault(cell["variant"], {})[figure.n_train] = score
    return curves
