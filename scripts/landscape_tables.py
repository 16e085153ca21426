"""The docs' tables of the shipped landscapes. `python -m scripts.build_results` writes them."""

from collections import Counter
from itertools import product

from gdvm.spec.arms import BASELINE
from gdvm.studies.landscape import findings, results
from gdvm.studies.landscape.findings import Cell
from gdvm.studies.landscape.measures import measures
from gdvm.studies.report.tables import TextTable

_TITLES = dict(zip(results.SHIPPED_DATA, ("digits", "clothes"), strict=True))
_DIMENSIONS_SHOWN = (2, 64)


def _difference(cell: Cell) -> str:
    assert cell.difference
    text = cell.measure.spell_difference(cell.difference.mean)
    return text if cell.outcome == "unclear" else f"**{text}**"


def differences() -> TextTable:
    """A tuned GDVM's differences at each training size. Bold ones are clear wins or losses."""
    accuracy, loss, separation, *_ = measures("multiclass")
    columns = {
        "accuracy against the CNN": (BASELINE, accuracy),
        "against dropout": ("dropout", accuracy),
        "against label smoothing": ("label_smoothing", accuracy),
        "log-loss against the CNN": (BASELINE, loss),
        "separation against the CNN": (BASELINE, separation),
    }
    rows = []
    for name, dimension in product(_TITLES, _DIMENSIONS_SHOWN):
        landscape = results.shipped(name)
        line = {"data": f"{_TITLES[name]}, {dimension}-D"}
        for heading, column in columns.items():
            by_size = (findings.row(landscape, n, dimension, *column) for n in landscape.sizes)
            line[heading] = " / ".join(_difference(findings.tuned(cells)) for cells in by_size)
        rows.append(line)
    return TextTable("", rows, [])


def wins_and_losses() -> TextTable:
    """How often a tuned GDVM clearly wins and loses, over all sizes and dimensions."""
    rows = []
    for measure in measures("multiclass"):
        line = {"wins : losses": measure.title}
        for name, title in _TITLES.items():
            landscape = results.shipped(name)
            for kind in landscape.opponents:
                counts = Counter(
                    findings.tuned(findings.row(landscape, size, dimension, kind, measure)).outcome
                    for size, dimension in product(landscape.sizes, landscape.dimensions)
                )
                heading = f"{title}, against {findings.opponent_title(kind)}"
                line[heading] = f"{counts['better']} : {counts['worse']}"
        rows.append(line)
    return TextTable("", rows, [])


TABLES = {"differences": differences, "outcomes": wins_and_losses}
