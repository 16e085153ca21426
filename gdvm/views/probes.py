"""A probe's result in the form that assets/web/live/probes.js reads."""

from gdvm.runs.arm import Arm
from gdvm.runs.probes import Result
from gdvm.runs.store import Store
from gdvm.views import arrays, wire

_MU_LEVELS = 255  # Finer steps would change no image, and a site's files would compress less.


def encoded(store: Store, arm: Arm, result: Result) -> wire.Json:
    """A record with `needsMu` gets the last frame's μ among its arrays, and need not store it."""
    sent = {name: arrays.typed(array) for name, array in result.arrays.items()}
    if result.record.get("needsMu"):
        sent["mu"] = arrays.shorts(store.frame(arm, arm.steps[-1]).mu, levels=_MU_LEVELS)
    return {"arrays": sent, "record": result.record}
