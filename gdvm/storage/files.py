"""Versioned files that appear whole or not at all."""

import errno
import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gdvm.errors import InputError
from gdvm.storage.atomic import replacing

FORMAT = 1

Record = dict[str, Any]
Arrays = dict[str, NDArray[Any]]


class DamagedError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged. Train the same settings again to rebuild it.")


def name_for(*parts: object) -> str:
    """A file name that stands for the given JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def explain(error: OSError, root: Path) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk that holds {root} is full. Free some space, then try again."
    return (
        f"Cannot write to {root}: {error.strerror or error}. "
        "Fix that and try again, or set GDVM_HOME to another folder."
    )


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _stamped(record: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **record}, allow_nan=False)


def _unstamped(text: str | bytes, path: Path) -> Record:
    try:
        record: Record = json.loads(text)
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise DamagedError(path) from None
    if newer:
        raise InputError(f"{path} was written by a newer GDVM Lab. Upgrade to open it.")
    del record["format"]
    return record


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_bytes(path, _stamped(record).encode())


def read_record(path: Path) -> Record:
    return _unstamped(path.read_bytes(), path)


def write_arrays(path: Path, arrays: Arrays, record: Mapping[str, Any]) -> None:
    # safetensors writes the buffer as it lies in memory, whatever the strides say.
    laid_out = {
        name: array if array.flags.c_contiguous else array.copy() for name, array in arrays.items()
    }
    write_bytes(path, save(laid_out, metadata={"gdvm": _stamped(record)}))


def read_arrays(path: Path) -> tuple[Arrays, Record]:
    try:
        with safe_open(path, framework="numpy") as file:
            record = _unstamped((file.metadata() or {}).get("gdvm", ""), path)
            return {name: file.get_tensor(name) for name in file.keys()}, record  # noqa: SIM118
    except SafetensorError:
        raise DamagedError(path) from None


def newest_first(folder: Path, suffix: str) -> list[tuple[Path, os.stat_result]]:
    """The folder's files, less any that another process removes meanwhile."""
    found = []
    for path in folder.glob(f"*{suffix}"):
        with suppress(FileNotFoundError):
            found.append((path, path.stat()))
    return sorted(found, key=lambda item: -item[1].st_mtime_ns)
