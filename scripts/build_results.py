"""Rewrite the tables and figures of docs/results.md from assets/results.

    python -m scripts.build_results

A table stands between `<!-- KIND NAME -->` and `<!-- end -->`. The figures need Chromium.
"""

import re

import plotly.graph_objects as go

from gdvm.paths import APP_ROOT
from gdvm.plots import studies as figures
from gdvm.studies.grid.results import recorded
from gdvm.studies.report import formats, tables

DOCS = APP_ROOT / "docs"


def with_tables(text: str) -> str:
    def fill(block: re.Match[str]) -> str:
        kind, name = block.groups()
        if kind == "paper":
            table = tables.beside_paper(name, recorded().values())
        else:
            table = {"study": tables.of_study, "search": tables.of_search}[kind](recorded()[name])
        return f"<!-- {kind} {name} -->\n{formats.markdown(table)}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) (\S+) -->.*?<!-- end -->", fill, text, flags=re.DOTALL)


def _pictures() -> dict[str, go.Figure]:
    cifar = [each for name, each in recorded().items() if re.fullmatch("cifar10.*-cpu", name)]
    return {
        "figure-3": figures.sketches(recorded()["cifar10-cpu"]),
        "figure-4": figures.sketches(recorded()["figure-4-cpu"]),
        "cifar10-curves": figures.learning(cifar, "validation accuracy, %"),
    }


def main() -> None:
    from tests.harness.browser import chromium

    path = DOCS / "results.md"
    path.write_text(with_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
    with chromium() as browser:
        page = browser.new_page()
        for name, figure in _pictures().items():
            figure.update_layout(template="simple_white", width=960)
            page.set_content(figure.to_html(config={"staticPlot": True}))
            page.locator(".svg-container").screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    main()
