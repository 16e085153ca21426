"""Download files, resuming after a break. A file gets its final name only once it is checked."""

import os
import re
import ssl
import sys
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from zipfile import ZipFile

import gdvm
from gdvm.data import fileio
from gdvm.data.sources import PublishedSource, SourceFile
from gdvm.errors import InputError
from gdvm.progress import Report
from gdvm.storage import atomic
from gdvm.storage.files import writing_to

_BLOCK, _TIMEOUT_SECONDS = 1 << 18, 30


def offline() -> bool:
    return os.environ.get("GDVM_OFFLINE", "0") not in ("", "0")


def find_certificates() -> None:
    """Use certifi's certificates if Python has none, as in python.org's build for macOS.

    They are named in the environment, where torchvision's downloader finds them too.
    """
    if sys.platform == "darwin" and not ssl.get_default_verify_paths().cafile:
        import certifi

        os.environ["SSL_CERT_FILE"] = certifi.where()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _transfer(url: str, partial: Path, text: str, report: Report) -> None:
    received, headers = _size(partial), {"User-Agent": f"gdvm/{gdvm.__version__}"}
    if received:
        headers["Range"] = f"bytes={received}-"
    find_certificates()
    context = ssl.create_default_context()  # urlopen's own may have been made before that.
    try:
        response = urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS, context=context)
    except HTTPError as error:
        error.close()
        if received and error.code == 416:  # There is nothing after what we have.
            return
        raise
    partial.touch()
    # Bytes are written at their offset rather than appended, so two processes cannot mix them.
    with response, partial.open("r+b") as file:
        span = re.match(r"bytes (\d+)-\d+/(\d*)", response.headers.get("Content-Range", ""))
        done = int(span[1]) if span else 0
        total = int(span[2] or 0) if span else response.length or 0
        file.seek(done)
        report(text, done, total)
        while block := response.read1(_BLOCK):
            done += file.write(block)
            report(text, done, total)
        if done < total:
            raise ConnectionError("the connection broke")
        file.truncate()


def _is_intact(file: SourceFile, path: Path) -> bool:
    with suppress(InputError), fileio.explaining_errors(path):
        if file.checksum:
            return file.matches(path)
        with ZipFile(path) as archive:  # The files with no published checksum are zip archives.
            return archive.testzip() is None
    return False


def _download(file: SourceFile, url: str, target: Path, report: Report) -> None:
    if offline():
        raise ConnectionError("GDVM_OFFLINE is set")
    partial = target.with_name(f"{target.name}.partial")
    while True:
        before = _size(partial)
        try:
            _transfer(url, partial, f"Downloading {file.name}", report)
            break
        except (ConnectionError, TimeoutError, HTTPException):
            if _size(partial) <= before:  # Retry only while the download makes progress.
                raise
    report(f"Checking {file.name}", 0, 0)
    if _is_intact(file, partial):
        with suppress(FileNotFoundError):
            atomic.replace(partial, target)
    if not target.exists():  # Another process may have finished it.
        partial.unlink(missing_ok=True)
        fault = "has the wrong checksum" if file.checksum else "is not a whole archive"
        raise ConnectionError(f"what arrived {fault} and was removed")


def fetch(name: str, source: PublishedSource, report: Report) -> None:
    """Download the files that are missing, for the data set of that name."""
    source.check_obtainable(name)
    for file in source.missing():
        with writing_to(source.destination, InputError):
            source.destination.mkdir(parents=True, exist_ok=True)
        try:
            _download(file, str(file.url), source.destination / file.name, report)
        except (OSError, HTTPException) as error:
            cause = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
            raise InputError(
                f"Cannot download {file.name}: {getattr(cause, 'strerror', None) or cause}. "
                f"Run `gdvm fetch {name}` again to go on, or {source.by_hand()}"
            ) from None
