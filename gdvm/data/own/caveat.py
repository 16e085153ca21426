"""The short warning that goes with every score of data that has a leak."""

from gdvm.data.own import names, storage
from gdvm.data.own.import_notes import listed
from gdvm.errors import InputError


def suspect_columns(name: str) -> tuple[str, ...]:
    """The columns that may give the label away. Published and deleted data has none."""
    try:
        leaks = storage.leaks(names.base(name)) if names.is_own(name) else ()
    except InputError:
        return ()
    return tuple(column for leak in leaks for column in leak.columns)


def leak_caveat(name: str) -> str:
    """A sentence to put beside a score on this data set, or "" if it has no leak."""
    if not (columns := suspect_columns(name)):
        return ""
    subject = "Column {} gives" if len(columns) == 1 else "Columns {} give"
    return f"{subject.format(listed(columns, 3))} the label away, so the scores may be too high."
