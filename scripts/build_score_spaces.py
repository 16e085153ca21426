"""Rewrite the table of docs/score-spaces.md from the results in assets/results/score-spaces.

    python -m scripts.build_score_spaces

Each of those files is written by `gdvm study … --results FILE`.
"""

import re

from gdvm.paths import APP_ROOT
from gdvm.studies.report import formats
from gdvm.studies.scorespace import finished, results, tables

PAGE = APP_ROOT / "docs" / "score-spaces.md"

_SETS = ("vowels", "splice", "breast-cancer", "ionosphere", "pima", "sonar", "heart")


def with_tables(text: str) -> str:
    studies = {name: results.read(finished.RECORDED / f"{name}.json") for name in _SETS}
    table = formats.markdown(tables.weighted_against_others(studies))
    block = f"<!-- differences -->\n{table}\n<!-- end -->"
    return re.sub(r"<!-- differences -->.*?<!-- end -->", lambda _: block, text, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
