"""A study's results as tables of text, the same on the page, in a terminal and in the docs."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from gdvm.analysis.intervals import estimate, verdict
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import how_it_ended
from gdvm.spec.arms import BASELINE
from gdvm.spec.metrics import METRICS
from gdvm.spec.recipe import show, word
from gdvm.studies.grid import selection, study_arms
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.report import cases, paper, summary, wording
from gdvm.studies.report.summary import Row

NOT_RUN = "not run"


class TextTable(NamedTuple):
    title: str
    rows: list[dict[str, str]]
    notes: list[str]
    trials: Sequence[tuple[Results, StudyTrial] | None] = ()
    """For each row, the first seed's trial, which a click on the row's score opens."""


def _has_failed(row: Row) -> bool:
    """Whether a user's own method raised an error, which differs from diverging."""
    return row.error is not None and how_it_ended(row.error) == "failed"


def _our_columns(row: Row, baseline: str = BASELINE) -> dict[str, str]:
    diverged = row.diverged
    ending = "failed" if _has_failed(row) else "diverged"
    missing = ending if row.error else NOT_RUN
    finished = len(row.trials) - diverged
    return {
        "test, %": wording.spread(row.score) if row.score else missing,
        "seeds": f"{finished} (+{diverged} {ending})" if diverged else f"{finished}",
        f"gain over {wording.variant(baseline)} [95%]": wording.gain(row.gain),
        "verdict": verdict(row.gain) if row.gain else "",
    }


def _published_text(published: paper.Published) -> str:
    return f"{published.mean:.2f} ± {published.deviation:.2f}"


def _without_empty_columns(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    headings = dict.fromkeys(name for row in rows for name in row)
    used = [name for name in headings if any(row.get(name) for row in rows)]
    return [{name: row.get(name, "") for name in used} for row in rows]


def _setting_columns(cell: dict[str, object]) -> dict[str, str]:
    varied = {word(k): show(v) for k, v in cell.items() if k != "variant"}
    return varied | {"variant": wording.variant(str(cell["variant"]))}


def of_study(results: Results) -> TextTable:
    study, rows, lines = results.study, summary.rows(results), []
    for row in rows:
        published = paper.published_for(results, row.cell, row.metric)
        loss, silhouette = row.mean("loss"), row.mean("silhouette")
        lines.append(
            {"metric": METRICS[row.metric].title if len(results.metrics) > 1 else ""}
            | _setting_columns(row.cell)
            | {"chosen": wording.settings(row.trials[0].choice) if row.trials else ""}
            | {"paper": _published_text(published) if published else ""}
            | _our_columns(row, study_arms.baseline(study.variants))
            | {"loss": "" if loss is None else f"{loss:.3f}"}
            | {"silhouette": "" if silhouette is None else wording.signed(silhouette, ".2f")}
        )
    notes = [f"Data: {study.data}. Trained on {results.hardware}."]
    notes += filter(None, [leak_caveat(study.data)])
    notes += dict.fromkeys(
        f"{wording.variant(row.cell['variant'])}: {row.error}" if _has_failed(row) else row.error
        for row in rows
        if row.error
    )
    if departures := "; ".join(paper.departures(study)):
        notes.insert(0, f"{'Departures' if study.paper != 'none' else 'Note'}: {departures}.")
    first_trials = [(results, row.trials[0]) if row.trials else None for row in rows]
    return TextTable(study.name, _without_empty_columns(lines), notes, first_trials)


def of_search(results: Results) -> TextTable:
    """Each searched setting at its best epoch, on validation points."""
    metric, lines, first_trials = results.metrics[0], [], []
    for cell in results.study.cells():
        searched = results.of(cell, final=False)
        tried = selection.candidates(searched)
        for trial in (trial for trial in searched if trial.seed == 0):
            best = selection.best((c for c in tried if c.trial.choice == trial.choice), metric)
            scores = [100 * scores[metric] for scores in best.scores] if best else []
            lines.append(
                _setting_columns(cell)
                | {"settings": wording.settings(best.choice if best else trial.choice)}
                | {"validation, %": wording.spread(estimate(scores)) if best else "diverged"}
                | {"": "chosen" if best and best == selection.best(tried, metric) else ""}
            )
            first_trials.append((results, trial))
    return TextTable(
        f"{results.study.name}: the search", _without_empty_columns(lines), [], first_trials
    )


def _note(results: Results, *, is_own: bool) -> str:
    study = results.study
    name = [f"“{study.name}”, on {study.data}"] if is_own else []
    return "; ".join([*name, *paper.departures(study), f"trained on {results.hardware}"])


def beside_paper(table: str, studies: Iterable[Results], own: Iterable[Results] = ()) -> TextTable:
    """Every published score of one table, beside what these studies have for it.

    Rows from the user's `own` studies are marked as run here.
    """
    lines: list[dict[str, str]] = []
    first_trials: list[tuple[Results, StudyTrial] | None] = []
    notes: list[str] = []
    for published, variation, results, row, is_own, over_gsnn in cases.cells(table, studies, own):
        line = {
            "metric": METRICS[published.metric].title if published.metric != "accuracy" else "",
            "examples": show(published.n_train or ""),
            "dropout": "" if published.dropout is None else show(published.dropout),
            **_setting_columns(variation | {"variant": published.variant}),
            "paper": _published_text(published),
            "test, %": NOT_RUN,
        }
        if results and row:
            if (note := _note(results, is_own=is_own)) not in notes:
                notes.append(note)
            mark = _footnote_mark(notes.index(note))
            line |= _our_columns(row) | {"gain over GSNN [95%]": wording.gain(over_gsnn)}
            line |= {"departures": mark, "study": "run here" if is_own else ""}
        lines.append(line)
        first_trials.append((results, row.trials[0]) if results and row and row.trials else None)
    notes = [f"{_footnote_mark(index)} {note}." for index, note in enumerate(notes)]
    return TextTable(
        f"{paper.TITLES[table]}, beside the paper",
        _without_empty_columns(lines),
        notes,
        first_trials,
    )


def _footnote_mark(index: int) -> str:
    return f"({ascii_lowercase[index % 26] * (index // 26 + 1)})"
