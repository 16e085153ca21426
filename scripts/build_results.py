"""Rewrite the findings, tables and figures of the README and the docs from assets/results.

    python -m scripts.build_results

Each stands between `<!-- KIND NAME -->` and `<!-- end -->`. The figures need Chromium.
"""

import io
import re

import plotly.graph_objects as go
from PIL import Image

from gdvm.paths import APP_ROOT
from gdvm.plots import studies as figures
from gdvm.studies.grid.results import recorded
from gdvm.studies.report import claims, formats, paper, tables
from gdvm.studies.report.tables import TextTable
from scripts import landscape_tables

DOCS = APP_ROOT / "docs"
PAGES = (DOCS / "results.md", DOCS / "when-to-use.md", APP_ROOT / "README.md")
_ONLY_IN_THE_APP = ("chosen", "verdict", "loss", "silhouette", "gain over GSNN [95%]")


def _shortened(table: TextTable) -> TextTable:
    """Leave out the rows that were not run, and the columns that only the app shows.

    A number of seeds that all rows share needs no column if a note gives it.
    """
    rows = [row for row in table.rows if tables.NOT_RUN not in row.values()]
    left_out = set(_ONLY_IN_THE_APP)
    seeds, *other_seeds = {row["seeds"] for row in rows}
    if not other_seeds and re.search(rf"\b{seeds} of \d+ seeds", table.notes[0]):
        left_out.add("seeds")
    rows = [{key: cell for key, cell in row.items() if key not in left_out} for row in rows]
    return table._replace(rows=rows)


def _departures_once(table: TextTable) -> TextTable:
    """Move the departures that all footnotes share into one note before them."""
    notes = {note[:3]: note[4:].removesuffix(".").split("; ") for note in table.notes}
    shared = [phrase for phrase in notes["(a)"] if all(phrase in note for note in notes.values())]
    footnotes = [
        f"{mark} {'; '.join(phrase for phrase in phrases if phrase not in shared)}."
        for mark, phrases in notes.items()
    ]
    return table._replace(notes=[f"Departures in every row: {'; '.join(shared)}.", *footnotes])


def _block(kind: str, name: str) -> str:
    studies = recorded().values()
    match kind:
        case "claims":
            return formats.markdown(claims.overview(studies))
        case "caveat":
            return claims.CAVEATS[name]
        case "landscape":
            return formats.markdown(landscape_tables.TABLES[name]())
        case "figure":
            results = paper.figure_3(studies)
            image = "\n\n![t-SNE of the latent spaces on CIFAR-10](figure-3.png)" if results else ""
            return paper.about_figure_3(results) + image
        case "paper":
            table = _departures_once(tables.beside_paper(name, studies))
        case _:
            table = tables.of_study(recorded()[name])
    return formats.markdown(_shortened(table))


def with_tables(text: str) -> str:
    def fill(block: re.Match[str]) -> str:
        return f"<!-- {block[1]} {block[2]} -->\n{_block(*block.groups())}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) (\S+) -->.*?<!-- end -->", fill, text, flags=re.DOTALL)


def _pictures() -> dict[str, go.Figure]:
    studies = {
        "figure-3": paper.figure_3(recorded().values()),
        "figure-4": recorded()["figure-4-cpu"],
    }
    return {name: figures.sketches(study) for name, study in studies.items() if study}


def main() -> None:
    from tests.harness.browser import chromium

    for path in PAGES:
        path.write_text(with_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
    with chromium() as browser:
        page = browser.new_page()
        for name, figure in _pictures().items():
            figure.update_layout(template="simple_white", width=960)
            page.set_content(figure.to_html(config={"staticPlot": True}))
            picture = Image.open(io.BytesIO(page.locator(".svg-container").screenshot()))
            picture.convert("RGB").quantize().save(DOCS / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
