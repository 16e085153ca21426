"""Arrays in the forms that assets/web/core/arrays.js reads."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST_SHORT = 2**15 - 1


def shorts(array: NDArray[Any], levels: int = _LARGEST_SHORT) -> dict[str, Any]:
    """Numbers as 16-bit multiples of one unit, which takes half the bytes of floats."""
    unit = max(float(np.abs(array).max()), 1e-30) / levels
    multiples = np.ascontiguousarray(np.rint(array / unit), "<i2")
    return {"unit": unit, "shorts": base64.b64encode(multiples.data).decode()}


def from_shorts(sent: dict[str, Any]) -> NDArray[np.float64]:
    multiples = np.frombuffer(base64.b64decode(sent["shorts"]), "<i2").astype(np.float64)
    return multiples * float(sent["unit"])


def runs(array: NDArray[Any]) -> list[int]:
    """A value, how many times it is repeated, the next value, and so on."""
    flat = array.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    return list(np.column_stack([flat[starts], np.diff(starts, append=len(flat))]).ravel().tolist())


def typed(array: NDArray[Any]) -> dict[str, Any]:
    """Small whole numbers in their own type, and any other numbers as float32."""
    kind = array.dtype.name if array.dtype.name in ("int8", "uint8", "int16") else "float32"
    little_endian = np.ascontiguousarray(array, np.dtype(kind).newbyteorder("<"))
    return {"type": kind, "bytes": base64.b64encode(little_endian.tobytes()).decode()}
