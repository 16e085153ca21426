"""Turn bytes into text. Every reader of text, and of names in archives, does it here."""

import io
import re
from collections.abc import Callable, Sequence

from gdvm.errors import InputError

Warn = Callable[[str], object]

NOT_UNICODE = "is not Unicode, and was read as"
"""These words are in every warning about an encoding."""

_UNICODE = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
_NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,20}")
_NON_ASCII_BYTE = re.compile(rb"[\x80-\xff]")


def opened(
    raw: bytes,
    where: object,
    encoding: str | None,
    warn: Warn,
    code_pages: Sequence[str] = ("cp1252",),
) -> io.TextIOWrapper:
    """The text as a file whose lines end in \\n. Without an `encoding`, it is detected.

    Only `code_pages` compete with Unicode. Given more, detectors take café for Cyrillic or Thai.
    """
    if encoding:
        try:
            raw.decode(encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"{where} is not in the encoding {encoding!r}. Name another, like cp1250."
            ) from None
    elif raw.isascii() and b"\0" not in raw:  # The detector would hold a second copy of the file.
        encoding = "ascii"
    else:
        import chardet

        detected = chardet.detect(
            raw,
            max_bytes=len(raw) + 1,
            include_encodings=[*_UNICODE, *code_pages],
            no_match_encoding=code_pages[0],
            compat_names=False,
        )
        encoding = detected["encoding"] or "utf-8"  # It names none for binary data.
        if encoding in code_pages and (non_ascii := _NON_ASCII_BYTE.search(raw)):
            word = _NON_ASCII_WORD.findall(
                raw, max(0, non_ascii.start() - 20), non_ascii.end() + 20
            )[0]
            warn(
                f"{where} {NOT_UNICODE} {encoding}, which gives "
                f"{word.decode(encoding, 'replace')!r}. If that is misspelt, name the encoding, "
                "as in --encoding cp1251, or save it as UTF-8."
            )
    return io.TextIOWrapper(io.BytesIO(raw), encoding, "replace")
