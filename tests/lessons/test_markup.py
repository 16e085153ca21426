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


def test_an_aligned_equation_has_a_row_for_each_line():
    assert markup.html(r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$").count("<mtr>") == 2


def test_a_displayed_formula_may_stand_within_a_paragraph():
    for source in ("It pays $$x^2$$ nats.", "It pays\n$$x^2$$\nnats."):
        assert re.fullmatch(
            r'<p>It pays\s<math [^>]*display="block">[^$]*</math>\snats.</p>\n', markup.html(source)
        )


def test_punctuation_stays_in_the_span_of_the_formula_before_it():
    spans = re.findall(r"</math>(.*?)</span>", markup.html("It is in $z$, and $x$ is not in $y$."))
    assert spans == [",", "", "."]


def test_is_distributed_as_is_set_as_an_operator():
    assert "<mi>z</mi><mo>&#x0223C;</mo><mi>q</mi>" in markup.inline(r"$z \sim q$")


def test_code_stays_text_and_a_keyword_in_a_comment_is_not_marked():
    assert markup.code('if a < "b":  # or not').endswith(
        '<span class="keyword">if</span> a &lt; <span class="string">"b"</span>:  '
        '<span class="remark"># or not</span></code></pre>'
    )
