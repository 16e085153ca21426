"""A quicker import of scikit-learn, for a worker that has no use for pandas."""

import sys
from importlib import import_module


def import_sklearn() -> None:
    """scikit-learn imports pandas if it can, which would cost half a second and 60 MB."""
    if "pandas" in sys.modules:
        return
    # None in `sys.modules` is Python's documented way to make a module count as absent.
    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        import_module("sklearn")
    finally:
        sys.modules.pop("pandas", None)
