"""Read the .ts format of time-series archives: a header of @ lines, then a series on each line.

Colons separate the dimensions, commas separate the values, and the label comes last.
"""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from gdvm.data.sequences.labelled import Sequences
from gdvm.errors import InputError

_STAMPED = re.compile(r"\([^()]*,([^(),]*)\)")
_OWN_TAGS = ("@problemname", "@classlabel", "@univariate", "@timestamps", "@equallength")


def recognises(lines: list[str]) -> bool:
    return any(line.strip().lower().startswith(_OWN_TAGS) for line in lines)


def read(lines: list[str], where: object) -> Sequences:
    header, start = _header(lines, where)
    declared = header["classlabel"][1:]
    stamped = _is_true(header, "timestamps")
    dimensions = 1 if _is_true(header, "univariate") else _count(header, "dimensions", where)
    length = _count(header, "serieslength", where) if _is_true(header, "equallength") else 0
    samples, labels, repairs = [], [], Counter[str]()
    for number, line in enumerate(lines[start:], start + 1):
        if not (line := line.strip()) or line[0] in "#%":
            continue
        location = f"{where}, line {number}"
        *fields, label = (_STAMPED.sub(r"\1", line) if stamped else line).split(":")
        dimensions = dimensions or len(fields)
        if not fields or len(fields) != dimensions:
            raise InputError(
                f"{location} has {len(fields) + 1} parts between colons, not "
                f"{max(dimensions, 1) + 1}: one for each dimension, then the label. "
                "Complete or remove the line."
            )
        labels.append(_label(label.strip(), declared, location))
        series = _values(fields, location)
        if length and len(series) != length:
            raise InputError(
                f"{location} has {len(series)} steps, but @seriesLength says {length}. "
                "Correct the line, or write @equalLength false."
            )
        samples.append(_filled(series, repairs, location))
    notes = [f"{repair}: {count:,}." for repair, count in repairs.items() if count]
    if stamped:
        notes.append("Time stamps are ignored: values count as evenly spaced, in the order given.")
    if samples and (absent := [name for name in declared if name not in labels]):
        notes.append(f"Declared classes without a series: {', '.join(absent)}.")
    return Sequences.of(samples, labels, notes, where)


def _header(lines: list[str], where: object) -> tuple[dict[str, list[str]], int]:
    """The words after each tag, and the index of the first line of data."""
    header: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        if line.strip().startswith("@"):
            tag, *words = line.split()
            if tag.lower() == "@data":
                if not _is_true(header, "classlabel"):
                    raise InputError(
                        f"{where} declares no classes. Add `@classLabel true` and their names "
                        "before @data, and end each series with `:` and its class."
                    )
                return header, number
            header[tag[1:].lower()] = words
    raise InputError(f"{where} has no @data line. Put one between the header and the series.")


def _is_true(header: dict[str, list[str]], tag: str) -> bool:
    return [word.lower() for word in header.get(tag, [])[:1]] == ["true"]


def _count(header: dict[str, list[str]], tag: str, where: object) -> int:
    word = (header.get(tag) or ["0"])[0]
    if not word.isdecimal():
        raise InputError(f"{where}: @{tag} must be a whole number; got {word[:20]!r}.")
    return int(word)


def _label(label: str, declared: list[str], location: str) -> str:
    if label in declared or (label and not declared and "," not in label):
        return label
    if len(alike := [name for name in declared if name.lower() == label.lower()]) == 1:
        return alike[0]
    raise InputError(
        f"{location} ends in {label[:20]!r}, which is not a class. Correct it, or list it after "
        "@classLabel true."
    )


def _values(fields: list[str], location: str) -> NDArray[np.float64]:
    if not any(field.strip() for field in fields):
        raise InputError(f"{location} is an empty sequence. Remove the line.")
    cells = [field.replace("?", "nan").split(",") for field in fields]
    if len(lengths := sorted({len(row) for row in cells})) > 1:
        raise InputError(
            f"{location} has dimensions of {lengths[0]} and {lengths[-1]} values. Make them "
            "equally long, with ? for a missing value."
        )
    try:
        series = np.array(cells, np.float64).T
    except ValueError as error:
        value = str(error).rpartition(": ")[2][:24]
        raise InputError(
            f"{location}: {value} is not a number. Write one, or ? if missing."
        ) from None
    if (np.abs(series) > np.finfo(np.float32).max).any():
        raise InputError(f"{location} has an infinite or huge value. Write ? if it is missing.")
    return series


def _filled(
    series: NDArray[np.float64], repairs: Counter[str], location: str
) -> NDArray[np.float64]:
    """Drop the padding at the end, and interpolate the other missing values."""
    known = ~np.isnan(series)
    if not known.any(axis=0).all():
        raise InputError(f"{location} has a dimension in which every value is missing. Remove it.")
    end = np.flatnonzero(known.any(axis=1))[-1] + 1
    repairs["Series whose missing values at the end were dropped as padding"] += end < len(series)
    series, known = np.ascontiguousarray(series[:end]), known[:end]
    repairs["Missing values interpolated from their neighbours"] += int((~known).sum())
    for j in np.flatnonzero(~known.all(axis=0)):
        series[:, j] = np.interp(range(end), np.flatnonzero(known[:, j]), series[known[:, j], j])
    return series
