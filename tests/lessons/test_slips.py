"""A slip in a lesson's file is named with its line, and ordinary text is left alone."""

import random
import re

import pytest

from gdvm.errors import InputError
from gdvm.lessons import library, reader
from gdvm.lessons.lesson import Text

HEAD = "---\nformat: 2\ntitle: Mine\n---\n## Step\n"
PREDICT = "::: predict\nWhich?\n- [x] a\n- [ ] b\n"
RESULT = "::: try\n:::\n::: result\nwhen beta > 1: High.\n"
CLAIM = "::: claim\nIt is so.\ncheck: gain > 0\n"
MARKS = re.compile(
    r"^:::( \w+)?|^## |^- \[.\] |^when |^otherwise:|^(check|run|arms|settings|controls|table):"
    r"|\{\{|(?<= )\}\}",
    re.MULTILINE,
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "mine.md").write_text(HEAD + text, encoding="utf-8")
        return reader.read(path)

    return read


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        (PREDICT + "- [] c\n:::", 10, "`- [ ] `"),
        (PREDICT + "- c\n:::", 10, "`- [ ] `"),
        (PREDICT + "- [ ] c - [ ] d\n:::", 10, "a line of its own"),
        (PREDICT + "\nBecause a is right.\n:::", 11, "below the :::"),
        (PREDICT + ":::\n- [ ] c", 11, "`::: predict`"),
        (PREDICT + "::\n", 10, "only `:::`"),
        ("::: ask\nWhich?\n- [x] a\n- [ ] b\n:::", 8, "`::: predict`"),
        ("::: ask\nWhich?\n\n    - [x] a\n:::", 9, "`::: predict`"),
        ("Which?\n- [ ] a\n- [x] b", 8, "`::: predict`"),
        ("::: ask Why?\nSay.\n:::", 6, "an id such as"),
        ("::: ask why\nWhy?\n:::\n::: ask why\nHow?\n:::", 9, "has the id why"),
        ("##Heading", 6, "## and a space"),
        (" ## Heading", 6, "## and a space"),
        (":: ask\nWhy?\n::", 6, "`::: ask`"),
        ("It ended at {{ cnn.loss }}.", 6, "`::: result`"),
        ("The weight $\\beta is small.", 6, "never closed"),
        ("<!-- The answer is a.", 6, "-->"),
        ("answers: withheld", 6, "the header"),
        ("::: try\n:::\ncontrols: beta", 8, "its directive"),
        (RESULT + "else: Low.\n:::", 10, "`otherwise:`"),
        (RESULT + "Else: Low.\n:::", 10, "`otherwise:`"),
        (RESULT + "elif beta > 0: Low.\n:::", 10, "`when"),
        (RESULT + "If beta > 0: Low.\n:::", 10, "`when"),
        (RESULT + "when beta > 0 Low.\n:::", 10, "`when"),
        (RESULT + "otherwise: { cnn.loss }\n:::", 10, "{{"),
        (CLAIM + "assert gain < 1\n:::", 9, "`check:"),
        (CLAIM + "settings: n_train=100\n:::", 9, "`run few:"),
        (CLAIM + "run: n_train=5\n:::", 9, "from 10"),
        ("::: try\nsettings: n_train=5000\n:::", 7, "to 3000"),
        ("::: try\nsettings: classes=1~2~x\n:::", 7, "8, 9"),
        ("::: try\nsettings: curves=los\n:::", 7, "loss"),
        ("::: link lab betta=1\nGo\n:::", 6, "beta"),
        ("::: link lab n_train=5000\nGo\n:::", 6, "to 3000"),
        ("::: link explore method=tnse\nGo\n:::", 6, "tsne"),
        ("::: link score_spaces component=3\nGo\n:::", 6, "components"),
        ("::: link score_spaces data=moons, model=ergodic\nGo\n:::", 6, "gmm"),
    ],
)
def test_a_slip_is_named_with_its_line_and_the_fix(read, text, line, fix):
    with pytest.raises(InputError, match=f"^mine.md, line {line}: .*{re.escape(fix)}"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "# Title\n\n### Part\n\n#1 of 3\n\nTitle\n---\n\n> A quote: yes",
        "- [a link](https://example.org)\n- [1] Kingma, 2014\n\n[x](y) and E[x] and a list []",
        "Before class:\n- [ ] Install it\n- [ ] Run it",
        "| a | b |\n|:--|:-:|\n| 1 | 2 |",
        "It costs $5, or \\$6 and $7.\n\nNote: a set {a, b}, i.e. two.",
        "$\\frac{{a}}{\\sqrt{b}}$ and\n$$\n[x] \\text{s.t. } e^{x^{2}}\n\n$$",
        "Write `{{ cnn.loss }}`, ``::: ask`` or `- [x]`.",
        "````\n```\n::: ask\n```\nelse: {{\n````\n\n~~~\n##x\n<!-- kept -->\n~~~",
        "Code:\n\n    ##x\n    d = {'a': {'b': 1}}",
        "Now look at the\ntable: it has one row for each\nrun: yours is the last.",
    ],
)
def test_ordinary_markdown_and_latex_are_text(read, text):
    assert read(text).steps[0].blocks == (Text(text),)


def test_wrapped_prose_in_a_directive_may_begin_a_line_with_any_word(read):
    prose = (
        "It rose in this\n  run: see the\n  loss: it is high\n  when it ends.\nOtherwise, go on."
    )
    assert read(f"{RESULT}otherwise: {prose}\n:::\n{CLAIM}{prose}\n:::\n{PREDICT}  and more\n:::")


def test_a_comment_never_reaches_students(read):
    text = "One <!-- a is right --> two\n<!--\n::: ask\nOld?\n:::\n-->"
    assert read(text).steps[0].blocks == (Text("One  two"),)
    with pytest.raises(InputError, match="line 12"):
        read(f"{text}\n##Next")


def test_a_lesson_on_data_that_is_not_here_opens_so_that_it_can_be_marked(read):
    absent = "data=own-0123456789ab, n_train=7"
    assert read(f"::: try\nsettings: {absent}\n:::\n::: link lab {absent}\nGo\n:::")


def words(lesson):
    return repr(lesson).replace(" ", "")


def mistyped(mark, rng):
    k = rng.randrange(len(mark))
    before, letter, after = mark[:k], mark[k], mark[k + 1 :]
    wrong = rng.choice("aeion" if letter.isalpha() else ";.-(")
    edits = ["", letter * 2, wrong, f" {letter}", letter.upper()]
    return rng.choice(
        [*(before + edit + after for edit in edits), before + after[:1] + letter + after[1:]]
    )


def test_a_mistyped_mark_in_a_shipped_lesson_is_refused_or_changes_nothing(read):
    rng, refused = random.Random(0), 0
    texts = [path.read_text(encoding="utf-8") for path in sorted(library.SHIPPED.glob("*.md"))]
    steps = [step for text in texts for step in re.split(r"(?m)^(?=## )", text)[1:]]
    for step in steps:
        marks, meant = list(MARKS.finditer(step)), read(step)
        for mark in rng.choices(marks, k=15):
            slip = mistyped(mark[0], rng)
            text = step[: mark.start()] + slip + step[mark.end() :]
            line = (HEAD + step[: mark.start()]).count("\n") + 1
            try:
                opened = read(text)
            except InputError as error:
                refused += 1
                assert f"line {line}:" in str(error), text
            else:
                # One # more or fewer makes a valid heading within the step above.
                assert words(opened) == words(meant) or slip in ("# ", "### "), text
    assert refused > 8 * len(steps)
