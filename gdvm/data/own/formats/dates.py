"""Recognise dates and times, and convert them to numbers of days as Excel does."""

import re
import warnings
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import vocabulary
from gdvm.data.own.formats import numbers
from gdvm.data.own.raw_table import Column, RawTable
from gdvm.errors import InputError

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_TIME = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])m)?", re.I)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]\d\d")
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?",
    rf"\d\d?[ -]{_MONTH}[a-z]*\.?[ -]\d{{2,4}}",
    rf"{_MONTH}[a-z]*\.? \d\d?,? \d{{4}}",
    rf"\d\d?[ -]{_MONTH}|{_MONTH}[ -]\d\d(\d\d)?",  # Excel's short forms.
)
_DATE = re.compile(rf"({'|'.join(_DAYS)})([T ,].*)?|{_TIME.pattern}", re.I)
_DAY_ZERO = "1899-12-30"
_RECENT_DAYS = (36526, 51136)  # 2000 to 2040.
_LIKELY_DAYS = (3654, 73051)  # 1910 to 2100.


def are_dates(sample: Sequence[str]) -> bool:
    return sum(bool(_DATE.fullmatch(text)) for text in sample) > 0.8 * len(sample)


def holds_dates(column: Column) -> bool:
    if not isinstance(column.content, str):
        return False
    filled = (text for text in column.texts(100) if text.lower() not in numbers.NO_NUMBER)
    first = list(islice(filled, 5))
    return any(map(_DATE.fullmatch, first)) and are_dates([*first, *filled])


def are_day_numbers(name: str, values: NDArray[np.float64]) -> bool:
    """Whether a column named like a date holds Excel's day numbers, such as 45123."""
    low, high = _LIKELY_DAYS
    return vocabulary.is_date(name) and bool(low <= np.nanmin(values) <= np.nanmax(values) <= high)


def may_be_day_numbers(values: NDArray[np.float64]) -> bool:
    """Whether the values alone look like Excel's day numbers. They could as well be salaries."""
    known, (low, high) = values[~np.isnan(values)], _RECENT_DAYS
    return bool(low <= known.min() < known.max() <= high and not (known % 1).any())


def _is_day_first(texts: Sequence[str], column: Column, table: RawTable) -> bool:
    matches = [match for match in map(_YEAR_LAST.match, texts) if match]
    if any(int(match[1]) > 12 or match[2] == "." for match in matches):
        return True
    unsure = [match.string for match in matches if int(match[1]) != int(match[3])]
    if unsure and not any(int(match[3]) > 12 for match in matches):
        raise InputError(
            f"{table.row(column.texts().index(unsure[0]))}: {unsure[0]!r} in column "
            f"{column.name!r} could have the day or the month first. Write dates like 2024-01-31."
        )
    return False


def _fraction_of_day(time: re.Match[str]) -> float:
    hours, minutes, seconds = (float(part or 0) for part in time.groups()[:3])
    if half := time[4]:
        hours = hours % 12 + 12 * (half.lower() == "p")
    return (hours + minutes / 60 + seconds / 3600) / 24


def parse(column: Column, table: RawTable) -> numbers.Numbers:
    """Convert dates to days since the end of 1899, so that they equal Excel's day numbers."""
    import pandas as pd

    texts = column.texts()
    days = dict.fromkeys(texts, np.nan)
    times = {text: match for text in days if (match := _TIME.fullmatch(text))}
    dated = [text for text in days if text not in times and _DATE.fullmatch(text)]
    day_first = _is_day_first(dated, column, table)
    for year_first in (True, False):  # Told that days come first, pandas would apply it to both.
        chosen = [text for text in dated if text[:4].isdecimal() == year_first]
        with warnings.catch_warnings(action="ignore"):
            moments = pd.to_datetime(
                chosen,
                errors="coerce",
                dayfirst=day_first and not year_first,
                utc=True,
                format="mixed",
            )
        since = moments.tz_localize(None).to_numpy("datetime64[s]") - np.datetime64(_DAY_ZERO)
        elapsed = np.where(moments.year < 1800, np.nan, since / np.timedelta64(1, "D"))  # No year.
        days |= dict(zip(chosen, elapsed.tolist(), strict=True))
    days |= {text: _fraction_of_day(match) for text, match in times.items()}
    days |= {text: float(text) for text in days if re.fullmatch(r"\d{4,5}(\.\d+)?", text)}
    values = np.array([days[text] for text in texts])
    is_gap = np.array([text.lower() in numbers.NO_NUMBER for text in texts])
    return numbers.Numbers(values, np.flatnonzero(np.isnan(values) & ~is_gap))
