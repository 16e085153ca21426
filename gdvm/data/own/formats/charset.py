"""Guess the character encoding of a text file."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_OTHER_SCRIPTS = ["cp932", "gb18030", "cp949", "cp950", "cp1253", "cp1255", "cp1256", "cp874"]
_SAMPLE, _TOO_SHORT = 200_000, 100
_CYRILLIC_WORD = re.compile("[\u0400-\u045f][\u0430-\u045f]*")


def unicode_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    start = raw[:2000]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if raw.isascii():
        return "utf-8"
    text = raw.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return "utf-8" if sound > 3 * broken or "\ufffd".encode() in raw else None


def legacy_encoding(raw: bytes, western: str = "cp1252", cyrillic: str = "cp1251") -> str:
    """A guess among Windows code pages, for bytes that are not Unicode."""
    first = re.search(rb"[\x80-\xff]", raw)
    start = raw.rfind(b"\n", 0, first.start()) + 1 if first else 0
    sample = raw[start : start + _SAMPLE]
    runs = list(map(len, re.findall(rb"[\x80-\xff]+", sample)))
    # Accents stand alone among plain letters. Detectors mistake so few of them for anything.
    if sum(run for run in runs if run > 2) <= sum(runs) / 3:
        return western
    letters = re.findall(r"[^\0-\x7f]+", sample.decode(cyrillic, "replace"))
    if sum(runs) < _TOO_SHORT and all(map(_CYRILLIC_WORD.fullmatch, letters)):
        return cyrillic
    from charset_normalizer import from_bytes

    words = b" ".join(re.findall(rb"[\x80-\xff][\x40-\xff]*", sample)[:-1] or [sample])
    best = from_bytes(words, cp_isolation=[cyrillic, *_OTHER_SCRIPTS]).best()
    return best.encoding if best else western
