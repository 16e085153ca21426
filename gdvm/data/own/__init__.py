"""A user's own images or table. `read` parses the files, and `keep` stores the result under a
name that `catalogue.load` accepts.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gdvm.data.own.choices import TASKS, Ambiguous, Choices
from gdvm.data.own.formats.files import Source
from gdvm.data.own.formats.kinds import SUFFIXES
from gdvm.data.own.import_notes import Omitted
from gdvm.data.own.inference.leaks import Leak
from gdvm.data.own.limits import LIMITS, STUDENT_LIMITS
from gdvm.data.own.names import base, everything, is_everything, is_own, split
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.splits import TEST_SHARE
from gdvm.data.own.storage import (
    StoredData,
    about,
    bytes_used,
    faults,
    is_owned_by,
    keep,
    leaks,
    owned_by,
    reading,
    remove,
    without,
)

if TYPE_CHECKING:
    from gdvm.data.own.reader import read
else:

    def __getattr__(name):
        """Every process imports this package, and few of them read files."""
        if name != "read":
            raise AttributeError(name)
        return import_module(f"{__name__}.reader").read


# Earlier names, which programs may still use.
Kept, Understood = StoredData, ParsedData

__all__ = [
    "LIMITS",
    "STUDENT_LIMITS",
    "SUFFIXES",
    "TASKS",
    "TEST_SHARE",
    "Ambiguous",
    "Choices",
    "Kept",
    "Leak",
    "Omitted",
    "ParsedData",
    "Source",
    "StoredData",
    "Understood",
    "about",
    "base",
    "bytes_used",
    "everything",
    "faults",
    "is_everything",
    "is_own",
    "is_owned_by",
    "keep",
    "leaks",
    "owned_by",
    "read",
    "reading",
    "remove",
    "split",
    "without",
]
