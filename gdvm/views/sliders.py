"""The data of the quick sliders, in the form that assets/web/live/slider.js reads."""

from collections.abc import Iterable

from gdvm.spec import kl_weight
from gdvm.spec.recipe import SETTINGS, show
from gdvm.views.wire import Json


def _stops(stops: Iterable[float]) -> Json:
    values = list(stops)
    return {"stops": values, "texts": [show(value) for value in values]}


def describe(name: str, label: str, stops: Iterable[float], value: float) -> Json:
    """A slider that stands at `value`, which becomes a stop if it lies between two."""
    return {"name": name, "label": label, "value": value} | _stops(sorted({*stops, value}))


def beta(stops: Iterable[float], value: float, latent_dim: int, carry_to: Iterable[int]) -> Json:
    """The β slider, with KL's weight beside each stop.

    It also has its stops at each dimension in `carry_to`, so that it can follow the dimension
    slider at once.
    """
    slider = describe("beta", SETTINGS["beta"].label, stops, value)
    slider["notes"] = [kl_weight.describe(stop, latent_dim) for stop in slider["stops"]]
    slider["byDimension"] = {
        str(other): _stops(kl_weight.carried(stop, latent_dim, other) for stop in slider["stops"])
        for other in carry_to
    }
    return slider


def dimension(stops: Iterable[float], value: int, *, moves_beta: bool) -> Json:
    """The dimension slider, which says whether it carries β along."""
    slider = describe("latent_dim", SETTINGS["latent_dim"].label, stops, value)
    return slider | {"note": "moves β" if moves_beta else ""}
