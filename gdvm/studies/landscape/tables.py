"""A landscape as a table of its tuned arms, and as a record for each cell."""

from collections.abc import Iterator
from itertools import product
from statistics import fmean
from typing import Any

from gdvm.data import catalogue
from gdvm.data.own.caveat import leak_caveat
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.spec.recipe import show, word
from gdvm.studies.landscape import findings
from gdvm.studies.landscape.findings import Cell
from gdvm.studies.landscape.measures import Measure, measures
from gdvm.studies.landscape.results import Landscape, TunedArm
from gdvm.studies.report.tables import TextTable


def measured(landscape: Landscape) -> list[Measure]:
    """The measures that its arms have values for."""
    metrics = {metric for arm in landscape.arms for metric in arm.test}
    return [measure for measure in measures(landscape.task) if measure.metric in metrics]


def heading(kind: str) -> str:
    return KINDS[kind].name if kind in KINDS else word(kind)


def mean(arm: TunedArm, measure: Measure) -> str:
    values = arm.by_seed(measure.metric).values()
    return measure.spell(fmean(values)) if values else "diverged"


def difference(cell: Cell) -> str:
    """A difference and its interval, such as "+1.2 [−0.1, +2.5]"."""
    if not cell.difference:
        return "diverged"
    estimate, spell = cell.difference, cell.measure.spell_difference
    interval = f" [{', '.join(map(spell, estimate.ends))}]" if estimate.ends else ""
    return spell(estimate.mean) + interval


def of_tuned_arms(landscape: Landscape) -> TextTable:
    """A tuned GDVM against each opponent, in the task's score."""
    score, rows = measures(landscape.task)[0], []
    for size, dimension in product(landscape.sizes, landscape.dimensions):
        cells = {
            kind: findings.tuned(findings.row(landscape, size, dimension, kind, score))
            for kind in landscape.opponents
        }
        gdvm = cells[BASELINE].gdvm
        rows.append(
            {"examples": show(size), "dimensions": show(dimension)}
            | {"β": show(gdvm.settings["beta"]), heading(METHOD): mean(gdvm, score)}
            | {
                f"against {findings.opponent_title(kind)}": f"{difference(cell)} {cell.outcome}"
                for kind, cell in cells.items()
            }
        )
    title = f"A tuned GDVM’s test {score.title} on {catalogue.title(landscape.data)}"
    note = f"Differences are in points, with paired 95% intervals. Trained on {landscape.hardware}."
    return TextTable(title, rows, [note, *filter(None, [leak_caveat(landscape.data)])])


def records(landscape: Landscape) -> Iterator[dict[str, Any]]:
    """A record for each cell, opponent and measure. Shares are fractions, not percentages."""
    for measure, kind, size, dimension in product(
        measured(landscape), landscape.opponents, landscape.sizes, landscape.dimensions
    ):
        cells = findings.row(landscape, size, dimension, kind, measure)
        for weight, cell in zip(landscape.weights, cells, strict=True):
            low, high = (cell.difference and cell.difference.ends) or (None, None)
            yield {
                "data": landscape.data,
                "n_train": size,
                "latent_dim": dimension,
                "weight": weight,
                "gdvm": cell.gdvm.settings,
                "against": kind,
                "opponent": cell.opponent.settings,
                "metric": measure.metric,
                "difference": cell.difference and cell.difference.mean,
                "low": low,
                "high": high,
                "outcome": cell.outcome,
                "tuned": cell is findings.tuned(cells),
            }
