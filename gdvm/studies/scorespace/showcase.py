"""One model and one map on bundled data: all that the Score spaces page shows."""

from dataclasses import dataclass
from typing import NamedTuple

from gdvm.scorespace.batch import Floats
from gdvm.studies.scorespace.splits import Examples

SHOWN = 300


class Data(NamedTuple):
    classes: tuple[str, ...]
    train: Examples
    validation: Examples
    test: Examples


class Components(NamedTuple):
    """One class's model, in the data's own units."""

    shares: Floats
    """How much of the training data each component or state accounts for."""
    means: Floats
    """Each component's mean. For symbols, it is each state's probabilities."""
    covariances: Floats | None
    transitions: Floats | None


class PrincipalView(NamedTuple):
    points: Floats
    share: float
    """The share of the variance that these two principal components explain."""


class Score(NamedTuple):
    width: int
    accuracy: float


@dataclass(frozen=True)
class Showcase:
    """Arrays have a row for each of the first `SHOWN` validation examples."""

    data: Data
    components: list[Components]
    posterior: Floats
    weights: Floats
    """The posterior at the temperature."""
    pictures: dict[str, PrincipalView]
    scores: dict[str, Score]
    """The scores on the test examples, by the use of labels."""
