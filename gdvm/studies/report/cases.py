"""Each case of a paper's table, such as 500 examples without dropout, with our runs of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gdvm.analysis.intervals import Estimate
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.storage.files import name_for
from gdvm.studies.grid.results import Results
from gdvm.studies.grid.study import Settings, Study
from gdvm.studies.report import paper, summary
from gdvm.studies.report.paper import Published
from gdvm.studies.report.summary import Row


class Case(NamedTuple):
    """Its dictionaries have an entry for each variant. That is one cell of the table."""

    figures: dict[str, Published]
    ours: dict[str, tuple[Results, Row]]
    variation: Settings
    """Any further settings that our study varies. Each value is a case of its own."""

    def gain(self, variant: str = METHOD, over: str = BASELINE) -> Estimate | None:
        if variant == over or not {variant, over} <= self.ours.keys():
            return None
        row, other = self.ours[variant][1], self.ours[over][1]
        return summary.gain_over(row.trials, other.trials, row.metric)


class Cell(NamedTuple):
    """A row of the table that has our figures beside the paper's."""

    figure: Published
    variation: Settings
    results: Results | None = None
    row: Row | None = None
    is_own: bool = False


def _protocol(study: Study) -> str:
    """Studies that share it differ only in their cells, so their seeds are paired."""
    return name_for(study.to_dict() | dict.fromkeys(("title", "variants", "vary", "picture")))


def _published(table: str) -> list[dict[str, Published]]:
    by_case = defaultdict[object, dict[str, Published]](dict)
    for figure in paper.published(table):
        by_case[figure.metric, figure.n_train, figure.dropout][figure.variant] = figure
    return list(by_case.values())


def _rows(table: str, studies: Iterable[Results]) -> list[tuple[Results, Row]]:
    reruns = (each for each in studies if paper.is_rerun(each.study, table))
    rows = [(each, row) for each in reruns for row in summary.rows(each) if row.trials or row.error]
    return sorted(rows, key=lambda pair: len(pair[1].trials))  # Of two alike, the last is kept.


def _merit(cases: list[Case]) -> tuple[int, int, int]:
    """No score has a say in it."""
    seeds = max((gain.size for case in cases if (gain := case.gain())), default=0)
    results, _ = next(iter(cases[0].ours.values()))
    return seeds, len(cases[0].ours), -len(paper.departures(results.study))


def _cases(figures: dict[str, Published], rows: list[tuple[Results, Row]]) -> list[Case]:
    """Those of the protocol with the most seeds, then variants, then the fewest departures."""
    by_protocol = defaultdict[str, dict[str, Case]](dict)
    for results, row in rows:
        figure = figures.get(variant := row.cell["variant"])
        if figure and figure.matches(results, row.cell, row.metric):
            varied = {name: value for name, value in row.cell.items() if name != "variant"}
            rest = {name: v for name, v in varied.items() if name not in ("n_train", "dropout")}
            cases = by_protocol[_protocol(results.study)]
            case = cases.setdefault(name_for(varied), Case(figures, {}, rest))
            case.ours[variant] = results, row
    return max((list(each.values()) for each in by_protocol.values()), key=_merit, default=[])


def of_table(table: str, studies: Iterable[Results]) -> list[Case]:
    rows = _rows(table, studies)
    return [
        case
        for figures in _published(table)
        for case in _cases(figures, rows) or [Case(figures, {}, {})]
    ]


def _unpaired(figure: Published, variation: Settings, rows: list[tuple[Results, Row]]) -> Cell:
    """A variant that its case's study lacks is taken from another, and so has no gain."""
    wanted = variation | {"variant": figure.variant}
    for results, row in reversed(rows):
        if wanted.items() <= row.cell.items() and figure.matches(results, row.cell, row.metric):
            return Cell(figure, variation, results, row._replace(gain=None))
    return Cell(figure, variation)


def cells(table: str, studies: Iterable[Results], own: Iterable[Results] = ()) -> Iterator[Cell]:
    """Every published figure. In each case, the user's `own` studies follow the others."""
    studies, own_rows = list(studies), [_rows(table, [each]) for each in own]
    recorded, recorded_rows = of_table(table, studies), _rows(table, studies)
    for figures in _published(table):
        cases = [(case, False) for case in recorded if case.figures == figures]
        cases += [(case, True) for rows in own_rows for case in _cases(figures, rows)]
        for case, is_own in cases:
            for variant, figure in figures.items():
                if variant in case.ours:
                    results, row = case.ours[variant]
                    row = row._replace(gain=case.gain(variant))
                    yield Cell(figure, case.variation, results, row, is_own)
                elif not is_own:
                    yield _unpaired(figure, case.variation, recorded_rows)
