"""The settings that are trained in advance, for a published site or for a classroom.

Each is a state of the Lab's link, reached as the app's controls reach it. So its comparison is
exactly the one that the Lab or the lesson would train.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from gdvm.errors import InputError
from gdvm.lessons import quantities
from gdvm.lessons.lesson import Experiment, Lesson
from gdvm.spec import kl_weight
from gdvm.spec.arm_spec import OFFERED_RIVALS, ArmSpec, spell_arms
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.spec.link import Values
from gdvm.spec.recipe import DEFAULTS
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.views import lab_link
from gdvm.views.lab_link import LabLink

# Where a lesson's control may be moved to. These include what the shipped lessons suggest.
_TRIES: dict[str, Sequence[Any]] = {
    "n_train": (100, 300, 1000),
    "beta": (0.03, 3.0),
    "latent_dim": (2, 64),
    "epochs": (10, 40, 100),
    "dropout": (0.0, 0.3),
    "augment": (False, True),
    "label_noise": (0.0, 0.2, 0.4),
    "learning_rate": (0.003, 0.005, 0.01),
    "seed": (0, 1, 2),
    "weight_decay": (0.0, 0.001),
    "label_smoothing": (0.0, 0.1),
    "initial_log_var": (0.0, -6.0),
    "schedule": ("constant", "settling"),
    "gsnn": (False, True),
}
# With a seed of the student's own, the Lab's arms serve no β.
_OWN_TRIES = _TRIES | {"beta": (0.0, 0.001, 0.03, 1.0, 3.0, 100.0)}


class Choice(NamedTuple):
    """One combination of the values of a page's controls."""

    values: Values
    """The whole state of the Lab's link."""
    comparison: Comparison
    """The comparison is not resolved, so it has one recipe for each panel that `values` lists."""


