"""`Plan`: the trials, each with its recipe, that a study still needs."""

from collections.abc import Iterator
from dataclasses import replace

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError
from gdvm.spec.arm_spec import ArmSpec, lacking
from gdvm.spec.arms import BASELINE
from gdvm.spec.recipe import DEFAULTS
from gdvm.storage.files import name_for
from gdvm.studies.grid import selection, study_arms
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import ALL, LINEAR, Settings, Study, combinations
from gdvm.training import presets
from gdvm.training.comparison import Comparison
from gdvm.training.examples import HELD_OUT_SHARE, capacity
from gdvm.training.recipe import Recipe

PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0, 100000.0)


class Plan:
    """A study's trials. Every recipe is checked against the data now, so none fails midway."""

    def __init__(self, study: Study, first_seed: int = 0) -> None:
        self.study = study
        self._seeds = range(first_seed, first_seed + study.seeds)
        if study.picture != "none" and self._data.task == "multilabel":
            raise InputError(f"A picture needs one class per point, and {study.data} has several.")
        self._arms = {
            arm: ArmSpec.parse(BASELINE if arm == LINEAR else arm) for arm in study.variants
        }
        """The linear model's recipe only picks the examples."""
        self._stage = "live" if study.validation == "fixed" else "refit"
        self._cells = [(cell, self._searches(cell)) for cell in study.cells()]
        last = [(cell, self._last_choice(cell)) for cell in study.cells()]
        self._longest = [
            [self._final(cell, choice, seed) for seed in self._seeds] for cell, choice in last
        ]

    @property
    def _data(self) -> Dataset:
        return catalogue.load(self.study.data)  # Not held: a verdict has a plan for each split.

    def _base(self, cell: Settings) -> Settings:
        """A cell's settings: the study's own, over those of its preset for that many examples."""
        stated = self.study.settings | cell
        size = stated.get("n_train")
        size = capacity(self._data, self._stage) if size == ALL else size
        base = presets.untuned(self.study.recipe, self.study.data, size)
        return base | stated | {"n_train": base["n_train"]}

    def epochs(self, cell: Settings) -> list[int]:
        """The epoch counts that validation chooses among. One run to the largest serves all."""
        fixed = self._base(cell).get("epochs", Recipe().epochs)
        return sorted(self.study.searched("epochs") or [fixed])

    def open_trials(self, results: Results) -> Iterator[tuple[StudyTrial, bool]]:
        """Each trial still to do, and whether it is certain.

        Until a cell's search has ended, its final trials stand in at their longest.
        """
        done = {trial.key for trial in results.trials}
        for (cell, searches), longest in zip(self._cells, self._longest, strict=True):
            if waiting := [trial for trial in searches if trial.key not in done]:
                yield from ((trial, True) for trial in waiting)
                yield from ((trial, False) for trial in longest)
                continue
            if searches and len(results.of(cell, final=True)) == len(longest):
                continue
            finals = longest
            if searches:
                tried = selection.candidates(results.of(cell, final=False))
                best = selection.best(tried, results.metrics[0])
                finals = [self._final(cell, best.choice, t.seed) for t in longest] if best else []
            yield from ((trial, True) for trial in finals if trial.key not in done)

    def _last_choice(self, cell: Settings) -> Settings:
        epochs = {} if cell["variant"] == LINEAR else {"epochs": self.epochs(cell)[-1]}
        return self._choices(cell)[-1] | epochs

    def _choices(self, cell: Settings) -> list[Settings]:
        """The combinations of searched settings that matter to this variant, without epochs."""
        if cell["variant"] == LINEAR:
            return [{"penalty": penalty} for penalty in PENALTIES]
        searched = {name: None for grid in self.study.search for name in grid if name != "epochs"}
        names = [name for name in searched if self._is_free(cell["variant"], name)]
        defaults = {n: s.default for n, s in study_arms.arguments([cell["variant"]]).items()}
        choices = {}
        for grid in self.study.search or [{}]:
            for settings in combinations(grid):
                asked = DEFAULTS | defaults | self._base(cell) | settings
                # The recipe has the settings normalised, so that equal ones are tried once.
                normalised = self._recipe(cell, settings, 0, final=True)
                recipe = asked | DEFAULTS | normalised | {"beta": asked["beta"]}
                choice = {name: recipe[name] for name in names}
                choices[name_for(choice)] = choice
        return list(choices.values())

    def _is_free(self, variant: str, name: str) -> bool:
        """Whether this setting or argument affects the arm, and is not one that the arm sets."""
        arm = self._arms[variant]
        if "." in name:
            prefix = study_arms.prefix(variant)
            return name.startswith(prefix) and name.removeprefix(prefix) not in dict(arm.arguments)
        if name == "beta" and arm.has_own_beta:
            return False
        is_lacking = name in ("beta", "initial_log_var") and lacking(arm.variant, name)
        return name not in arm.settings and not is_lacking

    def _arm_recipe(self, settings: Settings) -> Recipe:
        """The recipe of the arm `settings["variant"]`. The arm's own settings win."""
        arm, prefix = self._arms[settings["variant"]], study_arms.prefix(settings["variant"])
        arguments = {n.removeprefix(prefix): v for n, v in settings.items() if n.startswith(prefix)}
        arm = arm._replace(arguments=tuple((arguments | dict(arm.arguments)).items()))
        shared = {n: value for n, value in settings.items() if n in DEFAULTS and n != "variant"}
        return Comparison.of_arms(Recipe.from_dict(shared), [arm]).recipes[0]

    def _searches(self, cell: Settings) -> list[StudyTrial]:
        choices, epochs = self._choices(cell), self.epochs(cell)
        # With nothing to choose, a search is still shown beside the others' where it is free.
        if len(choices) == len(epochs) == 1 and self.study.validation != "fixed":
            return []
        longest = {"epochs": epochs[-1]}
        return [
            StudyTrial(
                cell, False, seed, choice, self._recipe(cell, choice | longest, seed, final=False)
            )
            for seed in self._seeds[: self.study.tuning_seeds]
            for choice in choices
        ]

    def _final(self, cell: Settings, choice: Settings, seed: int) -> StudyTrial:
        if not self.study.searched("epochs"):
            choice = {name: value for name, value in choice.items() if name != "epochs"}
        return StudyTrial(cell, True, seed, choice, self._recipe(cell, choice, seed, final=True))

    def _recipe(self, cell: Settings, choice: Settings, seed: int, *, final: bool) -> Settings:
        settings: Settings = {**self._base(cell), **choice, "seed": seed, "stage": self._stage}
        settings["frames_at"] = [*settings.get("frames_at", ()), *self.epochs(cell)]
        recipe = self._arm_recipe(settings).resolved()
        if not recipe.can_lengthen and len(self.epochs(cell)) > 1:
            raise InputError(
                f"Under the {recipe.schedule} schedule, a short run is not the start of a long "
                "one, so epochs cannot be searched. List them under [vary]."
            )
        if recipe.stage == "refit" and not final:
            share = round(recipe.n_train * (1 - HELD_OUT_SHARE))
            n_train = min(share, capacity(self._data, "search", seed))
            try:
                recipe = replace(recipe, stage="search", n_train=n_train).resolved()
            except InputError:
                raise InputError(
                    f"{recipe.n_train} examples are too few to hold a fifth out. "
                    'Raise n_train, or set validation = "fixed".'
                ) from None
        return recipe.to_dict()
