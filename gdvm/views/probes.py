"""A probe's result in the form that assets/web/live/probes.js reads."""

from gdvm.runs.arm import Arm
from gdvm.runs.probes import Result
from gdvm.runs.store import Store
from gdvm.views import arrays, wire


def encoded(store: Store, arm: Arm, result: Result) -> wire.Json:
    """A record with `needsMu` gets the last frame's μ among its arrays, and need not store it."""
    named = dict(result.arrays)
    if result.record.get("needsMu"):
        named["mu"] = store.frame(arm, arm.steps[-1]).mu
    sent = {name: arrays.typed(array) for name, array in named.items()}
    return {"arrays": sent, "record": result.record}
