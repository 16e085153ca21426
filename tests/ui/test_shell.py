import re

import pytest

from gdvm.ui import shell

# What Streamlit looks for once Markdown's escapes are gone: addresses, shortcodes and typography.
REWRITTEN = re.compile(r"(?i)www\.|://|\w@\w|:\w+:|(^|\s)(<->|->|<-|--|>=|<=|~=)(\s|$)")


@pytest.mark.parametrize(
    "text",
    ["www.a.org", "WWW.A.ORG", "http://a.org", "me@a.org", ":smile:", "<= 50K", "a -> b -- c ~= d"],
)
def test_plain_text_gives_streamlit_nothing_to_rewrite(text):
    parsed = re.sub(r"\\(.)", r"\1", shell.plain(text))
    assert REWRITTEN.search(text)
    assert not REWRITTEN.search(parsed)
    assert parsed.replace("\u2060", "") == text


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("Run `gdvm fetch a_b`, *now*", r"Run `gdvm fetch a_b`\, \*now\*"),
        ("Add ``` after `a", r"Add \`\`\` after \`a"),
        ("``[a](b)``", r"\`\`\[a\]\(b\)\`\`"),
    ],
)
def test_only_a_pair_of_single_backticks_makes_code(text, markdown):
    assert shell.plain(text) == markdown
