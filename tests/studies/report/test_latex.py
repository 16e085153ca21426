import shutil
import subprocess

import pytest

from gdvm.studies.grid.results import recorded
from gdvm.studies.report import formats, paper, tables
from gdvm.studies.scorespace import finished
from gdvm.studies.scorespace import tables as score_tables


def _has_tex():
    programs = shutil.which("pdflatex") and shutil.which("kpsewhich")
    find = ["kpsewhich", "adjustbox.sty", "booktabs.sty"]
    return programs and subprocess.run(find, capture_output=True).returncode == 0


@pytest.mark.skipif(not _has_tex(), reason="pdflatex, adjustbox or booktabs is not installed.")
def test_every_kind_of_exported_table_compiles(made_up, tmp_path):
    studies = recorded().values()
    title = r"50% of R&D_1 #2 {$x^2$} ~<a|b> [c] \input{x} β ± é “so”"
    every = [
        *map(tables.of_study, studies),
        *filter(lambda table: table.rows, map(tables.of_search, studies)),
        *(tables.beside_paper(name, studies) for name in paper.TITLES),
        score_tables.of_study(finished.recorded()["score-spaces-splice"]),
        tables.of_study(made_up({"cnn": [0.8, 0.9], "gdvm": [0.7, None]}, title=title)),
    ]
    lines = [
        r"\documentclass{article}\usepackage{adjustbox,booktabs}\begin{document}",
        *(formats.latex(table) + r"\clearpage" for table in every),
        r"\end{document}",
    ]
    (tmp_path / "tables.tex").write_text("\n".join(lines), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    log = done.stdout.decode(errors="replace")
    assert [line for line in log.splitlines() if line.startswith("!")] == []
    assert f"tables.pdf ({len(every)} pages" in log
