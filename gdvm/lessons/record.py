"""The student's log as a handed-in file carries it, for the gradebook.

It stands in an attribute of the file's body, as percent-encoded JSON. That is plain ASCII, and
outlasts a browser's "Save as", which may drop scripts or change the encoding.
"""

import json
from typing import Any, NotRequired, TypedDict
from urllib.parse import quote

from gdvm.lessons import entries
from gdvm.storage import answer_migrations
from gdvm.storage.reader import Format

ATTRIBUTE = "data-gdvm-record"


class Record(TypedDict):
    time: int
    """When it was handed in, in milliseconds since 1970."""
    entries: list[dict[str, Any]]
    is_snapshot: NotRequired[bool]
    """Whether it was migrated from a file that held only the latest work."""


def _check(record: Record) -> None:
    entries.check_time(record["time"], "time")
    entries.check(record["entries"])


FORMAT = Format(
    Record,
    "Ask the student to download it again.",
    _check,
    version=2,
    migrate=answer_migrations.hand_in,
)


def attribute(record: Record) -> str:
    """The attribute for a hand-in that Python writes, as a homework notebook's is."""
    text = json.dumps({"format": FORMAT.version, **record}, separators=(",", ":"))
    return f'{ATTRIBUTE}="{quote(text)}"'
