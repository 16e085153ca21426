"""An arm is one model's training; a run refers to the arms of one comparison."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError
from gdvm.runs.formats import ArmRecord, WatchedRecord
from gdvm.runs.watched import NOT_OURS, Watched
from gdvm.spec.arms import Kind
from gdvm.storage.files import Record, name_for
from gdvm.training.comparison import Comparison, colours, numbered
from gdvm.training.devices import Device
from gdvm.training.frames import frame_steps
from gdvm.training.profile import Profile
from gdvm.training.recipe import Recipe

# Raise a task's version when a change to the code alters what its recipes give, so that stored arms
# are not replayed in place of new ones. They still open.
TRAINING_VERSIONS = {"multiclass": 1, "multilabel": 1, "zeroshot": 2}
# The same for a change that alters only one method's results. It is added to the task's version.
_METHOD_VERSIONS = {"vae": 3}


def training_version(device: Device, task: str, variant: str = "") -> int:
    """Apple's GPU is one ahead: its arms of version 1 may have learnt from wrong gradients."""
    return TRAINING_VERSIONS[task] + _METHOD_VERSIONS.get(variant, 0) + (device.kind == "mps")


@dataclass(frozen=True)
class Arm:
    id: str
    origin: Recipe | Watched
    """Views read `profile`, which both kinds provide."""
    device: Device
    fingerprint: str
    steps: tuple[int, ...]
    """The steps at which its frames are taken."""
    version: int = 1
    parent: str | None = None
    """The id of an arm that begins the same way, whose early frames can be taken over."""
    is_recorded: bool = False
    """Whether it was trained beforehand on another machine, and ships with the app."""
    name: str = field(default="", compare=False)
    colour: str = field(default="", compare=False)
    """`name` and `colour` depend on the run that the arm was read from."""

    @classmethod
    def plan(
        cls, recipe: Recipe, device: Device, data: Dataset | None = None, version: int | None = None
    ) -> Self:
        """The arm of a recipe, under today's training code unless `version` names an older one."""
        data = data or catalogue.load(recipe.data)
        recipe = recipe.resolved(data)
        fingerprint, device = data.fingerprint, device.for_data(data)
        version = version or training_version(device, data.task, recipe.variant)
        name = name_for(recipe.to_dict(), fingerprint, device, version)
        return cls(name, recipe, device, fingerprint, tuple(frame_steps(recipe)), version)

    @classmethod
    def watched(cls, folder: Path, record: WatchedRecord, frames: int) -> Self:
        """A watched arm as it stands. Read it from the store again to see later frames."""
        network = Watched(
            data=record["data"],
            latent_dim=record["latent_dim"],
            title=record["title"],
            module=record["module"],
            layer=record["layer"],
            noise=record["noise"],
            frames_per_epoch=record["frames_per_epoch"],
            folder=folder,
        )
        measured_on, steps = Device("cpu", "float32"), tuple(range(max(frames, 1)))
        return cls(folder.name, network, measured_on, record["fingerprint"], steps)

    def as_recorded(self) -> Self:
        """The arm that a recording of this one is. It has another id, and so no file in common."""
        return replace(self, id=name_for(self.id, "recorded"), is_recorded=True)

    @property
    def is_watched(self) -> bool:
        """Whether someone's own loop trains it. We then have no weights, and cannot train it."""
        return isinstance(self.origin, Watched)

    @property
    def recipe(self) -> Recipe:
        """How the arm is trained. Raises InputError for a watched arm."""
        if isinstance(self.origin, Watched):
            raise InputError(NOT_OURS)
        return self.origin

    @cached_property
    def profile(self) -> Profile:
        return self.origin.profile

    @property
    def is_for_study(self) -> bool:
        """Whether it was trained for a study, which keeps few frames and no weights."""
        return isinstance(self.origin, Recipe) and bool(self.origin.frames_at)

    @property
    def is_outdated(self) -> bool:
        """Whether today's code would give another result."""
        tasks = list(TRAINING_VERSIONS)
        with suppress(InputError, OSError):  # If its data is unknown, it may be of any task.
            tasks = [catalogue.task(self.recipe.data)]
        variant = "" if self.is_watched else self.recipe.variant
        return all(self.version != training_version(self.device, task, variant) for task in tasks)

    @cached_property
    def _start(self) -> str:
        settings = self.recipe.to_dict() | {"beta": None, "beta_events": None}
        if self.recipe.can_lengthen:
            settings["epochs"] = None
        return name_for(settings, self.fingerprint, self.device, self.version)

    def history(self, step: int) -> str:
        """A name for the first `step` steps. Arms that share it are in the same state there."""
        betas_so_far = [change for change in self.profile.beta_history if change[0] < step]
        return name_for(self._start, betas_so_far, step)

    def to_record(self) -> Record:
        return {
            "recipe": self.recipe.to_dict(),
            "device": self.device,
            "fingerprint": self.fingerprint,
            "steps": self.steps,
            "version": self.version,
            "parent": self.parent,
        }

    @classmethod
    def from_record(cls, name: str, record: ArmRecord, *, is_recorded: bool = False) -> Self:
        recipe = Recipe.from_dict(record["recipe"])
        return cls(
            name,
            recipe,
            record["device"],
            record["fingerprint"],
            record["steps"],
            record["version"],
            record["parent"],
            is_recorded,
        )


