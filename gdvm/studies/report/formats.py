"""Tables as plain text, Markdown, CSV and LaTeX."""

from collections.abc import Iterable
from typing import Any

from gdvm import spreadsheet
from gdvm.analysis.intervals import verdict
from gdvm.studies.grid.results import Results
from gdvm.studies.report import cases, paper, summary
from gdvm.studies.report.paper import Published
from gdvm.studies.report.summary import Row
from gdvm.studies.report.tables import TextTable

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a line break, a bracket would begin its optional argument.
    "]": "{]}",
    "β": r"$\beta$",
    "μ": r"$\mu$",
    "σ": r"$\sigma$",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
} | {sign: f"\\{sign}" for sign in "&%$#_{}"}


def _lines(table: TextTable) -> list[list[str]]:
    return [list(table.rows[0]), *(list(row.values()) for row in table.rows)] if table.rows else []


def text(table: TextTable) -> str:
    widths = [max(map(len, column)) for column in zip(*_lines(table), strict=True)]
    lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in _lines(table)]
    return "\n".join([table.title, "", *lines, "", *table.notes])


def markdown(table: TextTable) -> str:
    heading, *lines = (f"| {' | '.join(line)} |" for line in _lines(table))
    grid = "\n".join([heading, "|" + "---|" * len(table.rows[0]), *lines])
    return "\n\n".join([grid, *table.notes])


def latex(table: TextTable) -> str:
    """A whole `table` environment, which needs the booktabs and adjustbox packages."""

    def escaped(cell: str) -> str:
        return " ".join(cell.split()).translate(str.maketrans(_LATEX))

    heading, *lines = (" & ".join(map(escaped, line)) + r" \\" for line in _lines(table))
    caption = escaped(" ".join([f"{table.title}.", *table.notes]))
    return "\n".join(
        [
            r"\begin{table}  % Needs \usepackage{adjustbox,booktabs}",
            r"\centering",
            rf"\caption{{{caption}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{'l' * len(table.rows[0])}}}",
            *(r"\toprule", heading, r"\midrule", *lines, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{adjustbox}",
            "\\end{table}\n",
        ]
    )


def _score_columns(row: Row, published: Published | None) -> dict[str, Any]:
    score, gain = row.score, row.gain
    low, high = (gain and gain.ends) or (None, None)
    return {
        "chosen": row.trials[0].choice if row.trials else None,
        "seeds": score.size if score else 0,
        "diverged": row.diverged,
        "error": row.error,
        "mean": score and score.mean,
        "deviation": score and score.deviation,
        "difference": gain and gain.mean,
        "low": low,
        "high": high,
        "verdict": gain and verdict(gain),
        "loss": row.mean("loss"),
        "silhouette": row.mean("silhouette"),
        "paper_mean": published and published.mean,
        "paper_deviation": published and published.deviation,
    }


def records(results: Results) -> list[dict[str, Any]]:
    """A record for each cell and metric, with unformatted numbers. Scores are in percent."""
    study = results.study
    departures = "; ".join(paper.departures(study))
    return [
        {"study": study.name, "data": study.data, **row.cell, "metric": row.metric}
        | _score_columns(row, paper.published_for(results, row.cell, row.metric))
        | {"departures": departures}
        for row in summary.rows(results)
    ]


def paper_records(
    table: str, studies: Iterable[Results], own: Iterable[Results] = ()
) -> list[dict[str, Any]]:
    """The rows of `tables.beside_paper`, with the columns of `records`."""
    return [
        {
            "study": results and results.study.name,
            "data": results and results.study.data,
            "variant": published.variant,
            "n_train": published.n_train,
            "with_dropout": published.dropout,
            "varied": variation,
            "metric": published.metric,
        }
        | _score_columns(row or Row({}, published.metric, [], None, None, None), published)
        | {
            "departures": results and "; ".join(paper.departures(results.study)),
            "hardware": results and results.hardware,
            "run_here": is_own,
        }
        for published, variation, results, row, is_own, _ in cases.cells(table, studies, own)
    ]


def _field(value: Any) -> Any:
    if isinstance(value, dict):
        return " ".join(f"{name}={setting}" for name, setting in value.items())
    return value


def _with_setting_columns(row: dict[str, Any]) -> dict[str, Any]:
    """Each chosen or varied setting also gets a column of its own, such as `chosen_beta`."""
    groups = {name: value for name, value in row.items() if isinstance(value, dict)}
    return row | {f"{name}_{k}": v for name, group in groups.items() for k, v in group.items()}


def as_csv(records: list[dict[str, Any]]) -> bytes:
    rows = list(map(_with_setting_columns, records))
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = ([_field(row.get(name)) for name in names] for row in rows)
    return spreadsheet.encoded([names, *lines], digits=6)
