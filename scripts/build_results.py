"""Rewrite the findings, tables and figures of docs/results.md from assets/results.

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
from gdvm.studies.report import claims, formats, paper, tables, wording

DOCS = APP_ROOT / "docs"


def _block(kind: str, name: str) -> str:
    studies = recorded().values()
    match kind:
        case "claims":
            return formats.markdown(claims.overview(studies))
        case "finding":
            findings = {rival: claims.finding(name, studies, rival) for rival in ("cnn", "gsnn")}
            return "\n".join(
                f"- Against {wording.variant(rival)}: **{outcome}**. {evidence} Based on {basis}."
                for rival, (outcome, evidence, basis) in findings.items()
            )
        case "figure":
            results = paper.figure_3(studies)
            image = "\n\n![t-SNE of the latent spaces on CIFAR-10](figure-3.png)" if results else ""
            return paper.about_figure_3(results) + image
        case "paper":
            return formats.markdown(tables.beside_paper(name, studies))
    table = {"study": tables.of_study, "search": tables.of_search}[kind]
    return formats.markdown(table(recorded()[name]))


def with_tables(text: str) -> str:
    def fill(block: re.Match[str]) -> str:
        return f"<!-- {block[1]} {block[2]} -->\n{_block(*block.groups())}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) (\S+) -->.*?<!-- end -->", fill, text, flags=re.DOTALL)


def _pictures() -> dict[str, go.Figure]:
    drawn = {
        "figure-3": paper.figure_3(recorded().values()),
        "figure-4": recorded()["figure-4-cpu"],
    }
    return {name: figures.sketches(study) for name, study in drawn.items() if study}


def main() -> None:
    from tests.harness.browser import chromium

    path = DOCS / "results.md"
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
