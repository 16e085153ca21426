"""What a view needs to know of an arm, whether a recipe or the user's own loop trains it."""

from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from gdvm.spec.arms import Kind


class PointSet(NamedTuple):
    """Identifies the points of an arm's frames. Arms can share a picture only if they share it."""

    data: str
    """The data set's name, or a hash of the points that `gdvm.watch` was given."""
    stage: str
    seed: int = 0
    n_train: int = 0


class Profile(NamedTuple):
    kind: Kind
    latent_dim: int
    steps_per_epoch: int
    points: PointSet
    frames_on: Literal["validation", "test", "training", "held-out"]
    """The examples that its frames show and are measured on."""
    scored_on: Literal["test", "training", "held-out"]
    """The examples that its final scores are measured on."""
    head: str = "linear"
    beta_history: tuple[tuple[int, float], ...] = ((0, 0.0),)
    """Each value of β, with the step from which it holds."""
    points_folder: Path | None = None
    """Where its points are stored, if they are not taken from a data set."""
    has_prior: bool = True
    """The Lab's CNN is GDVM without noise, but a user's plain network has neither μ nor a prior."""

    @property
    def data(self) -> str:
        return self.points.data

    @property
    def trained_on_everything(self) -> bool:
        """Whether it was fitted to every example, including those that it is scored on."""
        return self.scored_on == "training"


class HasProfile(Protocol):
    """A recipe, a watched network, an arm or a run."""

    @property
    def profile(self) -> Profile: ...
