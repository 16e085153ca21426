"""Slips in a lesson's file: the error that names a line, and text that looks like syntax.

Whatever the reader does not parse is shown to students as text. So a mistyped option, heading or
condition would reach them, perhaps with a withheld answer in it. `check` refuses text that has the
shape of one of the format's marks. Code and LaTeX may hold anything.
"""

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.lessons.formula import Formula


class SourceLine(NamedTuple):
    number: int
    text: str


class FaultError(InputError):
    """What is wrong at a line, and the fix. The reader adds the file's name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@contextmanager
def at(line: int) -> Iterator[None]:
    """Give this line number to any InputError in the block that has none yet."""
    try:
        yield
    except FaultError:
        raise
    except InputError as error:
        raise FaultError(line, str(error)) from None


class Keywords(NamedTuple):
    """The words that may begin a line in a directive, and how to write such a line."""

    words: Collection[str]
    fix: str


_FENCED = r"^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?:.*\n)*?[ \t]*(?P=fence)[`~]*$"
_WITHIN_A_PARAGRAPH = r"(?:[^\n]|\n(?!\n))+?"
_CODE_OR_LATEX = re.compile(
    rf"{_FENCED}|\\[^a-zA-Z\n]|(?P<ticks>`+){_WITHIN_A_PARAGRAPH}(?P=ticks)"
    rf"|\$\$[\s\S]+?\$\$|\${_WITHIN_A_PARAGRAPH}(?<!\\)\$",
    re.MULTILINE,
)
_COMMENT = re.compile(rf"{_FENCED}|`[^`\n]+`|(?P<comment><!--[\s\S]*?-->)", re.MULTILINE)
_INDENTED_CODE = re.compile(r"(?:\A|(?<=\n\n))(?:(?: {4}|\t).*\n?)+")
_PLACEHOLDER = re.compile(r"(?<!\{)\{\{[^{}]*\}\}(?!\})")

_SIGN = r"[^\w\s|]"
_BOX = r"(?:\[\s*[xXvV✓✔*+×]?\s*[\])](?![(\[])|\[[ xX]\s|[xX ]?\](?=\s)|\([ xX]\))"
_AS_TEXT = "If it is meant as text, put it in `backticks`."
_SHAPES = {
    rf":::|^\s*{_SIGN}?[:;]{_SIGN}?\s*[:;](?!.*\|)": (
        "A directive begins with a line such as `::: ask`, and ends with a line of only `:::`."
    ),
    r"^\s*(##+[^#\s]|#[A-Z]|##(\s|$)|# +#|#[^\w\s#] |[^\w\s#>]#+ )": (
        "A step's heading begins its line with ## and a space, as in `## Predict`."
    ),
    rf"^\s*({_SIGN}{{0,2}}|\d+[.)])\s*{_BOX}|\s[-*] ?\[[ xX]\]\s": (
        "An option stands in a `::: predict`, on a line of its own that begins with `- [ ] ` or "
        "`- [x] `."
    ),
    r"\{\s*\{|\}\s*\}|\{[^{}]*[a-z]\.[a-z_]{2}[^{}]*\}": (
        "Only a `::: result` fills in a value. Begin it with {{. Add }} after the formula."
    ),
    r"<!-": "A comment begins with <!-- and ends with -->.",
    r"\$\$|\$.*\\[a-zA-Z]{2}|\\[a-zA-Z]{2}.*\$": "This $ is never closed. Write \\$ for a dollar.",
}
_FIELD = re.compile(r"\s*([^\W\d]\w*)( [^:]*)?[:;](?!//)")
_SETTINGS = re.compile(r"\s*\w+ ?= ?[\w.+-]*\w(\s*,\s*\w+ ?= ?[\w.+-]*\w)*\s*")
_ELSEWHERE = (
    *("when", "otherwise", "check", "run", "arms", "settings", "controls", "table", "plot"),
    *("answer", "tolerance"),
)
_IN_THE_HEADER = ("answers: withheld", "seed: own")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with a plain word in place of each match. Every line keeps its number."""
    return pattern.sub(lambda match: re.sub(".+", "Text", match[0]), text)


