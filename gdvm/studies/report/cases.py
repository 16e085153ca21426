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
    """One case of a table. Both dictionaries are keyed by variant, and an entry is one cell."""

    published: dict[str, Published]
    ours: dict[str, tuple[Results, Row]]
    variation: Settings
    """Any further settings that our study varies. Each value is a case of its own."""

    def gain(self, variant: str = METHOD, over: str = BASELINE) -> Estimate | None:
        if variant == over or not {variant, over} <= self.ours.keys():
            return None
        row, other = self.ours[variant][1], self.ours[over][1]
        return summary.gain_over(row.trials, other.trials, row.metric)


class Cell(NamedTuple):
    """One published score with our result for it, if any: a row of `tables.beside_paper`."""

    published: Published
    variation: Settings
    results: Results | None = None
    row: Row | None = None
    is_own: bool = False
    gain_over_gsnn: Estimate | None = None


def _protocol(study: Study) -> str:
    """A hash that studies share if they differ only in their cells, so that their seeds pair."""
    return name_for(study.to_dict() | dict.fromkeys(("title", "variants", "vary", "picture")))


def _published_cases(table: str) -> list[dict[str, Published]]:
    by_case = defaultdict[object, dict[str, Published]](dict)
    for score in paper.published(table):
        by_case[score.metric, score.n_train, score.dropout][score.variant] = score
    return list(by_case.values())


def _rows(table: str, studies: Iterable[Results]) -> list[tuple[Results, Row]]:
    reruns = (results for results in studies if paper.is_rerun(results.study, table))
    rows = [
        (results, row)
        for results in reruns
        for row in summary.rows(results)
        if row.trials or row.error
    ]
    # Where two rows fill one cell, callers use the later, which has more trials.
    return sorted(rows, key=lambda pair: len(pair[1].trials))


def _completeness(cases: list[Case]) -> tuple[int, int, bool, int]:
    """The key that ranks protocols. It ignores scores, so the best result is never picked."""
    seeds = max((gain.size for case in cases if (gain := case.gain())), default=0)
    results, _ = next(iter(cases[0].ours.values()))
    is_same_data = paper.has_the_papers_data(results.study)
    return seeds, len(cases[0].ours), is_same_data, -len(paper.departures(results.study))


def _cases(published: dict[str, Published], rows: list[tuple[Results, Row]]) -> list[Case]:
    """Our cases from the protocol with the most seeds and variants, and nearest the paper's."""
    by_protocol = defaultdict[str, dict[str, Case]](dict)
    for results, row in rows:
        score = published.get(variant := row.cell["variant"])
        if score and score.matches(results, row.cell, row.metric):
            varied = {name: value for name, value in row.cell.items() if name != "variant"}
            variation = {
                name: value for name, value in varied.items() if name not in ("n_train", "dropout")
            }
            cases = by_protocol[_protocol(results.study)]
            case = cases.setdefault(name_for(varied), Case(published, {}, variation))
            case.ours[variant] = results, row
    return max(
        (list(cases_by_name.values()) for cases_by_name in by_protocol.values()),
        key=_completeness,
        default=[],
    )


def of_table(table: str, studies: Iterable[Results]) -> list[Case]:
    rows = _rows(table, studies)
    return [
        case
        for published in _published_cases(table)
        for case in _cases(published, rows) or [Case(published, {}, {})]
    ]


def _unpaired(published: Published, variation: Settings, rows: list[tuple[Results, Row]]) -> Cell:
    """The cell of a variant that the case's study lacks: from another study, so with no gain."""
    wanted = variation | {"variant": published.variant}
    for results, row in reversed(rows):
        if wanted.items() <= row.cell.items() and published.matches(results, row.cell, row.metric):
            return Cell(published, variation, results, row._replace(gain=None))
    return Cell(published, variation)


def cells(table: str, studies: Iterable[Results], own: Iterable[Results] = ()) -> Iterator[Cell]:
    """A cell for every published score. In each case, the user's `own` studies come last."""
    studies, own_rows = list(studies), [_rows(table, [study]) for study in own]
    shipped, shipped_rows = of_table(table, studies), _rows(table, studies)
    for published in _published_cases(table):
        cases = [(case, False) for case in shipped if case.published == published]
        cases += [(case, True) for rows in own_rows for case in _cases(published, rows)]
        for case, is_own in cases:
            for variant, score in published.items():
                if variant in case.ours:
                    results, row = case.ours[variant]
                    row = row._replace(gain=case.gain(variant))
                    over_gsnn = case.gain(over="gsnn") if variant == METHOD else None
                    yield Cell(score, case.variation, results, row, is_own, over_gsnn)
                elif not is_own:
                    yield _unpaired(score, case.variation, shipped_rows)