@dataclass(frozen=True)
class Grid:
    """Every KL weight at every dimension, on each data set at its usual size.

    The rivals and the other sizes come at two dimensions: the most, and 2 (or else the fewest).
    The other sizes have only the usual β, and no rivals. With `full`, nothing is left out.
    """

    data: Sequence[str] = (DEFAULTS["data"],)
    betas: Sequence[float] | None = None
    """The βs at the first dimension, which are carried to the others as the slider carries them.

    None means every stop of the slider. The data set's usual β is always added.
    """
    dimensions: Sequence[int] = (1, 2, 8, 64)
    sizes: Sequence[int] = (100, 300)
    """The sizes besides the usual one. A size that a data set cannot have is left out."""
    rivals: Sequence[str] = tuple(OFFERED_RIVALS)
    lessons: Sequence[Lesson] = ()
    tries: bool = True
    """Whether a lesson's controls get a few values that the Lab's arms do not serve already."""
    full: bool = False
    link: LabLink = field(default_factory=LabLink, compare=False, repr=False)

    @cached_property
    def lab(self) -> list[Choice]:
        """The Lab's choices. The first is the one that the Lab opens with."""
        return [self._choice(self.link.require(given)) for given in self._lab_links()]

    def _lab_links(self) -> Iterator[Values]:
        usual_dimension = DEFAULTS["latent_dim"]
        dimensions = sorted(
            self.dimensions, key=lambda dimension: (dimension != usual_dimension, dimension)
        )
        main = {dimensions[0], max(dimensions)}
        for name in self.data:
            usual = self.link.require({"data": name, "latent_dim": dimensions[0]})
            betas = self.link.beta_stops(usual) if self.betas is None else self.betas
            data = self._choice(usual).comparison.data
            assert data
            fewest = len(data.classes) if data.task == "multiclass" else 1
            sizes = [size for size in self.sizes if fewest <= size <= lab_link.sizes(data)[-1]]
            rivals = [OFFERED_RIVALS[title] for title in self.rivals]
            if data.task != "multiclass":
                rivals = [arm for arm in rivals if "label_smoothing" not in arm.settings]
            for size, dimension, beta, rival in product(
                dict.fromkeys([usual["n_train"], *sizes]),
                dimensions,
                dict.fromkeys([usual["beta"], *betas]),
                [None, *rivals],
            ):
                if size == usual["n_train"]:
                    is_included = not rival or dimension in main
                else:
                    is_included = not rival and dimension in main and beta == usual["beta"]
                if is_included or self.full:
                    arms = spell_arms(filter(None, [ArmSpec(BASELINE), rival, ArmSpec(METHOD)]))
                    moved = {"n_train": size, "latent_dim": dimension, "arms": arms}
                    carried = kl_weight.carried(beta, dimensions[0], dimension)
                    yield {"data": name, "beta": carried, **moved}

    @cached_property
    def _lab_arms(self) -> set[Recipe]:
        return {recipe for choice in self.lab for recipe in choice.comparison.resolved()}

    def _choice(self, values: Values) -> Choice:
        return Choice(values, self.link.comparison(values))

    def step(self, experiment: Experiment, seed: int | None = None) -> list[Choice]:
        """The choices that a student has in an experiment. The first is where it starts.

        `seed` is the student's own, which counts unless the step names one.
        """
        if experiment.kind == "clouds":
            return []
        own_seed = {} if seed is None else {"seed": seed}
        settings = quantities.complete(self.link, own_seed | experiment.settings)
        first = self._choice(quantities.in_lab(settings))
        served = self._lab_arms | {*first.comparison.resolved()}
        controls = experiment.controls if experiment.kind == "try" else ()
        lab_values = {
            name: dict.fromkeys(
                [first.values[name], *(lab_choice.values[name] for lab_choice in self.lab)]
            )
            for name in controls
        }
        combined = [
            dict(zip(controls, combination, strict=True))
            for combination in product(*lab_values.values())
        ]
        tries = _OWN_TRIES if seed is not None else _TRIES
        tries = tries | {"beta": self._beta_tries(first.values, tries["beta"])}
        if data := first.comparison.data:  # A teacher's own data may have fewer examples.
            tries = tries | {"n_train": [min(size, len(data.pool.y)) for size in tries["n_train"]]}
        if len(first.comparison.recipes) <= 2:  # Of only three seeds, one network may win all.
            tries = tries | {"seed": range(5)}
        single_changes = [{name: value} for name in controls if self.tries for value in tries[name]]
        choices = {tuple(first.values[name] for name in controls): first}
        for changes in (*single_changes, *combined):
            values = self.link.move_controls(first.values, changes)
            choice = self._choice(values)
            try:
                arms = {*choice.comparison.resolved()}
            except InputError:  # The lesson's data has fewer examples, or more classes.
                continue
            if changes in single_changes or arms <= served:
                choices.setdefault(tuple(values[name] for name in controls), choice)
        return list(choices.values())

    def steps(self, lesson: Lesson, seed: int | None = None) -> dict[str, list[Choice]]:
        """The choices in each step that has an experiment, by the step's key."""
        choices = {}
        for step in lesson.steps:
            if step.experiment:
                try:
                    choices[step.key] = self.step(step.experiment, seed)
                except InputError as error:
                    raise InputError(f"{lesson.name}.md, step “{step.title}”: {error}") from None
        return choices

    @staticmethod
    def _beta_tries(values: Values, in_two_dimensions: Sequence[float]) -> Sequence[float]:
        """The stops of a step's β slider that are trained besides those that the Lab has."""
        usual_dim, latent_dim = DEFAULTS["latent_dim"], values["latent_dim"]
        if values["keep_weight"]:
            return [kl_weight.carried(beta, usual_dim, latent_dim) for beta in in_two_dimensions]
        # Beyond two dimensions, the Lab's arms serve none of this slider's stops.
        return in_two_dimensions if latent_dim == usual_dim else _OWN_TRIES["beta"]

    def comparisons(self) -> list[Comparison]:
        """The resolved comparisons of the Lab and of every lesson, without repeats."""
        steps = (choices for lesson in self.lessons for choices in self.steps(lesson).values())
        tried = (choice for choices in steps for choice in choices)
        return list(dict.fromkeys(choice.comparison.resolved() for choice in (*self.lab, *tried)))


QUICK: dict[str, Any] = {
    "betas": (0.0, 0.001, 0.03, 0.3, 1.0, 3.0, 100.0),  # Its lessons ask for these.
    "dimensions": (2, 64),
    "sizes": (100,),
    "rivals": ("Dropout", "Weight decay", "Label smoothing"),
    "tries": False,
}
"""The arguments in which the quick grid differs from `Grid()`."""
QUICK_LESSONS = 4
"""The quick grid has this many lessons, counted from the first."""