def without_comments(lines: Sequence[SourceLine]) -> list[SourceLine]:
    """Drop each `<!-- comment -->`, which students would otherwise see as text."""

    def kept(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n") if match["comment"] else match[0]

    rows = _COMMENT.sub(kept, "\n".join(line.text for line in lines)).split("\n")
    return [SourceLine(line.number, row.rstrip()) for line, row in zip(lines, rows, strict=False)]


def placeholders(lines: Sequence[SourceLine]) -> Iterator[SourceLine]:
    """Each `{{ formula }}` in these lines, with the number of the line that it begins on."""
    text = "\n".join(line.text for line in lines)
    for match in _PLACEHOLDER.finditer(text):
        yield SourceLine(lines[text.count("\n", 0, match.start())].number, match[0])


def _is_formula(text: str) -> bool:
    """Whether the whole text is a comparison or a list of settings."""
    if _SETTINGS.fullmatch(text):
        return True
    try:
        return bool(Formula.parse(text).names and re.search("[<>=]", text))
    except InputError:
        return False


def _has_formula(text: str) -> bool:
    """Whether the line is a formula after a word or two, or begins with one and a colon."""
    for part in re.split("[:;]", text, maxsplit=1):
        words = part.split()
        if any(_is_formula(" ".join(words[skipped:])) for skipped in range(3)):
            return True
    return False


def _begins_sentence(line_before: str) -> bool:
    return not line_before.strip() or line_before.rstrip("*_)”\"' ").endswith((".", "!", "?"))


def _is_like_keyword(text: str, before: str, keywords: Collection[str]) -> bool:
    """Whether a line that did not parse was meant to begin with one of a directive's keywords.

    A line of wrapped prose may begin with any word and hold a colon. But a sentence does not begin
    with a small letter, and is not a bare formula.
    """
    first_word = re.match(r"\s*(\w*)", text)
    assert first_word
    word, field = first_word[1], _FIELD.match(text)
    is_near = bool(difflib.get_close_matches(word.lower(), keywords, cutoff=0.75))
    begins_sentence = _begins_sentence(before)
    if begins_sentence and word.islower() and (field or is_near):
        return True
    if field and not field[2] and word.lower() in ("else", "default", "arms", "otherwise"):
        return begins_sentence or not text[0].isspace()
    if is_near and not text[0].isspace() and re.search(r"[<>=]|[a-z]\.[a-z]{2}", text):
        return begins_sentence or bool(field)
    return (begins_sentence or not text[0].isspace()) and _has_formula(text)


def _is_out_of_place(text: str, before: str) -> bool:
    """Whether the line belongs in a directive of another kind, or in the header."""
    if text.strip().lower() in _IN_THE_HEADER:
        return True
    field = _FIELD.match(text)
    if not field or field[1] not in _ELSEWHERE:
        return False
    return _begins_sentence(before) or _has_formula(text)


def check(
    lines: Sequence[SourceLine], keywords: Keywords | None = None, *, has_values: bool = False
) -> None:
    """Raise a FaultError if these lines, which students will read, look like syntax.

    `keywords` are those of the directive that the lines stand in. With `has_values`, they are a
    result's, in which `{{ formula }}` is filled in.
    """
    text = "\n".join(line.text for line in lines)
    text = _blanked(_PLACEHOLDER, text) if has_values else text
    visible = _blanked(_CODE_OR_LATEX, text).split("\n")
    before, last_number = "", 0
    for (number, _), line in zip(lines, visible, strict=False):
        before = before if number == last_number + 1 else ""
        for shape, fix in _SHAPES.items():
            if re.search(shape, line):
                raise FaultError(number, f"{fix} {_AS_TEXT}")
        if keywords and line.strip() and _is_like_keyword(line, before, keywords.words):
            raise FaultError(number, f"{keywords.fix} {_AS_TEXT}")
        if _is_out_of_place(line, before):
            fix = "This line has no effect here. Move it into its directive, or into the header."
            raise FaultError(number, f"{fix} {_AS_TEXT}")
        before, last_number = line, number


def check_prose(lines: Sequence[SourceLine]) -> None:
    """Like `check`, for a step's own text, which may also have indented code and a checklist."""
    rows = _blanked(_INDENTED_CODE, "\n".join(line.text for line in lines)).split("\n")
    prose, has_begun = [], False
    for (number, _), row in zip(lines, rows, strict=False):
        # A box that directly follows a directive is an option that was left outside it.
        prose.append(
            SourceLine(number, re.sub(r"^\s*[-*] \[ \] ", "- ", row) if has_begun else row)
        )
        has_begun = has_begun or bool(row)
    check(prose)