@dataclass(frozen=True)
class Run:
    id: str
    arms: tuple[Arm, ...]

    def __post_init__(self) -> None:
        names = self._names_with_widths() if self.is_watched else self.comparison.names
        labelled = zip(self.arms, names, colours(self._kinds), strict=True)
        arms = (replace(arm, name=name, colour=colour) for arm, name, colour in labelled)
        object.__setattr__(self, "arms", tuple(arms))

    @property
    def _kinds(self) -> list[Kind]:
        return [arm.profile.kind for arm in self.arms]

    def _names_with_widths(self) -> list[str]:
        """An arm's name gives its latent dimension if that differs from the last arm's."""
        widths = [arm.profile.latent_dim for arm in self.arms]
        return [
            name if width == widths[-1] else f"{name} ({width}-D)"
            for name, width in zip(numbered(self._kinds), widths, strict=True)
        ]

    @classmethod
    def of(cls, arms: Iterable[Arm]) -> Self:
        """A run of arms whose frames show the same points."""
        arms = tuple(arms)
        return cls(name_for([arm.id for arm in arms]), arms)

    @classmethod
    def plan(cls, comparison: Comparison, device: Device) -> Self:
        comparison = comparison.resolved()
        return cls.of(Arm.plan(recipe, device, comparison.data) for recipe in comparison)

    def numbered(self, arm: Arm) -> str:
        """A short name for the arm, for files and flags: "gdvm", or "cnn 2"."""
        kinds = [kind._replace(name=kind.short_name) for kind in self._kinds]
        return numbered(kinds)[self.arms.index(arm)].lower()

    @property
    def arm_names(self) -> str:
        """All its arms in one phrase: "mine and yours"."""
        return " and ".join(numbered(self._kinds))

    @property
    def profile(self) -> Profile:
        """The last arm's profile. The arms share their points."""
        return self.arms[-1].profile

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(tuple(arm.recipe for arm in self.arms))

    @property
    def recipe(self) -> Recipe:
        """The settings of the comparison: the last arm's, which the others are measured against."""
        return self.arms[-1].recipe

    @property
    def steps(self) -> tuple[int, ...]:
        if self.is_watched:
            return max((arm.steps for arm in self.arms), key=len)
        return self.arms[-1].steps

    @property
    def is_watched(self) -> bool:
        return self.arms[-1].is_watched

    @property
    def is_recorded(self) -> bool:
        return self.arms[-1].is_recorded

    @property
    def is_in_step(self) -> bool:
        """Whether its arms can be played together. A watched arm may end before the others."""
        return self.is_watched or all(arm.steps == self.steps for arm in self.arms)
