"""How much one student may ask of a machine that the whole class shares."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from gdvm.data import catalogue
from gdvm.errors import InputError
from gdvm.training.frames import frame_steps
from gdvm.training.recipe import Recipe

RUN_SIZE = 10
"""In default runs."""
RUNS_AT_ONCE = 3
RUNS_MEGABYTES = 300
"""On disk, named or not."""
UPLOAD_MEGABYTES = 20
KEPT_MEGABYTES = 100
VERDICT_EXAMPLES = 2000
PER_HOUR = {
    "uploads": 20,
    "verdicts": 3,
    "projections": 60,
    "computations": 60,
    "runs to poke": 300,
    "luck checks": 10,
}

MEGABYTE = 2**20

# An example's work, with the small CNN on a digit as 1: a fixed part, and a part for each 784
# inputs. The NUS-WIDE network is missing on purpose: one arm of it takes over half a gigabyte.
_WORK = {
    "small": (0.0, 1.0),
    "mlp": (0.2, 0.2),
    "wide": (0.1, 0.8),
    "best-grey": (0.0, 4.0),
    "best-colour": (0.0, 6.0),
    "paper-mnist": (0.0, 13.0),
    "paper-cifar10": (0.0, 6.0),
    "paper-awa": (1.2, 1.6),
}


def _training_size(recipe: Recipe) -> float:
    if recipe.network not in _WORK:
        return math.inf
    fixed, per_digit = _WORK[recipe.network]
    inputs = math.prod(catalogue.load(recipe.data).input_shape)
    examples = recipe.total_steps * recipe.batch_size
    return (fixed + per_digit * inputs / 784) * examples / (Recipe.epochs * Recipe.n_train)


def _frames_size(recipe: Recipe) -> float:
    """A frame's bytes grow with the dimensions, and the server's PCA of it with their square."""
    each = recipe.latent_dim / 64 + (recipe.latent_dim / 128) ** 2
    return each * len(frame_steps(recipe)) / len(frame_steps(Recipe()))


@lru_cache(256)  # Each request for frames checks it.
def run_size(recipe: Recipe) -> float:
    """Roughly how many default runs a resolved recipe is worth, to train or to store and show."""
    return max(_training_size(recipe), _frames_size(recipe))


def check_run_size(recipe: Recipe) -> None:
    size = run_size(recipe)
    if size == math.inf:
        raise InputError("This network is too large to share a machine. Choose a smaller one.")
    if size > RUN_SIZE:
        fewer = "dimensions" if size == _frames_size(recipe) else "examples, or a smaller network"
        raise InputError(
            f"This run is about {math.ceil(size)} times the work of the default one, and the limit "
            f"in class is {RUN_SIZE}. Choose fewer epochs or {fewer}."
        )


class _Spent(NamedTuple):
    when: float
    amount: int


class Allowance:
    """So much for each person in any span of `seconds`. The same thing counts once."""

    def __init__(
        self, most: int, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._most, self._seconds, self._clock = most, seconds, clock
        self._lock = threading.RLock()
        self._spent: dict[str, dict[Hashable, _Spent]] = {}

    def wait(self, person: str, thing: Hashable = None, amount: int = 1) -> float:
        """Seconds until the person may have the thing; 0 if they may now."""
        with self._lock:
            since = self._clock() - self._seconds
            recent = (
                (name, {key: each for key, each in spent.items() if each.when > since})
                for name, spent in self._spent.items()
            )
            self._spent = {name: spent for name, spent in recent if spent}
            spent = self._spent.get(person, {})
            excess = amount + sum(each.amount for each in spent.values()) - self._most
            if excess <= 0 or thing in spent:
                return 0
            for each in spent.values():
                if (excess := excess - each.amount) <= 0:
                    return each.when - since
            return math.inf

    def spend(self, person: str, thing: Hashable, amount: int = 1) -> float:
        """Like `wait`, and the thing is counted if they may have it."""
        with self._lock:
            if not (wait := self.wait(person, thing, amount)):
                self._spent.setdefault(person, {}).setdefault(thing, _Spent(self._clock(), amount))
            return wait
