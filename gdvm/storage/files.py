"""Write and name stored files. Each carries a format number, and appears whole or not at all."""

import errno
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import save

from gdvm.errors import TrainingError
from gdvm.storage.atomic import replacing

FORMAT = 1

Record = dict[str, Any]
Arrays = dict[str, NDArray[Any]]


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


@contextmanager
def writing_to(root: Path, failure: type[Exception] = TrainingError) -> Iterator[None]:
    """Explain an `OSError` in the block as a store that cannot be written."""
    try:
        yield
    except OSError as error:
        raise failure(explain(error, root)) from None


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _stamped(record: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **record}, allow_nan=False)


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_bytes(path, _stamped(record).encode())


def write_arrays(path: Path, arrays: Arrays, record: Mapping[str, Any]) -> None:
    # safetensors writes the buffer as it lies in memory, whatever the strides say.
    laid_out = {
        name: array if array.flags.c_contiguous else array.copy() for name, array in arrays.items()
    }
    write_bytes(path, save(laid_out, metadata={"gdvm": _stamped(record)}))


def newest_first(folder: Path, suffix: str) -> list[tuple[Path, os.stat_result]]:
    """The folder's files, less any that another process removes meanwhile."""
    stats = []
    for path in folder.glob(f"*{suffix}"):
        with suppress(FileNotFoundError):
            stats.append((path, path.stat()))
    return sorted(stats, key=lambda item: -item[1].st_mtime_ns)
