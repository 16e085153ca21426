"""Find the web pages among a class's files: in folders, archives and saved e-mails.

Every file is accounted for. It is a page, or is skipped with a reason, or is counted as ignored.
"""

import email
import plistlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.policy import default
from pathlib import Path, PurePosixPath

from gdvm.data.own.formats.files import File, Unreadable, every_file, files_in
from gdvm.data.own.import_notes import ImportNotes
from gdvm.errors import InputError
from gdvm.lessons import record

ASK = "Ask for the file that “Hand in” downloads."

_START_BYTES = 200_000
_LARGEST_MEGABYTES = 100
_IGNORED = {
    "receipt": re.compile(r".+_attempt_\d{4}(-\d\d){5}\.txt"),
    "gradebook": re.compile(r"(gradebook|.+-marked)(-\d+)?\.(csv|xls|txt|tsv)"),
    "system file": re.compile(r"(?i)\._.+|~\$.+|\.ds_store|(eh)?thumbs\.db|desktop\.ini|icon\r"),
}
_WEB_ARCHIVE, _MAILBOX = b"bplist", b"From "


def _is_mail(start: bytes) -> bool:
    """Whether it begins with an e-mail's headers. So does a page that was saved as MHTML."""
    headers = email.message_from_bytes(re.split(rb"\r?\n\r?\n", start, maxsplit=1)[0])
    return any(name in headers for name in ("MIME-Version", "From"))


def _content(file: File) -> bytes:
    """The file's bytes, if it may hold a hand-in. Of a film, only the start is read."""
    with file.reading() as stream:
        start = stream.read(_START_BYTES)
        is_page = b"GDVM Lab" in start.replace(b"\0", b"")
        if file.suffix == ".msg":
            raise InputError("It is an Outlook message. Save its attachment, or save it as .eml.")
        if not (is_page or start.startswith(_WEB_ARCHIVE) or _is_mail(start)):
            raise InputError(f"It is {'not a hand-in' if start else 'empty'}. {ASK}")
        if file.size > _LARGEST_MEGABYTES * 10**6:
            raise InputError(f"It has over {_LARGEST_MEGABYTES} MB, too much for a hand-in. {ASK}")
        return start + stream.read(max(0, file.size - len(start)))


def _parts(message: Message, path: PurePosixPath) -> Iterator[File]:
    """An e-mail's attachments, and its own page if that is a hand-in."""
    for part in message.walk():
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes):
            continue
        if name := part.get_filename():
            yield File.of(path / name.replace("/", "_"), content)
        elif part.get_content_type() == "text/html" and _is_saved_hand_in(content):
            yield File.of(path, content)


def _is_saved_hand_in(page: bytes) -> bool:
    return record.ATTRIBUTE.encode() in page or b": GDVM Lab</title>" in page


class Inbox:
    def __init__(self) -> None:
        self.notes = ImportNotes()
        self.ignored: Counter[str] = Counter()
        """How many files of each kind were ignored, since they are nobody's work."""

    def pages(self, source: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
        """The path and the HTML of each file that may be a hand-in."""
        for file in every_file(source, self.notes):
            yield from self._pages(file, is_attached=False)

    def skip(self, path: PurePosixPath, reason: str) -> None:
        """Account for a file that is not a hand-in. No file is left unread for its name."""
        if kind := next((kind for kind in _IGNORED if _IGNORED[kind].fullmatch(path.name)), None):
            self.ignored[kind] += 1
        else:
            self.notes.skip(path, reason)

    def _pages(self, file: File, *, is_attached: bool) -> Iterator[tuple[PurePosixPath, bytes]]:
        try:
            content = _content(file)
        except InputError as error:
            self.skip(file.path, error.reason if isinstance(error, Unreadable) else str(error))
            return
        if content.startswith(_WEB_ARCHIVE):
            with suppress(ValueError, LookupError, TypeError):
                content = bytes(plistlib.loads(content)["WebMainResource"]["WebResourceData"])
        if is_attached or not _is_mail(content):
            yield file.path, content
            return
        is_mailbox = content.startswith(_MAILBOX)
        for raw in re.split(rb"(?m)^From .*\n", content)[1:] if is_mailbox else [content]:
            message = email.message_from_bytes(raw, policy=default)
            if not (parts := list(_parts(message, file.path))):
                self.skip(file.path, f"The e-mail from {message['From']} has no attachment. {ASK}")
            for part in parts:
                for attached in files_in(part, self.notes):
                    yield from self._pages(attached, is_attached=True)
