"""Rewrite the tables of docs/score-spaces.md from the results in assets/results/score-spaces.

    python -m scripts.build_score_spaces

Each of those files is written by `gdvm study … --results FILE`.
"""

import re

from gdvm.paths import APP_ROOT
from gdvm.studies.report import formats
from gdvm.studies.scorespace import finished, results, tables

PAGE = APP_ROOT / "docs" / "score-spaces.md"

_SETS = ("vowels", "splice", "breast-cancer", "ionosphere", "pima", "sonar", "heart")
_TABLES = {"accuracy": tables.side_by_side, "differences": tables.weighted_against_others}


def with_tables(text: str) -> str:
    studies = {name: results.read(finished.RECORDED / f"{name}.json") for name in _SETS}

    def fill(block: re.Match[str]) -> str:
        return f"<!-- {block[1]} -->\n{formats.markdown(_TABLES[block[1]](studies))}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", fill, text, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
