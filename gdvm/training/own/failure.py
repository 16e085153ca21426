"""An error in a user's code, told with the line that raised it."""

import re
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path

from gdvm.errors import InputError, TrainingError

_LONGEST = 300  # Characters of the error's own message.


class MethodError(TrainingError):
    """The user's method raised an error, and would raise it again."""


def explain(error: BaseException, sources: Mapping[str, Sequence[str]]) -> str:
    """The error and its innermost line among `sources`, which has each file's lines."""
    places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
    message = str(error).partition("\n")[0]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
        message = error.msg
    text = message[:_LONGEST]
    if not isinstance(error, InputError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    for file, number in reversed(places):
        if file in sources:
            name = "its cell" if re.search("ipykernel|ipython", file) else Path(file).name
            line = "".join(sources[file][number - 1 : number]).strip()
            return f"{text} ({name}, line {number}: {line})" if line else f"{text} (line {number})"
    return text
