"""Import a user's own images or table.

`read` parses the files, and `keep` stores the result under a name that `catalogue.load` accepts.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gdvm.data.own.choices import NO_GROUPS, TASKS, Ambiguous, Choices
from gdvm.data.own.formats.files import Source
from gdvm.data.own.formats.kinds import SUFFIXES
from gdvm.data.own.import_notes import Omitted
from gdvm.data.own.inference.leaks import Leak
from gdvm.data.own.limits import LIMITS, STUDENT_LIMITS
from gdvm.data.own.names import base, everything, is_everything, is_own, split
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.splits import TEST_SHARE
from gdvm.data.own.storage import (
    LONGEST_TITLE,
    StoredData,
    about,
    bytes_used,
    faults,
    grouping,
    groups_of_test,
    has_own_test,
    is_owned_by,
    keep,
    leaks,
    owned_by,
    reading,
    remove,
    rename,
    warnings,
    without,
)

if TYPE_CHECKING:
    from gdvm.data.own.reader import read
else:

    def __getattr__(name):
        """Import the readers on first use, since most processes never read a user's files."""
        if name != "read":
            raise AttributeError(name)
        return import_module(f"{__name__}.reader").read


__all__ = [
    "LIMITS",
    "LONGEST_TITLE",
    "NO_GROUPS",
    "STUDENT_LIMITS",
    "SUFFIXES",
    "TASKS",
    "TEST_SHARE",
    "Ambiguous",
    "Choices",
    "Leak",
    "Omitted",
    "ParsedData",
    "Source",
    "StoredData",
    "about",
    "base",
    "bytes_used",
    "everything",
    "faults",
    "grouping",
    "groups_of_test",
    "has_own_test",
    "is_everything",
    "is_own",
    "is_owned_by",
    "keep",
    "leaks",
    "owned_by",
    "read",
    "reading",
    "remove",
    "rename",
    "split",
    "warnings",
    "without",
]
