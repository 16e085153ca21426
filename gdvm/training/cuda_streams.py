"""CUDA streams that no two live arms share. This has been tested only with a stand-in for a GPU.

PyTorch hands out 32 streams in turn. A graph keeps using the cuBLAS workspace of the stream that
captured it, and destroying any graph of that stream frees the workspace (PyTorch issue 193402).
"""

import gc
import threading
import weakref
from typing import NamedTuple

import torch

_STREAMS_IN_TORCH = 32


class _Lease(NamedTuple):
    holder: weakref.ref[object]
    graphs: object


_leases: dict[torch.cuda.Stream, _Lease] = {}
_lock = threading.Lock()


def lease(holder: object, graphs: object = None) -> torch.cuda.Stream | None:
    """A stream that belongs to `holder` for as long as it lives, or None if all are taken.

    `graphs` holds what will be captured on the stream. It outlives the holder until a later
    call, so that no graph is destroyed while the GPU replays it or another is being captured.
    """
    with _lock:
        if (stream := _free_stream()) is None:
            gc.collect()  # A finished holder may be part of a reference cycle.
            stream = _free_stream()
        if stream is not None:
            _leases[stream] = _Lease(weakref.ref(holder), graphs)
        return stream


def _free_stream() -> torch.cuda.Stream | None:
    for ended in [stream for stream, leased in _leases.items() if leased.holder() is None]:
        torch.cuda.synchronize(ended.device)
        del _leases[ended]
    offered = (torch.cuda.Stream() for _ in range(_STREAMS_IN_TORCH))
    return next((stream for stream in offered if stream not in _leases), None)
