import re
from pathlib import Path

from gdvm.lessons import markup

LESSONS = Path(__file__).parents[2] / "assets" / "lessons"


def test_every_formula_of_the_shipped_lessons_is_typeset():
    text = "\n".join(path.read_text(encoding="utf-8") for path in LESSONS.glob("*.md"))
    formulas = [formula for _, formula in re.findall(r"(\$\$?)(.+?)\1", text, re.DOTALL)]
    assert len(formulas) > 30
    for formula in formulas:
        typeset = markup.inline(f"${formula.strip()}$")
        assert "<math" in typeset, formula
        assert "\\" not in typeset, formula
