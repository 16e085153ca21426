"""The room's code and keys, and the signed passes that they are exchanged for."""

import hmac
import re
import secrets
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gdvm.classroom.pages import OpenPages
from gdvm.errors import InputError
from gdvm.runs.shelf import HOST
from gdvm.storage import files
from gdvm.storage.reader import Format

URL_VARIABLE = "GDVM_CLASSROOM_URL"
"""How `gdvm app --classroom` tells the server that it is one, and where students find it."""

_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # No two look alike from the back row.
_CODE_LENGTH = 6
_KEY_BYTES = 12


class Person(NamedTuple):
    id: str
    """The id is safe as a folder's name, and stays the same after a reload."""
    is_teacher: bool
    """Outside a classroom, whoever uses the app is its teacher."""


TEACHER = Person(HOST, True)
STUDENT = "student-"
"""What a student's id begins with."""


class Keys(NamedTuple):
    secret: str
    """The secret signs the passes. It is never renewed, so that students keep their runs."""
    code: str
    """The code is short enough to type, and so to guess. Wrong tries must be limited."""
    link: str
    """The key in the students' link. It admits as the code does, and is too long to guess."""
    teacher: str


def _check(keys: Keys) -> None:
    if not all(keys):
        raise ValueError("a key is empty")


_FORMAT = Format(Keys, "Delete it to open the room with a new code.", _check)


def _same(given: str, known: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), known.encode())


def _is_typed(given: str, code: str) -> bool:
    """Whether the two are equal apart from case, spaces and hyphens."""
    return _same(*(re.sub(r"[\s-]", "", text).upper() for text in (given, code)))


def _new_keys() -> Keys:
    code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
    link, teacher = secrets.token_hex(_KEY_BYTES), secrets.token_hex(_KEY_BYTES)
    return Keys(secrets.token_hex(32), code, link, teacher)


class Keyring:
    """Exchanges the code and the keys for signed passes, which browsers keep as cookies."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys

    def is_key(self, given: str) -> bool:
        return _same(given, self.keys.link) or _same(given, self.keys.teacher)

    def admit(self, given: str, earlier_pass: str = "") -> str | None:
        """A pass for whoever gave the code or a key; None if it is neither."""
        if _same(given, self.keys.teacher):
            return self._pass(HOST)
        if not (_same(given, self.keys.link) or _is_typed(given, self.keys.code)):
            return None
        if self.holder(earlier_pass):  # A teacher who tries the students' link stays the teacher.
            return earlier_pass
        name, _, proofs = earlier_pass.partition(".")
        is_returning = name != HOST and _same(proofs.partition(".")[0], self._signature(name))
        return self._pass(name if is_returning else STUDENT + secrets.token_hex(6))

    def holder(self, given_pass: str) -> Person | None:
        """The person whose pass this is, or None if it is not valid."""
        name = given_pass.partition(".")[0]
        return Person(name, name == HOST) if _same(given_pass, self._pass(name)) else None

    def _pass(self, name: str) -> str:
        """A name and two signatures: one of the name, and one that expires with the key."""
        key = self.keys.teacher if name == HOST else self.keys.link
        return f"{name}.{self._signature(name)}.{self._signature(f'{name}.{key}')}"

    def _signature(self, text: str) -> str:
        message = text.encode(errors="replace")
        return hmac.digest(self.keys.secret.encode(), message, "sha256")[:16].hex()


@cache
def owner_keyring() -> Keyring:
    """The keys of an app without a classroom. They are new at each start, and never stored."""
    return Keyring(_new_keys())


def owner_link(url: str) -> str:
    return f"{url}/?join={owner_keyring().keys.teacher}"


class Room(Keyring):
    """A classroom. Its keys are stored, so that a restart signs nobody out."""

    def __init__(self, root: Path, url: str) -> None:
        self.url = url.rstrip("/")
        self.folder = root / "classroom"
        self._path = self.folder / "room.json"
        try:
            self.keys = _FORMAT.read(self._path)
        except (FileNotFoundError, NotADirectoryError):
            self._save(_new_keys())
        self.pages = OpenPages(self.folder)

    @property
    def code(self) -> str:
        """The join code as it is shown, in two groups of three."""
        return f"{self.keys.code[:3]} {self.keys.code[3:]}"

    @property
    def join_link(self) -> str:
        return f"{self.url}/?join={self.keys.link}"

    def teacher_link(self, url: str | None = None) -> str:
        return f"{url or self.url}/classroom?join={self.keys.teacher}"

    @property
    def name(self) -> str:
        """An id that tells rooms on one host apart, since cookies ignore the port."""
        return self._signature("name")[:8]

    @property
    def cohort(self) -> str:
        """An id for the class that has the present code."""
        return self._signature(f"cohort.{self.keys.link}")[:8]

    def return_code(self, student: str) -> str:
        """The code by which a student gets back to their work. It outlasts a new join code."""
        numbers = bytes.fromhex(self._signature(f"return.{student}"))[:8]
        code = "".join(_LETTERS[number % len(_LETTERS)] for number in numbers)
        return f"{code[:4]} {code[4:]}"

    def readmit(self, given: str, students: Iterable[str]) -> str | None:
        """A pass for the student whose return code this is. The caller has joined the class."""
        owners = (name for name in students if _is_typed(given, self.return_code(name)))
        return next(map(self._pass, owners), None)

    def renew(self, *, teacher_too: bool = False) -> None:
        """Make a new code and link. Every student has to join again."""
        unchanged = {"secret": self.keys.secret} | (
            {} if teacher_too else {"teacher": self.keys.teacher}
        )
        self._save(_new_keys()._replace(**unchanged))

    def _save(self, keys: Keys) -> None:
        with files.writing_to(self.folder.parent, InputError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            files.write_record(self._path, keys._asdict())
        self.keys = keys
