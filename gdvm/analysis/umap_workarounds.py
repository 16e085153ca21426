"""Two things that UMAP has no setting for: a quick first use, and a progress callback.

requirements.txt bounds umap-learn for their sake. Before raising the bound, run
tests/analysis/test_umap_workarounds.py against the new version.
"""

from collections.abc import Callable
from functools import cache
from inspect import isfunction
from typing import Any


def _is_unused(function: Callable[..., Any]) -> bool:
    """UMAP's neighbour search, label propagation and newer optimisers are never called here."""
    unused = function.__module__.startswith(("pynndescent", "umap.label_prop"))
    return unused or "epoch" in function.__name__


@cache
def import_umap() -> Any:
    """The UMAP class, imported without compiling the functions that we never call.

    Numba compiles a function with a signature on import, and one without on its first call.
    So while UMAP is imported, `numba.njit` is replaced by one that drops those functions'
    signatures. On a new install, that makes the first picture about four times as quick.
    """
    import numba

    njit: Any = numba.njit

    def on_demand(*signature: Any, **options: Any) -> Any:
        if signature and isfunction(signature[0]):
            return njit(*signature, **options)
        return lambda code: njit(*(() if _is_unused(code) else signature), **options)(code)

    numba.njit = on_demand
    try:
        from umap.umap_ import UMAP
    finally:
        numba.njit = njit
    return UMAP


class _PercentageStream:
    def __init__(self, report: Callable[[float], None]) -> None:
        self._report = report

    def write(self, text: str) -> None:
        if text.strip():
            self._report(float(text) / 100)

    def flush(self) -> None:
        """Nothing is buffered."""


def progress_options(report: Callable[[float], None]) -> dict[str, Any]:
    """UMAP's `tqdm_kwds`, which make it call `report` with the share of its epochs that are done.

    UMAP has no callback, only a progress bar. So the bar prints one number, to a stream of ours.
    An exception from `report` ends the fit, which is how a projection is cancelled.
    """
    stream = _PercentageStream(report)
    return {"disable": False, "file": stream, "bar_format": "{percentage}", "position": 0}
