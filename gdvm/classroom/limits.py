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
"""The largest run, as a multiple of the default run's work."""
RUNS_AT_ONCE = 3
RUNS_MEGABYTES = 300
"""The disk space for one student's runs, named or not."""
UPLOAD_MEGABYTES = 20
KEPT_MEGABYTES = 100
VERDICT_EXAMPLES = 2000
PER_HOUR = {
    "uploads": 20,
    "verdicts": 3,
    "projections": 60,
    "computations": 60,
    "runs to poke": 300,
    "probes": 60,
    "luck checks": 10,
}

MEGABYTE = 2**20

# Each network's work for one example: a fixed part, and a part for each 784 inputs. The small CNN
# on a digit counts as 1. The NUS-WIDE network is left out, because one arm takes over 500 MB.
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
    work = recipe.kind.cost * (fixed + per_digit * inputs / 784)
    return work * examples / (Recipe.epochs * Recipe.n_train)


def _frames_size(recipe: Recipe) -> float:
    """A frame's bytes grow with the dimensions, and the server's PCA of it with their square."""
    frame_size = recipe.latent_dim / 64 + (recipe.latent_dim / 128) ** 2
    return frame_size * len(frame_steps(recipe)) / len(frame_steps(Recipe()))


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


class _Use(NamedTuple):
    when: float
    amount: int


class Allowance:
    """A rate limit: each person gets `most` in any span of `seconds`. Repeats count once."""

    def __init__(
        self, most: int, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._most, self._seconds, self._clock = most, seconds, clock
        self._lock = threading.RLock()
        self._spent: dict[str, dict[Hashable, _Use]] = {}

    def wait(self, person: str, request: Hashable = None, amount: int = 1) -> float:
        """Seconds until the person may make this request; 0 if they may now."""
        with self._lock:
            since = self._clock() - self._seconds
            recent = (
                (name, {key: use for key, use in spent.items() if use.when > since})
                for name, spent in self._spent.items()
            )
            self._spent = {name: spent for name, spent in recent if spent}
            spent = self._spent.get(person, {})
            excess = amount + sum(use.amount for use in spent.values()) - self._most
            if excess <= 0 or request in spent:
                return 0
            for use in spent.values():
                if (excess := excess - use.amount) <= 0:
                    return use.when - since
            return math.inf

    def spend(self, person: str, request: Hashable, amount: int = 1) -> float:
        """Count the request if it is allowed now. Returns the seconds to wait, as `wait` does."""
        with self._lock:
            if not (wait := self.wait(person, request, amount)):
                self._spent.setdefault(person, {}).setdefault(request, _Use(self._clock(), amount))
            return wait
