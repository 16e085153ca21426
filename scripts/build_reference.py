"""Write the table of settings in docs/reference.md from gdvm/spec/recipe.py.

python -m scripts.build_reference
"""

import re
from pathlib import Path

from gdvm.spec.recipe import IN_LAB, SETTINGS, show
from gdvm.spec.setting import Setting

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
_HEAD = "| `Recipe` field | default | range | meaning |\n" + "|---" * 4 + "|\n"


def _row(name: str, setting: Setting) -> str:
    allowed = ", ".join(f"`{choice}`" for choice in setting.choices or ())
    if type(setting.default) in (int, float):
        allowed = " to ".join(map(show, setting.limits))
    mark = "" if name in IN_LAB else " †"
    cells = f"`{name}`{mark}", show(setting.default), allowed
    return f"| {' | '.join(cells)} | {setting.hint} |\n"


def with_table(text: str) -> str:
    table = _HEAD + "".join(_row(name, setting) for name, setting in SETTINGS.items())
    return re.sub(r"\| `Recipe` field .*\n(\|.*\n)*", lambda _: table, text)


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
