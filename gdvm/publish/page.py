"""The site's one page, with its script, its styles and the list of what the site has."""

import json
from html import escape
from urllib.parse import quote

from gdvm.paths import ASSETS
from gdvm.views import script, wire

_STYLES = (
    "core/views.css",
    "core/wide_tables.css",
    "landscape/landscape.css",
    "pages/lessons.css",
    "lesson/lesson.css",
    "site/site.css",
)


def _asset(name: str) -> str:
    return (ASSETS / "web" / name).read_text(encoding="utf-8")


def html(course: wire.Json) -> str:
    """The page. Everything is inline, since some servers send scripts with a wrong type."""
    content = json.dumps(course, separators=(",", ":")).replace("<", "\\u003c")
    code = script.linked("site/site.js").replace("</", "<\\/")
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="color-scheme" content="light dark"><title>{escape(course["title"])}</title>'
        f'<link rel="icon" href="data:image/svg+xml,{quote(_asset("pages/icon.svg"))}">'
        f"<style>{''.join(map(_asset, _STYLES))}</style>"
        "<body><noscript>This course replays recorded runs, which needs JavaScript.</noscript>"
        f'<script type="application/json" id="course">{content}</script>'
        f'<script type="module">{code}</script></body></html>'
    )
