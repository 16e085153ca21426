"""A lesson's Markdown and LaTeX as HTML, and the frame of a handed-in file."""

import keyword
import re
from functools import lru_cache
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gdvm.lessons import figures

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
# As an identifier, log would run into its argument. The converter does not know \arg.
_OPERATORS = re.compile(r"<mi>\\?(log|ln|exp|arg)</mi>")
# A line may break after a formula, so the punctuation that follows goes into its span.
_PUNCTUATED = re.compile(r"</math></span>([,.:;?]+)")
_TOKENS = re.compile(
    rf"""(?P<remark>#[^\n]*)|(?P<string>"{{3}}.*?"{{3}}|"[^"\n]*")"""
    rf"|\b(?P<keyword>{'|'.join(keyword.kwlist)})\b",
    re.DOTALL,
)
_STYLE = """
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.45 system-ui, sans-serif;
  color: #222; background: white; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
blockquote { margin: 0.5rem 0; padding: 0.4rem 0.8rem; border-left: 4px solid #2b7bd6;
  background: #2b7bd614; white-space: pre-wrap; }
.question { font-weight: 600; }
.note { color: #555; font-size: 0.9em; }
.lesson-figure { margin: 1rem 0; }
"""


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        # The converter passes a < through as it is, even inside \text, and lacks `aligned`.
        display = "block" if options["display_mode"] else "inline"
        known = latex.replace("<", r"\lt ").replace("{aligned}", "{align*}")
        mathml = convert(known, display=display)
        mathml = mathml.replace("<mi>&#x0007E;</mi>", "<mo>&#x0223C;</mo>")  # \sim is a relation.
        return _OPERATORS.sub(r'<mo lspace="0.1em" rspace="0.2em">\1</mo>', mathml)
    except Exception:  # Its errors share no base class, and the source still reads well.
        return f"<code>{escape(latex)}</code>"


_PARSER = MarkdownIt("js-default").use(dollarmath_plugin, renderer=_mathml, double_inline=True)
# For $$…$$ within a paragraph the plugin writes a <div>, which would end the paragraph.
_PARSER.add_render_rule(
    "math_inline_double",
    lambda _, tokens, index, *__: _mathml(tokens[index].content, {"display_mode": True}),
)


@lru_cache(2048)
def html(markdown: str) -> str:
    """Render paragraphs, with formulas in MathML. HTML in the source is shown as text."""
    return _PUNCTUATED.sub(r"</math>\1</span>", _PARSER.render(markdown))


@lru_cache(1024)
def inline(markdown: str) -> str:
    """Render a few words, such as an option, without a paragraph around them."""
    return str(_PARSER.renderInline(markdown))


def code(source: str) -> str:
    """Render the library's Python, with its comments, strings and keywords marked."""
    marked = _TOKENS.sub(
        lambda token: f'<span class="{token.lastgroup}">{token[0]}</span>',
        escape(source, quote=False),
    )
    return f'<pre tabindex="0"><code>{marked}</code></pre>'


def hand_in_head() -> str:
    """All that a handed-in file has before its title."""
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<style>{_STYLE}{figures.style()}</style>"
    )
